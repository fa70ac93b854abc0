#include <Eigen/Eigenvalues>

#include "matrix/algebra/eigen-copies.h"
#include "matrix/algebra/spectra.h"

namespace kaldi::internal::algebra {

SymmetricSpectrum::SymmetricSpectrum(const char* call, const MatrixBase<double>& a,
                                     bool with_vectors) {
  if (a.NumRows() == 0) return;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      FiniteCopy(call, a), with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  CheckConverged(call, solver.info());
  values = VectorFrom(solver.eigenvalues().reverse());
  if (with_vectors) vectors = MatrixFrom(solver.eigenvectors().rowwise().reverse());
}

GeneralSpectrum::GeneralSpectrum(const char* call, const MatrixBase<double>& a) {
  if (a.NumRows() == 0) return;
  const Eigen::MatrixXd copy = FiniteCopy(call, a);
  if (copy ==
      copy.transpose()) {  // As in Kaldi, the values then rise and the vectors are orthogonal.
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
  const Eigen::Tridiagonalization<Eigen::MatrixXd> reduced(FiniteCopy(call, a));
  diagonal = VectorFrom(reduced.diagonal());
  if (a.NumRows() > 1) below_diagonal = VectorFrom(reduced.subDiagonal());
  q = MatrixFrom(reduced.matrixQ(), kTrans);
}

}  // namespace kaldi::internal::algebra
