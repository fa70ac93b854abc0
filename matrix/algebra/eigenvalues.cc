#include <Eigen/Eigenvalues>

#include "matrix/algebra/eigen-copies.h"
#include "matrix/algebra/ordered-spectra.h"
#include "matrix/algebra/spectra.h"

namespace kaldi::internal::algebra {

SymmetricSpectrum::SymmetricSpectrum(const char* call, const MatrixBase<double>& a,
                                     bool with_vectors) {
  if (a.NumRows() == 0) return;
  if (CuRepeatable::IsOn()) {
    CheckFinite<HostTraits>(call, SpanOf(a));
    DiagonaliseInOrder(call, a, with_vectors, this);
    return;
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      FiniteCopy(call, a), with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  CheckConverged(call, solver.info());
  values = VectorFrom(solver.eigenvalues().reverse());
  if (with_vectors) vectors = MatrixFrom(solver.eigenvectors().rowwise().reverse());
}

GeneralSpectrum::GeneralSpectrum(const char* call, const MatrixBase<double>& a) {
  if (a.NumRows() == 0) return;
  const Eigen::MatrixXd copy = FiniteCopy(call, a);
  // As in Kaldi, the values of a symmetric matrix rise, and its vectors are orthogonal.
  const bool is_symmetric = copy == copy.transpose();
  if (CuRepeatable::IsOn()) {
    if (!is_symmetric) {
      CUMATRIX_THROW << call << ": " << Layout(SpanOf(a))
                     << " is not symmetric, and only a symmetric matrix has repeatable eigenvalues";
    }
    const SymmetricSpectrum falling(call, a);
    real = VectorFrom(AsEigen(falling.values).reverse());
    imag.Resize(a.NumRows());
    vectors = MatrixFrom(AsEigen(falling.vectors).rowwise().reverse());
    return;
  }
  if (is_symmetric) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(copy);
    CheckConverged(call, solver.info());
    real = VectorFrom(solver.eigenvalues());
    imag.Resize(a.NumRows());
    vectors = MatrixFrom(solver.eigenvectors());
    return;
  }
  const double scale = ScaleOf(a);
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd(copy / scale));
  CheckConverged(call, solver.info());
  real = VectorFrom(scale * solver.eigenvalues().real());
  imag = VectorFrom(scale * solver.eigenvalues().imag());
  vectors = MatrixFrom(solver.pseudoEigenvectors());
}

TridiagonalForm::TridiagonalForm(const char* call, const MatrixBase<double>& a) {
  if (a.NumRows() == 0) return;
  if (CuRepeatable::IsOn()) {
    CheckFinite<HostTraits>(call, SpanOf(a));
    TridiagonaliseInOrder(a, /*with_q=*/true, this);
    return;
  }
  const Eigen::Tridiagonalization<Eigen::MatrixXd> reduced(FiniteCopy(call, a));
  diagonal = VectorFrom(reduced.diagonal());
  if (a.NumRows() > 1) below_diagonal = VectorFrom(reduced.subDiagonal());
  q = MatrixFrom(reduced.matrixQ(), kTrans);
}

}  // namespace kaldi::internal::algebra
