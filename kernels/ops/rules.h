// Rules for the operands of indexing.h. Each says what position (r, c) stands for.
#pragma once

#include "kernels/matrix-element.h"
#include "kernels/ops/indexing.h"
#include "kernels/ops/reductions.h"
#include "kernels/ops/terms.h"

namespace kaldi::internal::rule {

/// X(indexes[r], c)
template <class T>
struct IndexedRow {
  Bounded<T> x;
  GuardedList<int32> indexes;
  CUMATRIX_HOST_DEVICE T* operator()(Position p) const { return x.Find(indexes[p.row], p.col); }
};

/// X(r, indexes[c])
template <class T>
struct IndexedColumn {
  Bounded<T> x;
  GuardedList<int32> indexes;
  CUMATRIX_HOST_DEVICE T* operator()(Position p) const { return x.Find(p.row, indexes[p.col]); }
};

/// rows[r][c]
template <class T>
struct PointedRow {
  T* const* rows;
  CUMATRIX_HOST_DEVICE T* operator()(Position p) const {
    return rows[p.row] != nullptr ? rows[p.row] + p.col : nullptr;
  }
};

/// X(r, indexes[r]), or X(indexes[r], r)
template <class T>
struct OnePerLine {
  Bounded<T> x;
  GuardedList<int32> indexes;
  bool transposed;
  CUMATRIX_HOST_DEVICE T* operator()(Position p) const {
    return transposed ? x.Find(indexes[p.row], p.row) : x.Find(p.row, indexes[p.row]);
  }
};

/// The element that indexes[r] names.
template <class T>
struct Listed {
  Bounded<T> x;
  GuardedList<Int32Pair> indexes;
  CUMATRIX_HOST_DEVICE T* operator()(Position p) const {
    const Int32Pair pair = indexes[p.row];
    return x.Find(pair.first, pair.second);
  }
};

/// X(first + r, c), with the row held between low and high.
template <class T>
struct ClampedRow {
  In<T> x;
  int64 first, low, high;
  CUMATRIX_HOST_DEVICE T operator()(Position p) const {
    return x.At(Clamped(first + p.row, low, high), p.col);
  }
};

/// Block k of the columns is X, moved up by offsets[k] rows. Its end rows repeat.
template <class T>
struct Spliced {
  Bounded<T> x;
  const int32* offsets;
  CUMATRIX_HOST_DEVICE T operator()(Position p) const {
    const auto col = static_cast<int32>(p.col);
    return x.At(Clamped(p.row + offsets[col / x.cols], 0, x.rows - 1), col % x.cols);
  }
};

/// X, repeated down and across.
template <class T>
struct Tiled {
  Bounded<T> x;
  CUMATRIX_HOST_DEVICE T operator()(Position p) const {
    return x.At(static_cast<int32>(p.row) % x.rows, static_cast<int32>(p.col) % x.cols);
  }
};

/// The sum of X's blocks of this shape, or of their transposes.
template <class T>
struct SumOfBlocks {
  Bounded<T> x;
  Extent block;
  bool transposed;
  CUMATRIX_HOST_DEVICE T operator()(Position p) const {
    const Position first = transposed ? Position{p.col, p.row} : p;
    double sum = 0;
    for (int64 row = first.row; row < x.rows; row += block.rows) {
      for (int64 col = first.col; col < x.cols; col += block.cols) sum += x.At(row, col);
    }
    return static_cast<T>(sum);
  }
};

/// The sum of X(r, k) over k in the range indexes[c], or of X(k, c) over k in indexes[r].
template <class T>
struct SumOfRange {
  Bounded<T> x;
  GuardedList<Int32Pair> indexes;
  bool of_rows;
  CUMATRIX_HOST_DEVICE T operator()(Position p) const {
    const Int32Pair range = indexes[of_rows ? p.row : p.col];
    const auto end = static_cast<int32>(Clamped(range.second, 0, of_rows ? x.rows : x.cols));
    const int64 line = of_rows ? p.col : p.row * x.stride, step = of_rows ? x.stride : 1;
    double sum = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 4  // More costs registers, and so threads.
#endif
    for (int32 k = range.first > 0 ? range.first : 0; k < end; ++k) sum += x.data[line + k * step];
    return static_cast<T>(sum);
  }
};

/// The maximum of group c, of `size` adjacent columns.
template <class T>
struct GroupMax {
  In<T> x;
  int32 size;

  template <class Reducer>
  CUMATRIX_HOST_DEVICE typename Reducer::Total Total(Position p, Reducer reducer) const {
    auto total = reducer.Start();
    for (int32 k = 0; k < size; ++k) total = reducer.Add(total, x.At(p.row, p.col * size + k));
    return total;
  }
  /// Of two zeros it takes the first, where a GPU's own maximum would take the positive one.
  struct FirstLargest : op::Max<T> {
    CUMATRIX_HOST_DEVICE static T Add(T total, T x) { return x > total ? x : total; }
  };
  CUMATRIX_HOST_DEVICE T operator()(Position p) const { return Total(p, FirstLargest{}); }
};

/// The p-norm of that group.
template <class T, class Exponent>
struct GroupPnorm {
  GroupMax<T> group;
  Exponent power;
  CUMATRIX_HOST_DEVICE T operator()(Position p) const {
    return static_cast<T>(op::Pnorm(power, *this, p));
  }
  template <class Reducer>
  CUMATRIX_HOST_DEVICE double operator()(Reducer reducer, Position p) const {
    return group.Total(p, reducer);
  }
};

}  // namespace kaldi::internal::rule
