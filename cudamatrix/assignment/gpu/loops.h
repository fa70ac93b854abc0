// The loops on the GPU. It names no CUDA header, so that any compiler can call them.
#pragma once

#include "cudamatrix/assignment/ops/loops.h"

namespace kaldi::internal::assign {

/// These are compiled for the programs in catalog.h.
struct GpuLoops {
  template <class Program>
  static void Lines(LineShape shape, Program program);
  template <class Program>
  static void ThreadGroups(GroupShape shape, Program program);
};

}  // namespace kaldi::internal::assign
