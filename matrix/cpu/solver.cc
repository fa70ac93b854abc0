// Factorisations on the CPU. Eigen stores by column, so it sees each matrix as its transpose.
#include "matrix/algebra/solver.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "matrix/cpu/elimination.h"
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
  if (identity.Empty()) {
    InPlace transpose = TransposeOf(a);
    return static_cast<int>(Eigen::PartialPivLU<InPlace>(transpose).permutationP().determinant());
  }
  cpu::Elimination work("an inverse", a.rows);
  CopyBytes(work.Elements(), a);
  const int sign = work.Invert();
  if (sign == 0) return 0;
  CopyBytes(identity, work.Elements());
  TransposeOf(a).diagonal() = Eigen::VectorXd::Map(work.Pivots(), a.rows);
  return sign;
}

void InvertLower(Cpu /*backend*/, const Span<double>& l, const Span<double>& identity) {
  cpu::Elimination work("an inverse", l.rows);
  CopyBytes(work.Elements(), l);
  work.InvertLower();
  CopyBytes(identity, work.Elements());
}

}  // namespace kaldi::internal
