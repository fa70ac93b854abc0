// Eigen's BDCSVD is not used: in version 3.4.0 it returns NaN or wrong vectors for a few in a
// hundred matrices with repeated singular values, such as one of 68 x 69 ones.
#include <Eigen/QR>
#include <Eigen/SVD>

#include "matrix/algebra/eigen-copies.h"
#include "matrix/algebra/ordered-spectra.h"
#include "matrix/algebra/spectra.h"

namespace kaldi::internal::algebra {
namespace {

// The eigenvectors of A' * A, which are nearly the right singular vectors of A.
Matrix<double> RoughRightVectors(const char* call, const MatrixBase<double>& a) {
  Matrix<double> squared(a.NumCols(), a.NumCols(), kUndefined);
  squared.AddMatMat(1, a, kTrans, a, kNoTrans, 0);
  return SymmetricSpectrum(call, squared).vectors;
}

}  // namespace

SingularSpectrum::SingularSpectrum(const char* call, const MatrixBase<double>& a, bool with_u,
                                   bool with_vt) {
  if (a.NumRows() == 0) return;
  CheckFinite<HostTraits>(call, SpanOf(a));
  if (a.NumRows() < a.NumCols()) {
    const SingularSpectrum flipped(call, Matrix<double>(a, kTrans), with_vt, with_u);
    values = flipped.values;
    u = Matrix<double>(flipped.vt, kTrans);
    vt = Matrix<double>(flipped.u, kTrans);
    return;
  }
  // Jacobi's method is accurate but slow, so it gets A * V = Q * R, where R is nearly diagonal.
  const double scale = ScaleOf(a);
  Matrix<double> scaled(a), rotated(a.NumRows(), a.NumCols(), kUndefined);
  scaled.Scale(1 / scale);
  const Matrix<double> v = RoughRightVectors(call, scaled);
  rotated.AddMatMat(1, scaled, kNoTrans, v, kNoTrans, 0);
  if (CuRepeatable::IsOn()) {
    DecomposeInOrder(call, rotated, v, with_u, with_vt, this);
    values.Scale(scale);
    return;
  }
  const Eigen::HouseholderQR<Eigen::MatrixXd> qr(FiniteCopy(call, rotated));
  const Eigen::MatrixXd r = qr.matrixQR().topRows(a.NumCols()).triangularView<Eigen::Upper>();
  const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner> svd(
      r, (with_u ? Eigen::ComputeFullU : 0) | (with_vt ? Eigen::ComputeFullV : 0));
  CheckConverged(call, svd.info());

  values = VectorFrom(scale * svd.singularValues());
  if (with_u) {
    Eigen::MatrixXd left = Eigen::MatrixXd::Zero(a.NumRows(), a.NumCols());
    left.topRows(a.NumCols()) = svd.matrixU();
    left.applyOnTheLeft(qr.householderQ());
    u = MatrixFrom(left);
  }
  if (with_vt) {
    vt.Resize(a.NumCols(), a.NumCols(), kUndefined);
    vt.AddMatMat(1, MatrixFrom(svd.matrixV()), kTrans, v, kTrans, 0);
  }
}

}  // namespace kaldi::internal::algebra
