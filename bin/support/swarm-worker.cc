#include "bin/support/swarm-worker.h"

#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "base/number-text.h"
#include "util/text-utils.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr double kSilenceSeconds = 1, kFarewellSeconds = 2;
constexpr size_t kMostNumberBytes = 4096, kMostAnswerBytes = 1 << 22;

/// Also takes Fortran's 1.5D+03 and R's NA. A number past the range of double is infinite.
std::optional<double> ParseAnswer(std::string_view text) {
  std::string word = Lowercase(text);
  if (word == "na") word = "nan";
  std::replace(word.begin(), word.end(), 'd', 'e');
  if (const auto value = ParseNumber<double>(word)) return value;
  char* end = nullptr;
  const double value = std::strtod(word.c_str(), &end);
  return std::isinf(value) && end == word.data() + word.size() ? std::optional(value)
                                                               : std::nullopt;
}

}  // namespace

Worker::~Worker() {
  if (command_) command_->EndWithin(answers_.size() == wanted_ ? kFarewellSeconds : 0);
}

void Worker::Send(std::string lines, size_t count) {
  answers_.clear();
  unsent_ = std::move(lines);
  sent_bytes_ = 0;
  wanted_ = count;
  if (!command_ && count > 0) command_.emplace(text_, Command::kBoth);
  silence_.Reset();
}

bool Worker::IsBusy() const {
  return command_ && (answers_.size() < wanted_ || sent_bytes_ < unsent_.size() || restarts_);
}

void Worker::EndInput() {
  if (command_) command_->Feed().Close();
}

Worker::Pipes Worker::Awaited() {
  if (!IsBusy()) return {{{-1, 0, 0}, {-1, 0, 0}}};
  const bool has_sent_all = sent_bytes_ == unsent_.size();
  if (has_sent_all && restarts_) EndInput();
  return {{{command_->Pipe().Number(), POLLIN, 0},
           {has_sent_all ? -1 : command_->Feed().Number(), POLLOUT, 0}}};
}

bool Worker::IsHoldingAnswers() {
  if (!IsBusy() || restarts_ || sent_bytes_ < unsent_.size()) return false;
  int unread = 0;  // A program that is still starting has not taken its input.
  if (ioctl(command_->Feed().Number(), FIONREAD, &unread) == 0 && unread > 0) silence_.Reset();
  return silence_.Elapsed() >= kSilenceSeconds;
}

void Worker::Serve(const Pipes& ready) {
  if (ready[1].revents != 0) {
    silence_.Reset();
    const ssize_t written =
        write(command_->Feed().Number(), &unsent_[sent_bytes_], unsent_.size() - sent_bytes_);
    if (written >= 0) sent_bytes_ += written;
    // What it printed before it stopped reading still counts.
    if (written < 0 && errno == EPIPE) sent_bytes_ = unsent_.size();
  }
  if (ready[0].revents == 0) return;
  silence_.Reset();
  std::array<char, 1 << 16> bytes;
  const size_t got = command_->Pipe().ReadSome(bytes.data(), bytes.size());
  printed_.append(bytes.data(), got);
  got > 0 ? TakeLines() : TakeEnd();
}

void Worker::TakeLines() {
  size_t start = 0;
  for (size_t end = 0; (end = printed_.find_first_of("\r\n", start)) != std::string::npos;
       start = end + 1)
    TakeAnswer(std::string_view(printed_).substr(start, end - start));
  printed_.erase(0, start);
  if (printed_.size() - (printed_.find_last_of(" \t") + 1) > kMostNumberBytes)
    CUMATRIX_THROW << "the command printed a word of over 4096 bytes: " << Quoted(printed_, 40);
  if (printed_.size() > kMostAnswerBytes)
    CUMATRIX_THROW << "the command printed a line of over 4 MiB: " << Quoted(printed_, 40);
}

void Worker::TakeAnswer(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  line = Trimmed(line);
  std::vector<std::string> words;
  SplitStringToVector(std::string(line), " \t", true, &words);
  if (words.empty()) return;
  const auto refuse = [&](const std::string& why) {
    CUMATRIX_THROW << "the command printed " << Quoted(line) << " as answer " << answers_.size() + 1
                   << " of " << wanted_ << ", where " << why;
  };
  std::vector<double> numbers;
  for (const std::string& word : words) {
    const std::optional<double> number = ParseAnswer(word);
    if (!number) refuse("one number should be, and then any constraints with spaces between");
    numbers.push_back(number.value_or(0));
  }
  if (std::isfinite(numbers[0])) {
    if (width_ == 0 && numbers.size() > 1) {
      KALDI_LOG << "The command answers with a value and "
                << Counted(std::ssize(numbers) - 1, "constraint");
    }
    if (width_ == 0) width_ = numbers.size();
    if (numbers.size() != width_)
      refuse("others have had " + Counted(static_cast<int64>(width_), "number"));
  }
  if (answers_.size() == wanted_) {
    answers_.clear();  // They may belong to other points.
    CUMATRIX_THROW << "the command printed more than one " << (width_ > 1 ? "line" : "number")
                   << " for each of " << Counted(static_cast<int64>(wanted_), "point");
  }
  answers_.push_back(std::move(numbers));
}

void Worker::TakeEnd() {
  TakeAnswer(std::exchange(printed_, ""));
  if (answers_.size() < wanted_) ThrowEnded();
  if (command_->EndWithin(kFarewellSeconds) && command_->Wait() != 0) ThrowEnded();
  command_.reset();
}

void Worker::ThrowEnded() {
  std::string how = "closed its output";
  if (command_->EndWithin(kFarewellSeconds)) {
    const int status = command_->Wait();
    how = WIFSIGNALED(status) ? "ended on signal " + NumberText(WTERMSIG(status))
                              : "ended with status " + NumberText(WEXITSTATUS(status));
  }
  CUMATRIX_THROW << "the command " << how << " after " << answers_.size() << " of "
                 << Counted(static_cast<int64>(wanted_), "answer");
}

}  // namespace kaldi::tool
