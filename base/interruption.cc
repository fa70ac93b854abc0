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

InterruptionScope::InterruptionScope(bool (*should_stop)())
    : should_stop_(should_stop), outer_(std::exchange(role.scope, this)) {}

InterruptionScope::~InterruptionScope() { role.scope = outer_; }

InterruptionScope* InterruptionScope::Current() { return role.scope; }

void InterruptionScope::Follow(InterruptionScope* scope) { role = {scope, true}; }

bool InterruptionScope::IsOuterInterrupted() {
  InterruptionScope* const own = std::exchange(role.scope, role.scope->outer_);
  const bool is_interrupted = IsInterrupted();
  role.scope = own;
  return is_interrupted;
}

bool IsInterrupted() {
  InterruptionScope* const scope = role.scope;
  if (scope == nullptr) return false;
  if (role.is_helper || scope->has_stopped_) return scope->has_stopped_;
  const auto now = std::chrono::steady_clock::now();
  if (scope->next_check_ && now < *scope->next_check_) return false;
  if (scope->next_check_) scope->has_stopped_ = scope->should_stop_();
  scope->next_check_ = now + std::chrono::milliseconds(kMillisecondsBetweenChecks);
  return scope->has_stopped_;
}

}  // namespace kaldi::internal
