// Products with packed factors or results. They pass through Gemm a panel at a time, so the memory
// they borrow grows with the side of a matrix, not its area.
#pragma once

#include <algorithm>

#include "kernels/ops/elementwise.h"
#include "kernels/ops/packed.h"
#include "matrix/device.h"
#include "matrix/run.h"
#include "matrix/views.h"

namespace kaldi::internal::packed {

constexpr int32 kPanelWidth = 256;

/// Calls body(first, count) on the pieces of [0, size).
template <class Body>
void ForEachPanel(int32 size, const Body& body, int32 width = kPanelWidth) {
  for (int32 first = 0, count = 0; first < size; first += count) {
    count = std::min(width, size - first);
    body(first, count);
  }
}

/// A block of a dense or a packed matrix, or the transpose of one.
template <class Real>
class Factor {
 public:
  Factor(const Span<Real>& dense, MatrixTransposeType trans = kNoTrans)
      : stored_(dense), block_(dense), trans_(trans) {}
  Factor(const PackedSpan<Real>& matrix, MatrixTransposeType trans = kNoTrans)
      : stored_(matrix.elements),
        block_(matrix.Square()),
        is_packed_(true),
        form_(matrix.form),
        trans_(trans) {}

  int32 NumRows() const { return trans_ == kTrans ? block_.cols : block_.rows; }
  int32 NumCols() const { return Transpose().NumRows(); }
  bool IsPacked() const { return is_packed_; }
  MatrixTransposeType Trans() const { return trans_; }
  /// The shape and the device, for checks.
  Layout Outline() const { return {block_, trans_}; }
  const Span<Real>& Stored() const { return stored_; }

  Factor Transpose() const {
    Factor flipped = *this;
    flipped.trans_ = Flipped(trans_);
    return flipped;
  }
  Factor Rows(int32 first, int32 count) const {
    Factor part = *this;
    (trans_ == kTrans ? part.corner_.col : part.corner_.row) += first;
    (trans_ == kTrans ? part.block_.cols : part.block_.rows) = count;
    return part;
  }
  Factor Cols(int32 first, int32 count) const { return Transpose().Rows(first, count).Transpose(); }

  /// The block of a dense matrix, before any transpose.
  Span<Real> DenseBlock() const {
    return {stored_.Row(corner_.row) + corner_.col, block_.rows, block_.cols, stored_.stride,
            stored_.device};
  }
  /// The same for either kind. Only a packed block needs memory of its own.
  template <class Traits>
  Storage<Real> Densified() const {
    Storage<Real> dense;
    if (!is_packed_) {
      dense.span = DenseBlock();
      return dense;
    }
    dense = {"a packed product", *stored_.device, block_.rows, block_.cols};
    MapOver<Traits>(dense.span, op::Copy{}, Out<Real>(dense.span),
                    Unpacked<Real>({stored_, 0, form_}, corner_));
    return dense;
  }

 private:
  Span<Real> stored_;
  Span<Real> block_;  // Only its shape and device count.
  Position corner_;
  bool is_packed_ = false;
  PackedForm form_{};
  MatrixTransposeType trans_;
};

/// Y = alpha * A * B + beta * Y, unchecked
template <class Traits, class Real>
void Multiply(Real alpha, const Factor<Real>& a, const Factor<Real>& b, Real beta,
              const Span<Real>& y) {
  const auto add_panel = [&](int32 first, int32 count) {
    const Storage<Real> left = a.Cols(first, count).template Densified<Traits>();
    const Storage<Real> right = b.Rows(first, count).template Densified<Traits>();
    const Product<Real> product{
        alpha, left.span, a.Trans(), right.span, b.Trans(), first == 0 ? beta : 1, y};
    product.CheckStrides();
    OnDevice(Traits{}, {y, "a packed product"}, [&](auto backend) { backend.Gemm(product); });
  };
  ForEachPanel(a.NumCols(), add_panel, a.IsPacked() || b.IsPacked() ? kPanelWidth : a.NumCols());
}

/// A * B, unchecked and not empty
template <class Traits, class Real>
Storage<Real> ProductOf(const Factor<Real>& a, const Factor<Real>& b) {
  Storage<Real> product("a packed product", *a.Stored().device, a.NumRows(), b.NumCols());
  Multiply<Traits, Real>(1, a, b, 0, product.span);
  return product;
}

/// Y = alpha * A * B + beta * Y
template <class Traits, class Real>
void AddProduct(const char* call, Real alpha, const Factor<Real>& a, const Factor<Real>& b,
                Real beta, const Span<Real>& y) {
  CheckChain(call, {a.Outline(), b.Outline()}, y);
  CheckSeparate(call, y, a.Stored());
  CheckSeparate(call, y, b.Stored());
  Multiply<Traits>(alpha, a, b, beta, y);
}

/// Rows of Y from `first_row` on = alpha * A * B + beta * those rows, unchecked
template <class Traits, class Real>
void AddToRows(Real alpha, const Factor<Real>& a, const Factor<Real>& b, Real beta,
               const PackedSpan<Real>& y, int32 first_row) {
  const Storage<Real> rows = ProductOf<Traits>(a, b.Cols(0, first_row + a.NumRows()));
  MapOver<Traits>(rows.span, op::AddScaled<Real>{alpha}, PackedRows<Real>(y, beta, first_row),
                  In<Real>(rows.span));
}

/// Y = alpha * M * M' + beta * Y
template <class Traits, class Real>
void AddSquare(const char* call, Real alpha, const Factor<Real>& m, Real beta,
               const PackedSpan<Real>& y) {
  CheckChain(call, {m.Outline(), m.Transpose().Outline()}, y.Square());
  CheckSeparate(call, y.elements, m.Stored());
  ForEachPanel(y.rows, [&](int32 first, int32 count) {
    AddToRows<Traits>(alpha, m.Rows(first, count), m.Transpose(), beta, y, first);
  });
}

/// Y = alpha * M * S * M' + beta * Y, where S may be Y
template <class Traits, class Real>
void AddSandwich(const char* call, Real alpha, const Factor<Real>& m, PackedSpan<Real> s, Real beta,
                 const PackedSpan<Real>& y) {
  CheckChain(call, {m.Outline(), s.Square(), m.Transpose().Outline()}, y.Square());
  CheckSeparate(call, y.elements, m.Stored());
  Storage<Real> old;
  if (s.elements.data == y.elements.data && y.rows > kPanelWidth) {  // Later panels read S again.
    old = {call, *y.elements.device, 1, y.elements.cols};
    CopyBytes(old.span, y.elements);
    s.elements = old.span;
  }
  ForEachPanel(y.rows, [&](int32 first, int32 count) {
    const Storage<Real> left = ProductOf<Traits, Real>(m.Rows(first, count), s);
    AddToRows<Traits, Real>(alpha, left.span, m.Transpose(), beta, y, first);
  });
}

}  // namespace kaldi::internal::packed
