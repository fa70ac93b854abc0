#include "base/interruption.h"

#include <utility>

namespace kaldi::internal {
namespace {

struct InterruptionRole {
  InterruptionScope* scope = nullptr;
  bool is_helper = false;
};
thread_local InterruptionRole role;

}  // namespace

InterruptionScope::InterruptionScope(std::function<bool()> should_stop)
    : should_stop_(std::move(should_stop)), outer_(std::exchange(role.scope, this)) {}

InterruptionScope::~InterruptionScope() { role.scope = outer_; }

InterruptionScope* InterruptionScope::Current() { return role.scope; }

void InterruptionScope::Follow(InterruptionScope* scope) { role = {scope, true}; }

bool InterruptionScope::Poll() {
  if (outer_ != nullptr && outer_->Poll()) has_stopped_ = true;
  if (has_stopped_) return true;
  const auto now = std::chrono::steady_clock::now();
  if (next_check_ && now < *next_check_) return false;
  const bool is_due = next_check_.has_value();
  // This comes first, since `should_stop_` may itself call IsInterrupted.
  next_check_ = now + std::chrono::milliseconds(kMillisecondsBetweenChecks);
  if (is_due && should_stop_()) has_stopped_ = true;
  return has_stopped_;
}

bool IsInterrupted() {
  if (role.scope == nullptr) return false;
  return role.is_helper ? role.scope->has_stopped_.load() : role.scope->Poll();
}

}  // namespace kaldi::internal
