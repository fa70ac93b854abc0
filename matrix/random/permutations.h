// A random order in each row, on either backend.
#pragma once

#include "kernels/ops/samples.h"

namespace kaldi::internal {

/// `target` is not empty.
template <class Backend, class T>
void PermuteRows(Backend backend, const RandomSource& source, const Span<T>& target) {
  const Out<T> output(target);
  if (target.cols <= ShortOrder::kLongest) {
    backend.Map({1, target.rows}, op::PermuteShortRow<T>{source, output, target.cols},
                SingleCoordinates{});
  } else {
    backend.Map({target.rows, DivideRoundingUp(target.cols, op::PermuteRow<T>::kPiece)},
                op::PermuteRow<T>{source, output, target.cols}, SingleCoordinates{});
  }
}

}  // namespace kaldi::internal
