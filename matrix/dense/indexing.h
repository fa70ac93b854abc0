/// Include `cudamatrix/cu-matrix-lib.h`. These calls move rows, columns and elements by lists of
/// indexes. In the formulas, Y is the matrix whose member is called.
///
/// ```cpp
/// CuMatrix<float> table(5, 8), rows(3, 8);
/// table.Row(4).Set(1);
/// const CuArray<int32> indexes(std::vector<int32>{4, -1, 4});
/// rows.CopyRows(table, indexes);       // A gather. The middle row becomes 0.
/// rows.AddToRows(1, indexes, &table);  // A scatter, which adds to row 4 twice.
/// KALDI_ASSERT(table(4, 0) == 3);
/// ```
///
/// The index -1 means "none": a copy gives zeros for it, and any other call skips it. The same goes
/// for the range [-1, -1) and for a null pointer.
///
/// Any other index or range that is outside its matrix is an error. On the CPU the call throws, and
/// changes nothing. On a GPU the call only queues its work, which treats the bad index as -1, and
/// the error is thrown when the thread next waits for the GPU: at `SynchronizeGpu()`, at a copy to
/// or from the host, or at a call that returns a number. If the work ran in a CUDA graph, or its
/// thread has ended, the next wait of any thread throws.
///
/// A GPU adds to a repeated target in no fixed order, so the last bits of such a sum can vary. In a
/// [repeatable scope](docs/repeatable.md) both devices add in the order of the sources, and
/// CopyToRows leaves the last of them. Rows that are given by pointers and partly overlap go in the
/// order of their addresses. This costs a sort of the targets, but no wait, and one thread makes
/// all the additions to an element.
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
  /// # Rows by index
  ///
  /// There is one index for each row of Y.

  /// Y(r, c) = X(indexes[r], c)
  void CopyRows(const AnyMatrix& x, List<int32> indexes);
  /// Y(r, c) += alpha * X(indexes[r], c)
  void AddRows(Real alpha, const AnyMatrix& x, List<int32> indexes);
  /// Y(r, c) *= X(indexes[r], c)
  void MulRows(const AnyMatrix& x, List<int32> indexes);
  /// X(indexes[r], c) += alpha * Y(r, c)
  void AddToRows(Real alpha, List<int32> indexes, AnyMatrix* x) const;
  /// Y(r, indexes[r]) += alpha
  void AddToElements(Real alpha, List<int32> indexes);

  /// # Rows by pointer
  ///
  /// There is one pointer for each row of Y. Pointers cannot be checked, so each must be null or
  /// point to a row's worth of memory that is on Y's device and outside Y.

  /// Y(r, c) = rows[r][c]
  void CopyRows(List<const Real*> rows);
  /// Y(r, c) += alpha * rows[r][c]
  void AddRows(Real alpha, List<const Real*> rows);
  /// rows[r][c] = Y(r, c)
  void CopyToRows(List<Real*> rows) const;
  /// rows[r][c] += alpha * Y(r, c)
  void AddToRows(Real alpha, List<Real*> rows) const;

  /// # Columns by index
  ///
  /// There is one index for each column of Y.

  /// Y(r, c) = X(r, indexes[c])
  void CopyCols(const AnyMatrix& x, List<int32> indexes);
  /// Y(r, c) += X(r, indexes[c])
  void AddCols(const AnyMatrix& x, List<int32> indexes);

  /// # Ranges of rows or columns
  ///
  /// A range includes its first index, and excludes its second.

  /// Y(r, c) = the sum of X(r, k) over k in ranges[c]
  void SumColumnRanges(const AnyMatrix& x, List<Int32Pair> ranges);
  /// Y(r, c) += the sum of X(k, c) over k in ranges[r]
  void AddRowRanges(const AnyMatrix& x, List<Int32Pair> ranges);

  /// Y(r, c) = X(clamp(start + r, low, high), c)
  /// It sets the first `end - start` rows of Y.
  void CopyRangeFromMatClamped(const AnyMatrix& x, int32 start, int32 end, int32 low, int32 high);
};

}  // namespace kaldi::internal
