// Definitions for indexing.h, compiled for the host and for the Cu classes.
#pragma once

#include "kernels/ops/rules.h"
#include "matrix/dense-members-inl.h"
#include "matrix/dense/indexing.h"
#include "matrix/dense/scatter.h"

namespace kaldi::internal {

/// A list that must have one per row or column of `matrix`.
template <class Traits, class List>
auto ListFor(Axis axis, const char* call, const Layout& matrix, const List& list) {
  const auto count = static_cast<int32>(axis == Axis::kRows ? matrix.rows : matrix.cols);
  const auto span = Traits::SpanOfList(list, count);
  if (span.data == nullptr && span.cols > 0)
    CUMATRIX_THROW << call << ": the list is a null pointer";
  CheckOnePer(axis, call, matrix, span);
  return span;
}

/// Whole rows or columns can move between the two.
inline void CheckLines(Axis axis, const char* call, const Layout& y, const Layout& x) {
  if (y.rows > 0 && (axis == Axis::kRows ? y.cols != x.cols : y.rows != x.rows)) {
    ThrowMisfit(
        call, y, x,
        axis == Axis::kRows ? "their rows differ in length" : "their columns differ in length");
  }
  CheckSeparate(call, y, x);
}

/// A list that has an entry for each row or column of `y`, which names whole ones of `x`.
template <class Traits, class List, class Real>
auto LinesFor(IndexRule::Kind kind, const char* call, const Layout& y, const Span<Real>& x,
              const List& list) {
  const bool are_rows = kind == IndexRule::kRow || kind == IndexRule::kRowRange;
  const Axis axis = are_rows ? Axis::kRows : Axis::kCols;
  const auto span = ListFor<Traits>(axis, call, y, list);
  CheckLines(axis, call, y, x);
  return GuardedList(call, kind, x.Shape(), span);
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::CopyRows(const AnyMatrix& x, List<int32> indexes) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto list = LinesFor<Traits>(IndexRule::kRow, "CopyRows", y, SpanOf(x), indexes);
  MapOver<Traits>(y, op::Copy{}, Out<Real>(y), GatheredRows<Real>(SpanOf(x), list));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::AddRows(Real alpha, const AnyMatrix& x, List<int32> indexes) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto list = LinesFor<Traits>(IndexRule::kRow, "AddRows", y, SpanOf(x), indexes);
  MapOver<Traits>(y, op::AddScaled<Real>{alpha}, InOut<Real>(y),
                  GatheredRows<Real>(SpanOf(x), list));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::MulRows(const AnyMatrix& x, List<int32> indexes) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto list = LinesFor<Traits>(IndexRule::kRow, "MulRows", y, SpanOf(x), indexes);
  MapOver<Traits>(y, op::Multiply<Real>{}, InOut<Real>(y), GatheredRows<Real>(SpanOf(x), list, 1));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::AddToRows(Real alpha, List<int32> indexes, AnyMatrix* x) const {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto list = LinesFor<Traits>(IndexRule::kRow, "AddToRows", y, SpanOf(*x), indexes);
  AddScattered<Traits>("AddToRows", alpha, rule::IndexedRow<Real>{Bounded(SpanOf(*x)), list}, y);
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::AddToElements(Real alpha, List<int32> indexes) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const GuardedList list("AddToElements", IndexRule::kColumn, y.Shape(),
                         ListFor<Traits>(Axis::kRows, "AddToElements", y, indexes));
  const Job job{y.device, {y.rows, 1}};
  const rule::OnePerLine<Real> element{Bounded(y), list, false};
  CuRepeatable::IsOn() ? MapOver<Traits>(job, op::Add<Real>{alpha}, UpdatedAt(element))
                       : MapOver<Traits>(job, op::Set<Real>{alpha}, AddedAt(element));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::CopyRows(List<const Real*> rows) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto* list = ListFor<Traits>(Axis::kRows, "CopyRows", y, rows).data;
  MapOver<Traits>(y, op::Copy{}, Out<Real>(y), Fetched(rule::PointedRow<const Real>{list}));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::AddRows(Real alpha, List<const Real*> rows) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto* list = ListFor<Traits>(Axis::kRows, "AddRows", y, rows).data;
  MapOver<Traits>(y, op::AddScaled<Real>{alpha}, InOut<Real>(y),
                  Fetched(rule::PointedRow<const Real>{list}));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::CopyToRows(List<Real*> rows) const {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto* list = ListFor<Traits>(Axis::kRows, "CopyToRows", y, rows).data;
  if (CuRepeatable::IsOn())
    return ScatterInOrder<Traits>("CopyToRows", op::Copy{}, rule::PointedRow<Real>{list}, y);
  MapOver<Traits>(y, op::Copy{}, StoredAt(rule::PointedRow<Real>{list}), In<Real>(y));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::AddToRows(Real alpha, List<Real*> rows) const {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto* list = ListFor<Traits>(Axis::kRows, "AddToRows", y, rows).data;
  AddScattered<Traits>("AddToRows", alpha, rule::PointedRow<Real>{list}, y);
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::CopyCols(const AnyMatrix& x, List<int32> indexes) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto list = LinesFor<Traits>(IndexRule::kColumn, "CopyCols", y, SpanOf(x), indexes);
  MapOver<Traits>(y, op::Copy{}, Out<Real>(y),
                  Fetched(rule::IndexedColumn<Real>{Bounded(SpanOf(x)), list}));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::AddCols(const AnyMatrix& x, List<int32> indexes) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto list = LinesFor<Traits>(IndexRule::kColumn, "AddCols", y, SpanOf(x), indexes);
  MapOver<Traits>(y, op::AddScaled<Real>{1}, InOut<Real>(y),
                  Fetched(rule::IndexedColumn<Real>{Bounded(SpanOf(x)), list}));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::SumColumnRanges(const AnyMatrix& x, List<Int32Pair> ranges) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto list =
      LinesFor<Traits>(IndexRule::kColumnRange, "SumColumnRanges", y, SpanOf(x), ranges);
  MapOver<Traits>(y, op::Copy{}, Out<Real>(y),
                  Fetched(rule::SumOfRange<Real>{Bounded(SpanOf(x)), list, false}));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::AddRowRanges(const AnyMatrix& x, List<Int32Pair> ranges) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const auto list = LinesFor<Traits>(IndexRule::kRowRange, "AddRowRanges", y, SpanOf(x), ranges);
  MapOver<Traits>(y, op::AddScaled<Real>{1}, InOut<Real>(y),
                  Fetched(rule::SumOfRange<Real>{Bounded(SpanOf(x)), list, true}));
}

template <class Traits, class Real>
void MatrixIndexing<Traits, Real>::CopyRangeFromMatClamped(const AnyMatrix& x, int32 start,
                                                           int32 end, int32 low, int32 high) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CheckLines(Axis::kRows, "CopyRangeFromMatClamped", y, SpanOf(x));
  const int64 rows = int64{end} - start;
  CheckRange("CopyRangeFromMatClamped", "rows", 0, rows, y.rows);
  if (rows == 0) return;
  if (low > high || Clamped(start, low, high) < 0 || Clamped(end - 1, low, high) >= x.NumRows()) {
    CUMATRIX_THROW << "CopyRangeFromMatClamped: rows " << start << " to " << end - 1
                   << ", held within " << low << " to " << high << ", are not all in "
                   << Layout(SpanOf(x));
  }
  MapOver<Traits>({y.device, {rows, y.cols}}, op::Copy{}, Out<Real>(y),
                  Fetched(rule::ClampedRow<Real>{In<Real>(SpanOf(x)), start, low, high}));
}

}  // namespace kaldi::internal
