#include "bin/support/swarm-command.h"

#include "bin/support/swarm-worker.h"

namespace kaldi::tool {

AnsweringPrograms::AnsweringPrograms(const std::string& text, const std::string& mode, int32 copies,
                                     std::function<void()> while_waiting)
    : while_waiting_(std::move(while_waiting)), may_switch_(mode == "auto") {
  for (int32 copy = 0; copy < copies; ++copy)
    workers_.push_back(std::make_unique<Worker>(text, mode == "restart", &width_));
}

// They then take their leave side by side.
AnsweringPrograms::~AnsweringPrograms() {
  for (const auto& worker : workers_) worker->EndInput();
}

void AnsweringPrograms::Exchange(const std::vector<std::string>& lines, Matrix<double>* answers) {
  const auto rows = static_cast<int32>(lines.size());
  for (size_t w = 0; w < workers_.size(); ++w) {
    std::string share;
    size_t count = 0;
    for (size_t row = w; row < lines.size(); row += workers_.size(), ++count) share += lines[row];
    workers_[w]->Send(std::move(share), count);
  }
  try {
    while (std::ranges::any_of(workers_, &Worker::IsBusy)) Converse();
  } catch (...) {
    Collect(rows, answers);
    throw;
  }
  Collect(rows, answers);
}

void AnsweringPrograms::Converse() {
  constexpr int kPollMilliseconds = 50;
  while_waiting_();
  if (may_switch_ && std::ranges::any_of(workers_, &Worker::IsHoldingAnswers)) {
    KALDI_LOG << "The command is silent, as if it held its answers until its input ends, so "
              << "each batch of points will start it anew. To keep it running, flush each answer, "
              << "or pass --command-mode=keep if it is only slow";
    for (const auto& worker : workers_) worker->RestartEachTime();
  }
  std::vector<Worker::Pipes> pipes;
  pipes.reserve(workers_.size());
  for (const auto& worker : workers_) pipes.push_back(worker->Awaited());
  if (poll(pipes[0].data(), 2 * pipes.size(), kPollMilliseconds) <= 0) return;
  for (size_t w = 0; w < workers_.size(); ++w) workers_[w]->Serve(pipes[w]);
}

void AnsweringPrograms::Collect(int32 rows, Matrix<double>* answers) const {
  answers->Resize(rows, static_cast<int32>(std::max<size_t>(width_, 1)), kUndefined);
  answers->Set(NAN);
  for (size_t w = 0; w < workers_.size(); ++w) {
    for (size_t row = w; const std::vector<double>& numbers : workers_[w]->Answers()) {
      double* into = answers->RowData(static_cast<int32>(row));
      // Infinity marks a point that has been answered, but with no value.
      *into = HUGE_VAL;
      if (std::isfinite(numbers[0])) std::ranges::copy(numbers, into);
      row += workers_.size();
    }
  }
}

}  // namespace kaldi::tool
