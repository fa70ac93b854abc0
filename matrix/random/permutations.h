// A random order in each row, on either backend.
#pragma once

#include "kernels/ops/samples.h"

namespace kaldi::internal {

/// Each row gets the first places of an order of `items`. `target` is not empty, and no wider.
template <class Backend, class T>
void PermuteRows(Backend backend, const RandomSource& source, const Span<T>& target, int32 items) {
  const Out<T> output(target);
  if (items <= ShortOrder::kLongest) {
    backend.Map({1, target.rows}, op::PermuteShortRow<T>{source, output, target.cols, items},
                SingleCoordinates{});
  } else {
    backend.Map({target.rows, DivideRoundingUp(target.cols, op::PermuteRow<T>::kPiece)},
                op::PermuteRow<T>{source, output, target.cols, items}, SingleCoordinates{});
  }
}

}  // namespace kaldi::internal
