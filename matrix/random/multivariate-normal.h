// A multivariate normal in each row, on either backend.
#pragma once

#include "kernels/ops/draws.h"
#include "kernels/ops/row-draws.h"
#include "kernels/random/source.h"
#include "matrix/random/covariance-factor.h"

namespace kaldi::internal {

template <class Real>
class MultivariateNormals {
 public:
  /// It throws here, before anything is drawn, if the covariance is not valid.
  MultivariateNormals(const char* call, const Span<Real>& covariance, const Device& device)
      : call_(call), factor_(FactorOfCovariance(call, covariance, device, Correlate::kTileCols)) {}

  /// `target` is not empty, and may be `mean`.
  template <class Backend>
  void Draw(Backend backend, const RandomSource& source, const InOrScalar<Real>& mean,
            const Span<Real>& target) const {
    const Storage<Real> normals(call_, *target.device, target.rows, target.cols);
    backend.Draw(source, target.Shape(), op::DrawNormal<Real>{}, Out<Real>(normals.span));
    backend.Map({DivideRoundingUp(target.rows, Correlate::kTileRows),
                 DivideRoundingUp(target.cols, Correlate::kTileCols)},
                Correlate{In<Real>(normals.span), mean, In<Real>(factor_.span), factor_.span.rows,
                          Out<Real>(target), target.Shape()},
                SingleCoordinates{});
  }

 private:
  using Correlate = op::CorrelateNormals<Real>;

  const char* call_;
  Storage<Real> factor_;
};

}  // namespace kaldi::internal
