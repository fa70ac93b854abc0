// Means, variances, cumulative sums, sorts and quantiles.
#pragma once

#include <vector>

#include "matrix/views.h"

namespace kaldi::internal {

// Sums are kept in double. A variance divides by the count less `ddof`. A sort puts NaN last, and
// keeps equal values in their order. A quantile lies between the two nearest values, at place
// p * (count - 1). NaN in the data makes a mean, a variance or a quantile NaN.

template <class Traits, class Real>
class MatrixStatistics {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;

 public:
  // Of all the elements.
  Real Mean() const;
  Real Variance(int32 ddof = 1) const;

  /// Y(r, c) = X(r, 0) + ... + X(r, c)
  void CumSumPerRow(const AnyMatrix& x);
  /// Y(r, c) = X(0, c) + ... + X(r, c)
  void CumSumPerCol(const AnyMatrix& x);

  /// Each row of Y = that row of X, in order
  void SortPerRow(const AnyMatrix& x, bool descending = false);
  /// columns[r * NumCols() + k] = the column of the value that sorts to place k of row r. It is
  /// resized.
  void ArgSortPerRow(typename Traits::template OwnedList<int32>* columns,
                     bool descending = false) const;

  /// Y(r, k) = the quantile of row r of X at probabilities[k]
  void QuantilesPerRow(const AnyMatrix& x, const std::vector<double>& probabilities);
  /// Y(k, c) = the quantile of column c of X at probabilities[k]
  void QuantilesPerCol(const AnyMatrix& x, const std::vector<double>& probabilities);
};

template <class Traits, class Real>
class VectorStatistics {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  using AnyVector = typename Traits::template VectorBase<Real>;

 public:
  Real Mean() const;
  Real Variance(int32 ddof = 1) const;
  Real Quantile(double probability) const;

  // y(r) is that of row r of X, or y(c) that of column c.
  void MeanPerRow(const AnyMatrix& x);
  void MeanPerCol(const AnyMatrix& x);
  void VariancePerRow(const AnyMatrix& x, int32 ddof = 1);
  void VariancePerCol(const AnyMatrix& x, int32 ddof = 1);

  /// y(i) = x(0) + ... + x(i)
  void CumSum(const AnyVector& x);
  /// y = x, in order
  void Sort(const AnyVector& x, bool descending = false);
  /// indexes[k] = the index of the value that sorts to place k. It is resized.
  void ArgSort(typename Traits::template OwnedList<int32>* indexes, bool descending = false) const;
  /// y(k) = the quantile of x at probabilities[k]
  void Quantiles(const AnyVector& x, const std::vector<double>& probabilities);
};

}  // namespace kaldi::internal
