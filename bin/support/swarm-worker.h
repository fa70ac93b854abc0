// One copy of a program that answers points, and the text that is on its way to it and from it.
#pragma once

#include <poll.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/timer.h"
#include "bin/support/tool.h"
#include "util/streams/system.h"

namespace kaldi::tool {

class Worker {
 public:
  using Pipes = std::array<pollfd, 2>;

  /// All workers share `width`, the count of numbers in an answer, which is 0 until it is known.
  Worker(std::string text, bool restarts, size_t* width)
      : text_(std::move(text)), restarts_(restarts), width_(*width) {}
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Starts an exchange of `count` lines, which may be none.
  void Send(std::string lines, size_t count);
  bool IsBusy() const;
  /// What to wait for. With nothing more to send, it may end the program's input.
  Pipes Awaited();
  /// Throws, with the cause, if the program fails.
  void Serve(const Pipes& ready);
  /// Those of the last exchange, even if it failed.
  const std::vector<std::vector<double>>& Answers() const { return answers_; }

  /// Whether the program seems to wait for the end of its input.
  bool IsHoldingAnswers();
  /// From now on each exchange has a process of its own, whose input then ends.
  void RestartEachTime() { restarts_ = true; }
  void EndInput();

 private:
  void TakeLines();
  void TakeAnswer(std::string_view line);
  void TakeEnd();
  [[noreturn]] void ThrowEnded();

  const std::string text_;
  bool restarts_;
  size_t& width_;
  std::optional<Command> command_;
  std::string unsent_, printed_;
  std::vector<std::vector<double>> answers_;
  size_t sent_bytes_ = 0, wanted_ = 0;
  Timer silence_;
};

}  // namespace kaldi::tool
