// Operands that reach packed matrices, and the functors that only those need.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"
#include "kernels/ops/operands.h"
#include "kernels/ops/reductions.h"
#include "kernels/packed-span.h"

namespace kaldi::internal {

/// Rows of a triangle start at any alignment, so these operands move single elements.
template <class T>
struct PackedOperand : OperandOf<T> {
  static constexpr int kElementBytes = 16;
  T* data;

  explicit PackedOperand(const PackedSpan<T>& matrix) : data(matrix.elements.data) {}
  static bool IsFlat(Extent /*extent*/) { return false; }
  static bool IsAligned(int /*n*/, bool /*every_row*/) { return true; }

  CUMATRIX_HOST_DEVICE T& Stored(int64 row, int64 col) const {
    return data[row * (row + 1) / 2 + col];
  }
};

/// Reads the whole square, or the block of it that starts at `corner`.
template <class T>
struct Unpacked : PackedOperand<T> {
  PackedForm form;
  Position corner;

  explicit Unpacked(const PackedSpan<T>& matrix, Position block_corner = {})
      : PackedOperand<T>(matrix), form(matrix.form), corner(block_corner) {}

  /// Whether p is in the half that a triangular matrix does not have.
  CUMATRIX_HOST_DEVICE bool IsOutside(Position p) const {
    const int64 below = corner.row + p.row - corner.col - p.col;
    return (form == PackedForm::kLower && below < 0) || (form == PackedForm::kUpper && below > 0);
  }

  CUMATRIX_HOST_DEVICE T At(Position p) const {
    if (IsOutside(p)) return 0;
    const int64 row = corner.row + p.row, col = corner.col + p.col;
    return col <= row ? this->Stored(row, col) : this->Stored(col, row);
  }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, 1> Load(Position p) const {
    return {{At(p)}};
  }
};

/// A Blended for the rows from `first_row` on. Values above the diagonal are dropped.
template <class T>
struct PackedRows : PackedOperand<T> {
  T beta;
  int64 first_row;

  PackedRows(const PackedSpan<T>& matrix, T old_weight, int64 first = 0)
      : PackedOperand<T>(matrix), beta(old_weight), first_row(first) {}

  /// The part of a row that is stored, as one run. The CPU works on that alone.
  int64 RunEnd(int64 row) const { return first_row + row + 1; }
  Blended<T> RunOf(int64 row) const { return {{&this->Stored(first_row + row, 0), 1}, beta}; }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, 1> Load(Position p) const {
    const int64 row = first_row + p.row;
    return {{beta == 0 || p.col > row ? T{0} : beta * this->Stored(row, p.col)}};
  }
  CUMATRIX_HOST_DEVICE void Store(Position p, const Pack<T, 1>& pack) const {
    if (p.col <= first_row + p.row) this->Stored(first_row + p.row, p.col) = pack.at[0];
  }
};

/// Reads the diagonal as one row.
template <class T>
struct PackedDiagonalIn : PackedOperand<T> {
  using PackedOperand<T>::PackedOperand;

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, 1> Load(Position p) const {
    return {{this->Stored(p.col, p.col)}};
  }
};

template <class T>
struct PackedDiagonalInOut : PackedDiagonalIn<T> {
  using PackedDiagonalIn<T>::PackedDiagonalIn;

  CUMATRIX_HOST_DEVICE void Store(Position p, const Pack<T, 1>& pack) const {
    this->Stored(p.col, p.col) = pack.at[0];
  }
};

/// The job that covers a diagonal.
template <class T>
Span<T> DiagonalShape(const PackedSpan<T>& matrix) {
  return {nullptr, 1, matrix.rows, matrix.rows, matrix.elements.device};
}

namespace op {

/// y = the element of a square matrix, its mirror image, or their mean
template <class Source>
struct TakeTriangle {
  In<Source> square;
  SpCopyType type;

  template <class Real>
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Position p) const {
    if (p.col > p.row) return;
    const Position mirror{p.col, p.row};
    const Source a = *square.Address(type == kTakeUpper ? mirror : p);
    const Source b = *square.Address(type == kTakeLower ? p : mirror);
    y = static_cast<Real>(a == b ? a : a / 2 + b / 2);
  }
};

/// y += alpha * v(r) * v(c)
template <class Real, class Source>
struct AddOuterSquare {
  Real alpha;
  const Source* v;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Position p) const {
    y = portable::Fma(alpha * static_cast<Real>(v[p.row]), static_cast<Real>(v[p.col]), y);
  }
};

/// y += alpha * (v(r) * w(c) + w(r) * v(c))
template <class Real>
struct AddOuterPair {
  Real alpha;
  const Real *v, *w;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Position p) const {
    y = portable::Fma(alpha, v[p.row] * w[p.col] + w[p.row] * v[p.col], y);
  }
};

/// y += alpha * v(r) * S(r, c) * v(c)
template <class Real>
struct AddScaledOnBothSides {
  Real alpha;
  const Real* v;
  Unpacked<Real> s;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Position p) const {
    if (p.col <= p.row) y = portable::Fma(alpha * v[p.row] * v[p.col], s.At(p), y);
  }
};

/// Takes unknown `known` of T x = b out of the equations from `first` on. x holds each unknown
/// times its diagonal element, so that no thread writes what another reads.
template <class Real>
struct EliminateUnknown {
  Unpacked<Real> t;
  Real* x;
  int64 known, first;
  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 row = first + p.col;
    x[row] = portable::Fma(-t.At({row, known}), x[known] / t.Stored(known, known), x[row]);
  }
};

/// A row of a packed matrix times a vector. Skipping the missing half keeps an infinity in the
/// vector from spreading as 0 * inf.
template <class Real>
struct PackedRowDot : Sum {
  Unpacked<Real> matrix;
  const Real* v;
  CUMATRIX_HOST_DEVICE double Add(double total, Position p) const {
    return matrix.IsOutside(p) ? total : Dot::Add(total, matrix.At(p), v[p.col]);
  }
};

}  // namespace op
}  // namespace kaldi::internal
