// A Dirichlet draw in each row, on either backend.
#pragma once

#include "kernels/ops/row-draws.h"
#include "kernels/random/source.h"
#include "matrix/device.h"

namespace kaldi::internal {

/// Gammas over their sum, by way of logarithms. `target` is not empty, and may be `alpha`.
template <class Backend, class Real>
void DrawDirichlets(Backend backend, const RandomSource& source, const InOrScalar<Real>& alpha,
                    const Span<Real>& target) {
  const auto room = [&](int64 cols) {
    return Storage<double>("RandDirichlet", *target.device, target.rows, static_cast<int32>(cols));
  };
  const Storage<double> logs = room(target.cols);
  backend.template Sample<LogOfGammaSampler<Real>>(source, target.Shape(), Out<double>(logs.span),
                                                   alpha);
  op::ScaledSums terms{InOut<double>(logs.span), {nullptr, 0}};
  Storage<double> largest, sums;
  int64 length = target.cols;
  do {
    const int64 count = DivideRoundingUp(length, op::JoinExponentials::kMostTerms);
    Storage<double> next_largest = room(count), next_sums = room(count);
    const op::ScaledSums joined{InOut<double>(next_largest.span), InOut<double>(next_sums.span)};
    backend.Map({target.rows, count}, op::JoinExponentials{terms, length, joined, count},
                SingleCoordinates{});
    largest = std::move(next_largest);
    sums = std::move(next_sums);
    terms = joined;
    length = count;
  } while (length > 1);
  backend.Map(target.Shape(), op::ShareOfExponential<Real>{}, Out<Real>(target),
              In<double>(logs.span), PerRow<double>(largest.span), PerRow<double>(sums.span));
}

}  // namespace kaldi::internal
