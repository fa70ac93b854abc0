// Factorisations on the CPU. Eigen stores by column, so it sees each matrix as its transpose.
#include "matrix/algebra/solver.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "matrix/patterns.h"

namespace kaldi::internal {
namespace {

using InPlace = Eigen::Ref<Eigen::MatrixXd>;

Eigen::Map<Eigen::MatrixXd> TransposeOf(const Span<double>& a) { return {a.data, a.cols, a.rows}; }

}  // namespace

bool FactorCholesky(Cpu /*backend*/, const Span<double>& a) {
  InPlace transpose = TransposeOf(a);
  transpose.transposeInPlace();  // Eigen is quicker on a lower triangle.
  const bool succeeded = Eigen::LLT<InPlace>(transpose).info() == Eigen::Success;
  transpose.transposeInPlace();
  return succeeded;
}

int FactorLu(Cpu /*backend*/, const Span<double>& a, const Span<double>& identity) {
  InPlace transpose = TransposeOf(a);
  const Eigen::PartialPivLU<InPlace> lu(transpose);
  if (!identity.Empty()) {
    InPlace inverse = TransposeOf(identity);
    inverse = lu.permutationP() * inverse;
    transpose.triangularView<Eigen::UnitLower>().solveInPlace(inverse);
    transpose.triangularView<Eigen::Upper>().solveInPlace(inverse);
  }
  return static_cast<int>(lu.permutationP().determinant());
}

void InvertLower(Cpu /*backend*/, const Span<double>& l, const Span<double>& identity) {
  InPlace transpose = TransposeOf(l), inverse = TransposeOf(identity);
  transpose.triangularView<Eigen::Upper>().solveInPlace(inverse);
}

}  // namespace kaldi::internal
