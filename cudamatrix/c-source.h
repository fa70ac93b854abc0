// Between RandomSource and its ANSI C form.
#pragma once

#include "base/integer-math.h"
#include "cudamatrix/cu-randkernels-ansi.h"
#include "kernels/random/source.h"

namespace kaldi::internal::gpu {

static_assert(static_cast<int>(RandEngine::kTausworthe) == CU_RAND_TAUSWORTHE &&
              static_cast<int>(RandEngine::kPhilox) == CU_RAND_PHILOX);

inline CuRandSource ToCSource(const RandomSource& source) {
  return {static_cast<int>(source.engine),
          {LowWord(source.seed), HighWord(source.seed)},
          source.table.words,
          static_cast<size_t>(source.table.size),
          {LowWord(source.call), HighWord(source.call)},
          static_cast<size_t>(source.first_element)};
}

inline RandomSource FromCSource(const CuRandSource& source) {
  return {static_cast<RandEngine>(source.engine),
          {source.states, static_cast<int64>(source.num_states)},
          JoinWords(source.seed[0], source.seed[1]),
          JoinWords(source.calls[0], source.calls[1]),
          static_cast<int64>(source.first_element)};
}

}  // namespace kaldi::internal::gpu
