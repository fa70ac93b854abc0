#include "cudamatrix/swarm/swarm-disguises.h"

#include <cmath>

#include "cudamatrix/cu-rand-class.h"

namespace kaldi {

template <class Real>
Vector<Real> RandomSwarmShift(const VectorBase<Real>& lower, const VectorBase<Real>& upper,
                              uint64 seed) {
  internal::CheckSameShape("RandomSwarmShift", SpanOf(lower), SpanOf(upper));
  Vector<double> shares(lower.Dim(), kUndefined);
  CuRand<double>(seed, RandEngine::kPhilox).RandUniform(&shares);
  Vector<Real> shift(shares.Dim(), kUndefined);
  for (int32 i = 0; i < shift.Dim(); ++i)
    shift(i) = static_cast<Real>(std::lerp(lower(i), upper(i), 0.1 + 0.8 * shares(i)));
  return shift;
}
template Vector<float> RandomSwarmShift(const VectorBase<float>&, const VectorBase<float>&, uint64);
template Vector<double> RandomSwarmShift(const VectorBase<double>&, const VectorBase<double>&,
                                         uint64);

Matrix<double> RandomSwarmRotation(int32 dim, uint64 seed) {
  Matrix<double> rotation(dim, dim, kUndefined);
  CuRand<double>(~seed, RandEngine::kPhilox).RandGaussian(&rotation);
  const CuRepeatable same_in_any_scope(false);  // The host's usual order is one on every CPU.
  rotation.OrthogonalizeRows();
  return rotation;
}

}  // namespace kaldi
