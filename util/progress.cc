#include "util/progress.h"

#include <unistd.h>

#include <iostream>

namespace kaldi::internal {
namespace {

using namespace std::chrono_literals;

// The cursor goes back to the start, so that a log line overwrites this one.
void ShowLine(const std::string& text) { std::cerr << text + "\033[K\r"; }

}  // namespace

Progress::Progress()
    : is_terminal_(isatty(STDERR_FILENO) == 1), due_(std::chrono::steady_clock::now() + 1s) {}

Progress::~Progress() {
  if (is_shown_) ShowLine("");
}

void Progress::Update(const std::function<std::string()>& describe) {
  if (!is_terminal_ || std::chrono::steady_clock::now() < due_) return;
  ShowLine(describe());
  is_shown_ = true;
  due_ = std::chrono::steady_clock::now() + 200ms;
}

}  // namespace kaldi::internal
