#pragma once

#include <unistd.h>

#include <utility>

namespace kaldi::internal {

/// The calling thread's object, from the unique_ptr that make() returns at first use. Each call
/// site has its own. Unlike a thread_local, the main thread's is never destroyed, so static
/// destructors may still use it.
template <class Make>
auto* PerThread(const Make& make) {
  using Owner = decltype(make());
  thread_local typename Owner::pointer object = nullptr;
  struct Cleanup {
    ~Cleanup() { const Owner last(std::exchange(object, nullptr)); }
  };
  if (object == nullptr) {
    object = make().release();
    if (gettid() != getpid()) thread_local const Cleanup cleanup;
  }
  return object;
}

}  // namespace kaldi::internal
