// A repeatable product by plain loops, which share nothing with the library's.
#pragma once

#include <algorithm>
#include <cmath>

#include "tests/support/same-bits.h"
#include "tests/support/support.h"

namespace kaldi::test {

/// What c.AddMatMat(alpha, a, a_trans, b, b_trans, beta) must give in a CuRepeatable scope.
template <class Real>
Matrix<Real> OrderedProduct(Real alpha, const MatrixBase<Real>& a, MatrixTransposeType a_trans,
                            const MatrixBase<Real>& b, MatrixTransposeType b_trans, Real beta,
                            const MatrixBase<Real>& c) {
  constexpr int32 kBlock = 1024;
  const Matrix<Real> rows(a, a_trans), columns(b, b_trans == kTrans ? kNoTrans : kTrans);
  const int32 depth = rows.NumCols();
  Matrix<Real> result(c.NumRows(), c.NumCols());
  for (int32 i = 0; i < c.NumRows(); ++i) {
    for (int32 j = 0; j < c.NumCols(); ++j) {
      const Real *x = rows.RowData(i), *y = columns.RowData(j);
      Real element = beta == 0 ? 0 : beta * c(i, j);
      for (int32 first = 0; first < depth; first += kBlock) {
        const int32 end = std::min(depth, first + kBlock);
        Real sum = 0;
        for (int32 k = first; k < end; ++k) sum = std::fma(x[k], y[k], sum);
        element = std::fma(alpha, sum == 0 ? 0 : sum, element);
      }
      result(i, j) = element;
    }
  }
  return result;
}

/// Standard normal values.
template <class Real>
Matrix<Real> SeededMatrix(int32 rows, int32 cols, uint64 seed) {
  Matrix<Real> values(rows, cols, kUndefined);
  CuRand<Real>(seed, RandEngine::kPhilox).RandGaussian(&values);
  return values;
}

/// Sets the CPU's threads while it lives.
class CpuThreads {
 public:
  explicit CpuThreads(int32 count) { SetNumCpuThreads(count); }
  ~CpuThreads() { SetNumCpuThreads(before_); }
  CpuThreads(const CpuThreads&) = delete;
  CpuThreads& operator=(const CpuThreads&) = delete;

 private:
  int32 before_ = GetNumCpuThreads();
};

}  // namespace kaldi::test
