// Definitions for copies.h, compiled for the host and for the Cu classes.
#pragma once

#include "kernels/ops/elementwise.h"
#include "kernels/ops/packed.h"
#include "matrix/packed/copies.h"
#include "matrix/run.h"
#include "matrix/staging.h"

namespace kaldi::internal::packed {

template <class Traits, class Real, class OtherReal>
void UnpackBlock(const char* call, const Span<Real>& y, const PackedSpan<OtherReal>& x,
                 Position corner) {
  if (y.Empty()) return;
  const Storage<OtherReal> near = Beside(call, y, x.elements);
  MapOver<Traits>({y, call}, op::Copy{}, Out<Real>(y),
                  Unpacked<OtherReal>({near.span, x.rows, x.form}, corner));
}

template <class Traits, class Real, class OtherReal>
void Unpack(const char* call, const Span<Real>& y, const PackedSpan<OtherReal>& x) {
  CheckSameShape(call, y, x.Square());
  UnpackBlock<Traits>(call, y, x, {});
}

template <class Traits, class Real, class OtherReal>
void UnpackRow(const char* call, const Span<Real>& y, const PackedSpan<OtherReal>& x, int32 row) {
  Layout square = x.Square();
  square.device = nullptr;  // Any device will do.
  CheckOnePer(Axis::kCols, call, square, y);
  CheckRange(call, "rows", row, 1, x.rows);
  UnpackBlock<Traits>(call, y, x, {row, 0});
}

template <class Traits, class Real, class OtherReal>
void Pack(const char* call, const PackedSpan<Real>& y, const Span<OtherReal>& x, SpCopyType type) {
  CheckSameShape(call, y.Square(), x);
  if (x.Empty()) return;
  const Storage<OtherReal> near = Beside(call, y.elements, x);
  MapOver<Traits>({y.Square(), call}, op::TakeTriangle<OtherReal>{In<OtherReal>(near.span), type},
                  PackedRows<Real>(y, 0), SingleCoordinates{});
}

}  // namespace kaldi::internal::packed
