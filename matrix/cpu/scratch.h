#pragma once

#include <cstddef>

#include "matrix/device.h"

namespace kaldi::internal::cpu {

/// Uninitialised doubles. A few are on the stack, since the heap would take longer than their use.
class Scratch {
 public:
  Scratch(const char* call, Extent shape) {
    if (shape.rows * shape.cols <= kMostOnStack) return;
    heap_ = Buffer(call, CpuDevice(), shape, sizeof(double));
    data_ = heap_.As<double>();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  double* Data() const { return data_; }

 private:
  static constexpr int64 kMostOnStack = 2048;

  alignas(64) std::byte stack_[kMostOnStack * sizeof(double)];
  Buffer heap_;
  double* data_ = reinterpret_cast<double*>(stack_);
};

}  // namespace kaldi::internal::cpu
