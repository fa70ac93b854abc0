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

/// How many results share one pass over a sparse row. A CPU vectorises or overlaps their sums. A
/// GPU's thread needs a few, since each waits for two other loads before its own.
template <Side kSide>
constexpr int kCpuStrip = kSide == Side::kLeft ? 256 : 8;
template <Side kSide>
constexpr int kGpuStrip = kSide == Side::kLeft ? 4 : 1;

/// Y = alpha * S * X + beta * Y on the left, and Y = alpha * X * S^T + beta * Y on the right. A
/// position stands for a strip of Y: along a row on the left, and down a column on the
/// right. On a GPU the strips interleave, so that adjacent threads reach adjacent elements.
template <class Real, Side kSide>
struct SparseProduct {
  static constexpr bool kHasLongLoop = kGpuStrip<kSide> > 1;
  Real alpha, beta;
  SparseRows<Real> s;
  Span<Real> x, y;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    constexpr bool kLeft = kSide == Side::kLeft;
    const int64 line = kLeft ? p.row : p.col, strip = kLeft ? p.col : p.row;
    const uint32 length = kLeft ? y.cols : y.rows;
#ifdef __CUDA_ARCH__
    constexpr int kStrip = kGpuStrip<kSide>;
    constexpr bool kStoresLast = true;  // A store would hold up the next load.
    const auto in_strip = [&](const auto& visit) {
      const uint32 strips = (length + kStrip - 1) / kStrip;
#pragma unroll
      for (int i = 0; i < kStrip; ++i) {
        const uint32 along = static_cast<uint32>(strip) + i * strips;
        if (i == 0 || along < length) visit(i, along);
      }
    };
#else
    constexpr int kStrip = kCpuStrip<kSide>;
    constexpr bool kStoresLast = false;
    const auto in_strip = [&](const auto& visit) {
      const int64 first = strip * kStrip, count = length - first > kStrip ? kStrip : length - first;
      for (int64 i = 0; i < count; ++i) visit(i, first + i);
    };
#endif
    const auto at = [](const Span<Real>& m, int64 which, int64 along) -> Real& {
      return m.data[kLeft ? which * m.stride + along : along * m.stride + which];
    };
    Real sums[kStrip];
    in_strip([&](int64 i, int64 /*along*/) { sums[i] = 0; });
    for (int32 k = s.starts[line]; k < s.starts[line + 1]; ++k) {
      const Real value = s.values[k];
      const int32 column = s.columns[k];
      in_strip([&](int64 i, int64 along) {
        sums[i] = portable::Fma(value, at(x, column, along), sums[i]);
      });
    }
    in_strip([&](int64 i, int64 along) {
      sums[i] = portable::Fma(alpha, sums[i], beta == 0 ? Real{0} : beta * at(y, line, along));
      if (!kStoresLast) at(y, line, along) = sums[i];
    });
    if (kStoresLast) in_strip([&](int64 i, int64 along) { at(y, line, along) = sums[i]; });
  }
};

}  // namespace kaldi::internal::op
