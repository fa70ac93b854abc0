// Rows in a random order, on either backend.
#pragma once

#include "kernels/ops/elementwise.h"
#include "kernels/ops/indexing.h"
#include "matrix/device.h"
#include "matrix/random/permutations.h"
#include "matrix/views.h"

namespace kaldi::internal {

/// `target` is not empty, and is either `rows` itself or separate from it. A vector counts as a
/// column.
template <class Backend, class Real>
void ShuffleRows(Backend backend, const RandomSource& source, Span<Real> rows, Span<Real> target) {
  constexpr const char* kCall = "RandShuffleRows";
  const Device& device = *target.device;
  if (target.is_vector) {
    rows = AsColumn(rows);
    target = AsColumn(target);
  }
  Storage<Real> copy;
  if (rows.data == target.data) {
    copy = Storage<Real>(kCall, device, rows.rows, rows.cols);
    backend.Map(rows.Shape(), op::Copy{}, Out<Real>(copy.span), In<Real>(rows));
    rows = copy.span;
  }
  const Storage<int32> order(kCall, device, 1, target.rows);
  PermuteRows(backend, source, order.span, target.rows);
  backend.Map(target.Shape(), op::Copy{}, Out<Real>(target),
              GatheredRows<Real>(rows, {kCall, IndexRule::kRow, rows.Shape(), order.span}));
}

}  // namespace kaldi::internal
