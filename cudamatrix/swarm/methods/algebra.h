// The little linear algebra of a polish. BLAS would make a seed's bits depend on the machine.
#pragma once

#include "cudamatrix/swarm/methods/space.h"

namespace kaldi::internal::swarm {

/// Over the length of `a`.
inline double Dot(const Numbers& a, const Numbers& b) {
  double sums[4] = {};
  size_t i = 0;
  for (; i + 4 <= a.size(); i += 4) {
    for (size_t lane = 0; lane < 4; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < a.size(); ++i) sums[0] += a[i] * b[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

inline void AddMultiple(double factor, const Numbers& x, Numbers* sum) {
  for (size_t i = 0; i < x.size(); ++i) (*sum)[i] += factor * x[i];
}

/// Solves a symmetric system that grows by a row and a column at a time.
class GrowingCholesky {
 public:
  /// `row` goes up to the diagonal. False, and nothing changes, unless the matrix stays positive.
  bool Append(Numbers row) {
    const double diagonal = row.back();
    row.pop_back();
    SolveLower(&row);
    const double pivot = diagonal - Dot(row, row);
    if (!(pivot > 0)) return false;
    below_.push_back(std::move(row));
    diagonal_.push_back(std::sqrt(pivot));
    return true;
  }

  Numbers Solve(Numbers x) const {
    SolveLower(&x);
    for (size_t i = x.size(); i-- > 0;) AddMultiple(-(x[i] /= diagonal_[i]), below_[i], &x);
    return x;
  }

 private:
  void SolveLower(Numbers* x) const {
    for (size_t i = 0; i < x->size(); ++i) (*x)[i] = ((*x)[i] - Dot(below_[i], *x)) / diagonal_[i];
  }

  std::vector<Numbers> below_;
  Numbers diagonal_;
};

}  // namespace kaldi::internal::swarm
