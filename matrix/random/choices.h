// Items chosen by their weights, on either backend.
#pragma once

#include "kernels/ops/elementwise.h"
#include "kernels/ops/reductions.h"
#include "kernels/ops/row-draws.h"
#include "matrix/random/categorical.h"
#include "matrix/sequences.h"

namespace kaldi::internal {

/// PickColumns, with a pick for each element of `target`.
template <class Backend, class Real, class T>
void PickInto(Backend backend, const RandomSource& source, const Span<Real>& weights,
              const Span<T>& target) {
  if constexpr (std::is_same_v<T, int32>) {
    PickColumns(backend, source, weights, target.Size(), target.data);
  } else {
    const Storage<int32> picks("RandChoice", *target.device, target.rows, target.cols);
    PickInto(backend, source, weights, picks.span);
    backend.Map(target.Shape(), op::Copy{}, Out<T>(target), In<int32>(picks.span));
  }
}

/// PickColumns, with the weights exp(logit - the largest in its row).
template <class Backend, class Real>
void PickByLogits(Backend backend, const RandomSource& source, const Span<Real>& logits,
                  int32* picks) {
  constexpr const char* kCall = "RandCategoricalFromLogits";
  const int32 rows = logits.stride == 0 ? 1 : logits.rows;
  const Storage<Real> largest(kCall, *logits.device, 1, rows),
      weights(kCall, *logits.device, rows, logits.cols);
  backend.ReduceEachRow(weights.span.Shape(), op::Max<Real>{},
                        op::StoreTotal<Real>{largest.span.data}, In<Real>(logits));
  backend.Map(weights.span.Shape(), op::WeightOfLogit<Real>{}, Out<Real>(weights.span),
              In<Real>(logits), PerRow<Real>(largest.span));
  PickColumns(backend, source, weights.span, logits.rows, picks);
}

/// Each row of `target` gets different items, in the order drawn. It is not empty, and no wider
/// than the one row of `weights`.
template <class Backend, class Real, class T>
void PickWithoutReplacement(Backend backend, RandomSource source, const Span<Real>& weights,
                            const Span<T>& target) {
  constexpr int32 kTimesAtOnce = 1 << 22;
  const int32 items = weights.cols, step = std::max(1, kTimesAtOnce / items);
  for (int64 first = 0; first < target.rows; first += step) {
    const auto rows = static_cast<int32>(std::min<int64>(step, target.rows - first));
    const Storage<double> times("RandChoice", *target.device, rows, items);
    const Storage<int32> order("RandChoice", *target.device, rows, items);
    backend.template Sample<FinishSampler>(source, times.span.Shape(), Out<double>(times.span),
                                           InOrScalar<Real>(weights));
    SortRows(backend, op::ByColumn<double>{false}, order.span, times.span);
    backend.Map(
        {rows, target.cols},
        op::TakeFinishers{In<double>(times.span), In<int32>(order.span), items, target.cols},
        Out<T>(target.Row(first), target.stride), SingleCoordinates{});
    source.first_element += times.span.Size();
  }
}

}  // namespace kaldi::internal
