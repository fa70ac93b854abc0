// Functors on sparse matrices. Each result has one writer, so every run gives the same bits.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"
#include "kernels/ops/reductions.h"

namespace kaldi::internal::op {

/// Row r has the elements from starts[r] to starts[r + 1] - 1.
template <class Real>
struct SparseRows {
  int32 rows;
  int32 *starts, *columns;
  Real* values;
  /// Whether a piece of work is a row, which suits a CPU, or one element, which balances a GPU.
  bool piece_is_row;

  /// Calls visit(row, element) for the elements of a piece.
  template <class Visit>
  CUMATRIX_HOST_DEVICE void VisitPiece(int64 piece, const Visit& visit) const {
    if (piece_is_row) {
      for (int64 i = starts[piece]; i < starts[piece + 1]; ++i) visit(piece, i);
      return;
    }
    int32 row = 0;
    for (int32 count = rows; count > 1; count -= count / 2) {
      if (starts[row + count / 2] <= piece) row += count / 2;
    }
    visit(row, piece);
  }
};

/// A dense matrix or its transpose.
template <class Real>
struct Strided {
  Real* data;
  int64 row_step, col_step;

  Strided(const Span<Real>& span, bool transposed)
      : data(span.data),
        row_step(transposed ? 1 : span.stride),
        col_step(transposed ? span.stride : 1) {}
  CUMATRIX_HOST_DEVICE Real& operator()(int64 row, int64 col) const {
    return data[row * row_step + col * col_step];
  }
};

// These three run over one row of positions, the column being the number of a piece.

/// Y += alpha * X
template <class Real, class From>
struct AddSparse {
  Real alpha;
  SparseRows<From> x;
  Strided<Real> y;
  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    x.VisitPiece(p.col, [&](int64 row, int64 i) {
      Real& target = y(row, x.columns[i]);
      target = portable::Fma(alpha, static_cast<Real>(x.values[i]), target);
    });
  }
};

/// The sum of A(r, c) * B(r, c).
template <class Real>
struct DotWithSparse : Sum {
  Strided<Real> a;
  SparseRows<Real> b;
  CUMATRIX_HOST_DEVICE double Add(double total, Position p) const {
    b.VisitPiece(p.col, [&](int64 row, int64 i) {
      total = Dot::Add(total, a(row, b.columns[i]), b.values[i]);
    });
    return total;
  }
};

/// Y(r, c) = X(indexes[r], c), once Y has its starts.
template <class Real>
struct GatherSparseRows {
  SparseRows<Real> x, y;
  const int32* indexes;
  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    y.VisitPiece(p.col, [&](int64 row, int64 i) {
      const int64 from = x.starts[indexes[row]] + (i - y.starts[row]);
      y.columns[i] = x.columns[from];
      y.values[i] = x.values[from];
    });
  }
};

enum class Side { kLeft, kRight };

/// How many results share one pass over a sparse row. A CPU vectorises or overlaps their sums,
/// where a GPU has a thread for each.
template <Side kSide>
constexpr int kCpuStrip = kSide == Side::kLeft ? 256 : 8;

/// Y = alpha * S * X + beta * Y on the left, and Y = alpha * X * S^T + beta * Y on the right. A
/// position stands for a strip of Y: along a row on the left, and down a column on the
/// right.
template <class Real, Side kSide>
struct SparseProduct {
  Real alpha, beta;
  SparseRows<Real> s;
  Span<Real> x, y;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
#ifdef __CUDA_ARCH__
    constexpr int kStrip = 1;
#else
    constexpr int kStrip = kCpuStrip<kSide>;
#endif
    constexpr bool kLeft = kSide == Side::kLeft;
    const auto at = [](const Span<Real>& m, int64 line, int64 along) -> Real& {
      return m.data[kLeft ? line * m.stride + along : along * m.stride + line];
    };
    const int64 line = kLeft ? p.row : p.col, first = (kLeft ? p.col : p.row) * kStrip;
    const int64 rest = (kLeft ? y.cols : y.rows) - first;
    const int64 count = kStrip == 1 || rest > kStrip ? kStrip : rest;
    Real sums[kStrip];
    for (int64 i = 0; i < count; ++i) sums[i] = 0;
    for (int32 k = s.starts[line]; k < s.starts[line + 1]; ++k) {
      for (int64 i = 0; i < count; ++i) {
        sums[i] = portable::Fma(s.values[k], at(x, s.columns[k], first + i), sums[i]);
      }
    }
    for (int64 i = 0; i < count; ++i) {
      Real& result = at(y, line, first + i);
      result = portable::Fma(alpha, sums[i], beta == 0 ? Real{0} : beta * result);
    }
  }
};

}  // namespace kaldi::internal::op
