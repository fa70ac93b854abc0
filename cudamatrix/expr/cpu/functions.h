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
};

/// `results` is none of the arguments.
template <class Real>
using FunctionLoop = void (*)(const Values<Real>* arguments, int64 blocks, Real* results);
template <class Real>
using FunctionLoops = std::array<FunctionLoop<Real>, static_cast<size_t>(Function::kCount)>;

template <class Real>
const FunctionLoops<Real>& LoopsOfFunctions();

double ApplyToNumbers(Function function, const std::array<double, 3>& numbers);

}  // namespace kaldi::internal::fusion::cpu
