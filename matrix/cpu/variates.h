// The values of a variate (kernels/random/variates.h) on the CPU, a batch at a time.
#pragma once

#include "kernels/random/source.h"
#include "matrix/cpu/engines.h"

namespace kaldi::internal::cpu {

constexpr int64 kVariateBatch = 2 * kStripLength;

/// It is compiled once for each variate, and not again for each functor. `first` and `count` are
/// multiples of kElementsPerGroup, and `count` is at most kVariateBatch.
template <class Variate>
struct Variates {
  using Value = typename Variate::Value;

  /// From the states [first, first + count), which it steps.
  static void FromTausworthe(TauswortheTable table, int64 first, int64 count, Value* values);
  /// Those of the elements [first, first + count) of the whole fill.
  static void FromPhilox(const RandomSource& source, int64 first, int64 count, Value* values);
};

/// The LogUniformVariate of each column of words.
void ConvertToLogs(const WordRow* rows, int64 count, float* logs);
void ConvertToLogs(const WordRow* rows, int64 count, double* logs);

}  // namespace kaldi::internal::cpu
