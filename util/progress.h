#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace kaldi::internal {

/// A line on standard error that long work keeps up to date. It shows on a terminal only, after the
/// first second, and is gone at the end.
class Progress {
 public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Calls `describe` only when the line is due.
  void Update(const std::function<std::string()>& describe);

 private:
  const bool is_terminal_;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace kaldi::internal
