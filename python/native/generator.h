#pragma once

#include <memory>
#include <mutex>

#include "cudamatrix/cu-rand-class.h"

namespace kaldi::python {

/// One stream of fills in either precision, which threads take in turn.
class SharedRand {
 public:
  explicit SharedRand(const RandOptions& options);
  ~SharedRand();

  /// Returns use(a CuRand<Real>&). The GIL must not be held.
  template <class Real = double, class Use>
  auto With(const Use& use) {
    const std::lock_guard lock(mutex_);
    CuRand<Real> rand(*generator_);
    return use(rand);
  }

 private:
  /// A thread that held a lock does not exist in a forked child.
  static void UnlockAll();

  std::mutex mutex_;
  std::unique_ptr<internal::Generator> generator_;
};

}  // namespace kaldi::python
