// Copies to and from the one matrix type that Eigen's decompositions are compiled for.
#pragma once

#include "matrix/algebra/factorise.h"
#include "matrix/eigen.h"

namespace kaldi::internal::algebra {

inline Eigen::MatrixXd FiniteCopy(const char* call, const MatrixBase<double>& a) {
  CheckFinite<HostFamily>(call, SpanOf(a));
  return AsEigen(a);
}

inline Matrix<double> MatrixFrom(const Eigen::MatrixXd& a, MatrixTransposeType trans = kNoTrans) {
  return Matrix<double>(AsSubMatrix(a.transpose()), trans == kTrans ? kNoTrans : kTrans);
}

inline Vector<double> VectorFrom(const Eigen::VectorXd& v) { return {AsSubVector(v)}; }

/// A power of two near the largest element. Dividing by it keeps the squares of elements in range.
inline double ScaleOf(const MatrixBase<double>& a) {
  const double largest = a.LargestAbsElem();
  return std::isnormal(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
}

inline void CheckConverged(const char* call, Eigen::ComputationInfo info) {
  if (info != Eigen::Success) CUMATRIX_THROW << call << ": the iteration did not converge";
}

}  // namespace kaldi::internal::algebra
