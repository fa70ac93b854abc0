// Each Function as a vectorised loop.
#pragma once

#include <array>

#include "cudamatrix/expr/ops/function.h"

namespace kaldi::internal::fusion::cpu {

/// Loops work on whole blocks of this many values.
constexpr int64 kBlock = 32;

/// The values of a step in a tile.
template <class Real>
struct Values {
  const Real* data;
  /// kBlock, or 0 if all are equal and `data` has just one block of them.
  int64 block_step;
  /// It is a padded copy if `data` ends within it.
  const Real* last_block;
};

/// Its arguments are the `values` that `arguments` point to, and `results` is none of them. On the
/// way it asks the cache for as many bytes from `wanted` on as it writes.
template <class Real>
using FunctionLoop = void (*)(const Values<Real>* values, const int32* arguments, int64 blocks,
                              Real* results, const char* wanted);
template <class Real>
using FunctionLoops = std::array<FunctionLoop<Real>, static_cast<size_t>(Function::kCount)>;

template <class Real>
const FunctionLoops<Real>& LoopsOfFunctions();

double ApplyToNumbers(Function function, const std::array<double, 3>& numbers);

}  // namespace kaldi::internal::fusion::cpu
