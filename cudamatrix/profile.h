// The times of GPU calls, which CuDevice::PrintProfile reports.
#pragma once

#include <optional>
#include <string>

#include "base/kaldi-error.h"
#include "base/timer.h"

namespace kaldi::internal {

class Device;

/// Waits for the calling thread's work on `gpu`, unless that is null, and adds the timer's reading
/// to `name`'s total.
void RecordInProfile(const Device* gpu, const char* name, const Timer& timer) noexcept;
std::string ProfileText();

/// Records its own lifetime, at a verbose level of 1 or more.
class ProfileScope {
 public:
  ProfileScope(const Device* gpu, const char* name) : gpu_(gpu), name_(name) {
    if (GetVerboseLevel() >= 1) timer_.emplace();
  }
  ~ProfileScope() {
    if (timer_) RecordInProfile(gpu_, name_, *timer_);
  }
  ProfileScope(const ProfileScope&) = delete;
  ProfileScope& operator=(const ProfileScope&) = delete;

 private:
  const Device* gpu_;
  const char* name_;
  std::optional<Timer> timer_;
};

}  // namespace kaldi::internal
