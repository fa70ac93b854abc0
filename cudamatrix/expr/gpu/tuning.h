// The choices in a kernel that change only its speed, and the time that it takes to compile.
#pragma once

#include "cudamatrix/expr/gpu/stages.h"

namespace kaldi::internal::fusion {

struct Tuning {
  /// Its launch bounds.
  int32 threads, least_blocks;
  int32 packs;
  bool unrolls, inlines, prefetches;
  /// Whether its positions or steps need more than 32 bits.
  bool is_vast = false;
  int32 bytes_loaded = 0;

  /// Whether the function of the step is called, and not written out.
  bool Calls(const Step& step) const;
};

Tuning TuningOf(const Stage& stage, const Plan& plan, const Graph& graph);

}  // namespace kaldi::internal::fusion
