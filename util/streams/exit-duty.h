// exit() destroys no local object, so streams and tables that are still open are finished here.
#pragma once

#include <functional>
#include <memory>

namespace kaldi::internal {

/// Work for the end of the process, unless this object is destroyed first. It is done only for a
/// status of 0, the latest duty first. If it throws, the error is logged and the status is 255.
class ExitDuty {
 public:
  /// Inputs are checked before any output is kept. Only the exiting thread's are checked, since
  /// another thread may be reading its own.
  enum Stage { kCheckInput, kKeepOutput };

  ExitDuty() = default;
  ExitDuty(Stage stage, std::function<void()> work);

  struct Entry;

 private:
  std::shared_ptr<Entry> entry_;
};

}  // namespace kaldi::internal
