/// Include `cudamatrix/cu-matrix-lib.h`, or `matrix/matrix-lib.h` for the host classes alone. This
/// example simulates random walks, summarises where they end, and fits a line to the ends:
///
/// ```cpp
/// const int32 walks = 10000, steps = 100;
/// CuMatrix<float> paths(walks, steps);
/// CuRand<float>(/*seed=*/1).RandGaussian(&paths);
/// paths.CumSumPerRow(paths);
///
/// CuVector<float> variances(steps), ends(walks);
/// variances.VariancePerCol(paths);
/// ends.CopyColFromMat(paths, steps - 1);
/// KALDI_ASSERT(ApproxEqual(variances(steps - 1), 100, 0.05));
/// KALDI_ASSERT(ApproxEqual(ends.Quantile(0.975), 19.6, 0.05));
///
/// CuMatrix<float> basis(walks, 2);  // A constant, and the position half way.
/// basis.Set(1);
/// basis.ColRange(1, 1).CopyFromMat(paths.ColRange(steps / 2, 1));
/// CuVector<float> line(2);
/// line.SolveLeastSquares(basis, ends);
/// KALDI_ASSERT(ApproxEqual(line(1), 1, 0.05));
/// ```
///
/// In the formulas, Y or y is the object whose member is called. It must already have the size of
/// the result. [Performance](docs/performance.md) compares each call with PyTorch's.
///
/// A variance divides by the count minus `ddof`. The default of 1 is that of PyTorch and pandas,
/// while NumPy's is 0. Too few values are an error, and NaN among them gives NaN. Means and
/// variances are summed in double. A variance takes one pass, over the differences from the value
/// in the middle of the row or column, so a large mean costs it no digits. If that one value lies
/// 10^k standard deviations from the mean, it costs 2k of double's 16 digits.
///
/// Cumulative sums are kept in double too, and repeat exactly on one device. The CPU and a GPU may
/// differ in the last bits, except in a [repeatable scope](docs/repeatable.md).
///
/// Sorts are stable, and ascending unless `descending` is true. NaN comes last either way. A sort
/// may take temporary memory of twice its input, and a sort for indexes up to four times. A list of
/// indexes holds at most 2^31 - 1.
///
/// The quantile at p is the value at position `p * (count - 1)` of the sorted data, interpolated
/// linearly between neighbours as in NumPy. It is NaN if the data holds NaN. A quantile takes the
/// memory of a sort and one more copy, and waits for the GPU. Sorts and quantiles give the same
/// bits on every device.
#pragma once

#include <vector>

#include "matrix/views.h"

namespace kaldi::internal {

template <class Traits, class Real>
class MatrixStatistics {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;

 public:
  /// # Statistics of a matrix

  /// The mean or the variance of all the elements.
  Real Mean() const;
  Real Variance(int32 ddof = 1) const;

  /// Y(r, c) = X(r, 0) + ... + X(r, c)
  /// X may be Y.
  void CumSumPerRow(const AnyMatrix& x);
  /// Y(r, c) = X(0, c) + ... + X(r, c)
  /// X may be Y.
  void CumSumPerCol(const AnyMatrix& x);

  /// Sets each row of Y to that row of X, sorted. X may be Y.
  void SortPerRow(const AnyMatrix& x, bool descending = false);
  /// Resizes `columns`, and sets `columns[r * NumCols() + k]` to the column of the value that would
  /// be at position k if row r were sorted.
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
  /// # Statistics in a vector

  /// The mean or the variance of the elements.
  Real Mean() const;
  Real Variance(int32 ddof = 1) const;
  /// One quantile of the elements.
  Real Quantile(double probability) const;

  /// Sets y(r) to the mean or the variance of row r of X, or y(c) to that of column c.
  void MeanPerRow(const AnyMatrix& x);
  void MeanPerCol(const AnyMatrix& x);
  void VariancePerRow(const AnyMatrix& x, int32 ddof = 1);
  void VariancePerCol(const AnyMatrix& x, int32 ddof = 1);

  /// y(i) = x(0) + ... + x(i)
  /// x may be y.
  void CumSum(const AnyVector& x);
  /// Sets y to x, sorted. x may be y.
  void Sort(const AnyVector& x, bool descending = false);
  /// Resizes `indexes`, and sets `indexes[k]` to the index of the value that would be at position k
  /// if the vector were sorted.
  void ArgSort(typename Traits::template OwnedList<int32>* indexes, bool descending = false) const;
  /// y(k) = the quantile of x at probabilities[k]
  void Quantiles(const AnyVector& x, const std::vector<double>& probabilities);
};

}  // namespace kaldi::internal
