// Gathers and scatters. A List is a CuArray or CuSubArray for Cu matrices, and a pointer for host
// ones.
#pragma once

#include "kernels/matrix-element.h"
#include "matrix/views.h"

namespace kaldi::internal {

template <class Traits, class Real>
class MatrixIndexing {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  template <class T>
  using List = typename Traits::template List<T>;

 public:
  // One index per row of Y. -1 gives zeros in a copy and is skipped otherwise. Any other that
  // names no row of X is an error: on a GPU, at the next wait.
  /// Y(r, c) = X(indexes[r], c)
  void CopyRows(const AnyMatrix& x, List<int32> indexes);
  /// Y(r, c) += alpha * X(indexes[r], c)
  void AddRows(Real alpha, const AnyMatrix& x, List<int32> indexes);
  /// Y(r, c) *= X(indexes[r], c)
  void MulRows(const AnyMatrix& x, List<int32> indexes);
  /// X(indexes[r], c) += alpha * Y(r, c). A GPU adds repeated indexes in no fixed order.
  void AddToRows(Real alpha, List<int32> indexes, AnyMatrix* x) const;
  /// Y(r, indexes[r]) += alpha
  void AddToElements(Real alpha, List<int32> indexes);

  // One pointer per row of Y, to a row's worth of memory on its device, outside Y. Null gives zeros
  // in CopyRows and is skipped otherwise.
  /// Y(r, c) = rows[r][c]
  void CopyRows(List<const Real*> rows);
  /// Y(r, c) += alpha * rows[r][c]
  void AddRows(Real alpha, List<const Real*> rows);
  /// rows[r][c] = Y(r, c)
  void CopyToRows(List<Real*> rows) const;
  /// rows[r][c] += alpha * Y(r, c)
  void AddToRows(Real alpha, List<Real*> rows) const;

  // One index per column of Y, likewise.
  /// Y(r, c) = X(r, indexes[c])
  void CopyCols(const AnyMatrix& x, List<int32> indexes);
  /// Y(r, c) += X(r, indexes[c])
  void AddCols(const AnyMatrix& x, List<int32> indexes);

  // Ranges are half-open. Each lies within X, or is [-1, -1).
  /// Y(r, c) = the sum of X(r, k) over k in ranges[c]
  void SumColumnRanges(const AnyMatrix& x, List<Int32Pair> ranges);
  /// Y(r, c) += the sum of X(k, c) over k in ranges[r]
  void AddRowRanges(const AnyMatrix& x, List<Int32Pair> ranges);

  /// Y(r, c) = X(start + r held within [low, high], c), for the first end - start rows
  void CopyRangeFromMatClamped(const AnyMatrix& x, int32 start, int32 end, int32 low, int32 high);
};

}  // namespace kaldi::internal
