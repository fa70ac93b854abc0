#include <Eigen/SVD>

#include "matrix/algebra/eigen-copies.h"
#include "matrix/algebra/spectra.h"

namespace kaldi::internal::algebra {

SingularSpectrum::SingularSpectrum(const char* call, const MatrixBase<double>& a, bool with_u,
                                   bool with_vt) {
  if (a.NumRows() == 0) return;
  const unsigned wanted = (with_u ? Eigen::ComputeThinU : 0) | (with_vt ? Eigen::ComputeThinV : 0);
  const Eigen::BDCSVD<Eigen::MatrixXd> svd(FiniteCopy(call, a), wanted);
  CheckConverged(call, svd.info());
  values = VectorFrom(svd.singularValues());
  if (with_u) u = MatrixFrom(svd.matrixU());
  if (with_vt) vt = MatrixFrom(svd.matrixV(), kTrans);
}

}  // namespace kaldi::internal::algebra
