// Copies to and from the one matrix type that Eigen's decompositions are compiled for.
#pragma once

#include "matrix/algebra/factorise.h"
#include "matrix/algebra/spectra.h"
#include "matrix/eigen.h"

namespace kaldi::internal::algebra {

inline Eigen::MatrixXd FiniteCopy(const char* call, const MatrixBase<double>& a) {
  CheckFinite<HostTraits>(call, SpanOf(a));
  return AsEigen(a);
}

inline Matrix<double> MatrixFrom(const Eigen::MatrixXd& a, MatrixTransposeType trans = kNoTrans) {
  return Matrix<double>(AsSubMatrix(a.transpose()), trans == kTrans ? kNoTrans : kTrans);
}

inline Vector<double> VectorFrom(const Eigen::VectorXd& v) { return {AsSubVector(v)}; }

inline void CheckConverged(const char* call, Eigen::ComputationInfo info) {
  if (info != Eigen::Success) ThrowNotConverged(call);
}

}  // namespace kaldi::internal::algebra
