// Definitions for statistics.h, compiled for the host and for the Cu classes.
#pragma once

#include "base/kaldi-error.h"
#include "kernels/ops/statistics.h"
#include "matrix/dense-members.h"
#include "matrix/dense/statistics.h"
#include "matrix/run.h"
#include "matrix/sequences.h"
#include "matrix/staging.h"

namespace kaldi::internal {
namespace statistics {

/// What a statistic of `count` values divides by.
inline op::Divisor DivisorOf(const char* call, int64 count, int32 ddof = 0) {
  if (ddof < 0) CUMATRIX_THROW << call << ": ddof must not be negative, but is " << ddof;
  if (count == 0) CUMATRIX_THROW << call << ": there are no values";
  if (count <= ddof) {
    CUMATRIX_THROW << call << ": a ddof of " << ddof << " needs more values than the " << count
                   << " that there are";
  }
  return {static_cast<double>(count - ddof)};
}

template <class Traits, class Real>
Real MeanOf(const Span<Real>& x) {
  const op::Divisor by_count = DivisorOf("Mean", x.Size());
  return static_cast<Real>(by_count(TotalOver<Traits>({x, "Mean"}, op::Sum{}, In<Real>(x))));
}

// The centre of a spread comes from the middle, since a series often starts far from the rest.
template <class Traits, class Real>
Real VarianceOf(const Span<Real>& x, int32 ddof) {
  const op::Divisor by_freedom = DivisorOf("Variance", x.Size(), ddof);
  const op::Spread::Total total = TotalOver<Traits>(
      {x, "Variance"}, op::Spread{}, In<Real>(x), PerRow<Real>(x.Row(x.rows / 2) + x.cols / 2, 0));
  return static_cast<Real>(total.Variance(DivisorOf("Variance", x.Size()), by_freedom));
}

/// Calls work(backend) to fill y from x, which may be y itself.
template <class Traits, class Real, class Work>
void FillFrom(const char* call, const Span<Real>& y, const Span<Real>& x, const Work& work) {
  CheckElementwise(call, WithOwnRows(y), x);
  if (!y.Empty()) OnDevice(Traits{}, {y, call}, work);
}

template <class Traits, class Real>
void SumAlong(const char* call, const Span<Real>& y, const Span<Real>& x) {
  FillFrom<Traits>(call, y, x, [&](auto backend) { SumAlongRows(backend, y, x); });
}

template <class Traits, class Real>
void Sort(const char* call, const Span<Real>& y, const Span<Real>& x, bool descending) {
  FillFrom<Traits>(call, y, x,
                   [&](auto backend) { SortRows(backend, op::ByValue<Real>{descending}, y, x); });
}

template <class Traits, class Real, class List>
void ArgSort(const char* call, const Span<Real>& x, List* columns, bool descending) {
  CheckLength(call, x.Size());
  const Span<int32> y = Folded(Traits::Resized(columns, x.rows * x.cols), x.rows, x.cols);
  if (x.Empty()) return;
  CheckSameDevice(call, x, y);
  OnDevice(Traits{}, {x, call},
           [&](auto backend) { SortRows(backend, op::ByColumn<Real>{descending}, y, x); });
}

/// Of the rows of x, or with kTrans of its columns. y is then transposed too.
template <class Traits, class Real>
void Quantiles(const char* call, const Span<Real>& y, const Span<Real>& x,
               MatrixTransposeType trans, const std::vector<double>& probabilities) {
  for (const double p : probabilities) {
    if (!(p >= 0 && p <= 1)) CUMATRIX_THROW << call << ": " << p << " is not a probability";
  }
  const Extent data = Layout(x, trans).Shape(), results = Layout(y, trans).Shape();
  const auto count = static_cast<int64>(probabilities.size());
  if (y.Empty() && data.rows * count == 0) return;
  DivisorOf(call, data.cols);
  if (results.rows != data.rows || results.cols != count) {
    CUMATRIX_THROW << call << ": " << Layout(y) << " cannot take " << count << " quantiles of "
                   << (x.is_vector       ? ""
                       : trans == kTrans ? "each column of "
                                         : "each row of ")
                   << Layout(x);
  }
  CheckSameDevice(call, y, x);
  const Storage<double> wanted =
      CopyOnDevice(call, *x.device, HostSpan(probabilities.data(), static_cast<int32>(count)));
  Storage<Real> sorted(call, *x.device, static_cast<int32>(data.rows),
                       static_cast<int32>(data.cols));
  sorted.span.is_vector = x.is_vector;
  if (trans == kTrans) CopyEither<Traits>(call, sorted.span, x, kTrans);
  Sort<Traits>(call, sorted.span, trans == kTrans ? sorted.span : x, false);
  const op::Quantile<Real> quantile{In<Real>(sorted.span), sorted.span.cols - 1, wanted.span.data,
                                    trans == kTrans};
  MapOver<Traits>({y, call}, quantile, Out<Real>(y), SingleCoordinates{});
}

}  // namespace statistics

template <class Traits, class Real>
Real MatrixStatistics<Traits, Real>::Mean() const {
  return statistics::MeanOf<Traits>(SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
Real MatrixStatistics<Traits, Real>::Variance(int32 ddof) const {
  return statistics::VarianceOf<Traits>(SpanOf(AsMatrixBase(this)), ddof);
}

template <class Traits, class Real>
void MatrixStatistics<Traits, Real>::CumSumPerRow(const AnyMatrix& x) {
  statistics::SumAlong<Traits>("CumSumPerRow", SpanOf(AsMatrixBase(this)), SpanOf(x));
}

template <class Traits, class Real>
void MatrixStatistics<Traits, Real>::CumSumPerCol(const AnyMatrix& x) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  if (y.rows == 1 && AreSameDevice(y.device, SpanOf(x).device))
    return CopyEither<Traits>("CumSumPerCol", y, SpanOf(x));
  statistics::FillFrom<Traits>("CumSumPerCol", y, SpanOf(x),
                               [&](auto backend) { SumDownColumns(backend, y, SpanOf(x)); });
}

template <class Traits, class Real>
void MatrixStatistics<Traits, Real>::SortPerRow(const AnyMatrix& x, bool descending) {
  statistics::Sort<Traits>("SortPerRow", SpanOf(AsMatrixBase(this)), SpanOf(x), descending);
}

template <class Traits, class Real>
void MatrixStatistics<Traits, Real>::ArgSortPerRow(
    typename Traits::template OwnedList<int32>* columns, bool descending) const {
  statistics::ArgSort<Traits>("ArgSortPerRow", SpanOf(AsMatrixBase(this)), columns, descending);
}

template <class Traits, class Real>
void MatrixStatistics<Traits, Real>::QuantilesPerRow(const AnyMatrix& x,
                                                     const std::vector<double>& probabilities) {
  statistics::Quantiles<Traits>("QuantilesPerRow", SpanOf(AsMatrixBase(this)), SpanOf(x), kNoTrans,
                                probabilities);
}

template <class Traits, class Real>
void MatrixStatistics<Traits, Real>::QuantilesPerCol(const AnyMatrix& x,
                                                     const std::vector<double>& probabilities) {
  statistics::Quantiles<Traits>("QuantilesPerCol", SpanOf(AsMatrixBase(this)), SpanOf(x), kTrans,
                                probabilities);
}

template <class Traits, class Real>
Real VectorStatistics<Traits, Real>::Mean() const {
  return statistics::MeanOf<Traits>(SpanOf(AsVectorBase(this)));
}

template <class Traits, class Real>
Real VectorStatistics<Traits, Real>::Variance(int32 ddof) const {
  return statistics::VarianceOf<Traits>(SpanOf(AsVectorBase(this)), ddof);
}

template <class Traits, class Real>
Real VectorStatistics<Traits, Real>::Quantile(double probability) const {
  const Span<Real>& x = SpanOf(AsVectorBase(this));
  statistics::DivisorOf("Quantile", x.cols);
  const Storage<Real> found("Quantile", *x.device, 1, 1);
  statistics::Quantiles<Traits>("Quantile", found.span, x, kNoTrans, {probability});
  return Traits::ElementAt(found.span.data, x.device);
}

template <class Traits, class Real>
void VectorStatistics<Traits, Real>::MeanPerRow(const AnyMatrix& x) {
  const Span<Real>&y = SpanOf(AsVectorBase(this)), &values = SpanOf(x);
  CheckOnePer(Axis::kRows, "MeanPerRow", values, y);
  TotalOfEachRow<Traits>(values, op::Sum{}, op::StoreMean<Real>{y.data, {1.0 * values.cols}},
                         In<Real>(values));
}

template <class Traits, class Real>
void VectorStatistics<Traits, Real>::MeanPerCol(const AnyMatrix& x) {
  const Span<Real>&y = SpanOf(AsVectorBase(this)), &values = SpanOf(x);
  CheckOnePer(Axis::kCols, "MeanPerCol", values, y);
  TotalOfEachColumn<Traits>(values, op::Sum{}, op::StoreMean<Real>{y.data, {1.0 * values.rows}},
                            In<Real>(values));
}

template <class Traits, class Real>
void VectorStatistics<Traits, Real>::VariancePerRow(const AnyMatrix& x, int32 ddof) {
  const Span<Real>&y = SpanOf(AsVectorBase(this)), &values = SpanOf(x);
  CheckOnePer(Axis::kRows, "VariancePerRow", values, y);
  if (y.Empty()) return;
  const op::StoreVariance<Real> sink{
      y.data, {1.0 * values.cols}, statistics::DivisorOf("VariancePerRow", values.cols, ddof)};
  TotalOfEachRow<Traits>(values, op::Spread{}, sink, In<Real>(values),
                         PerRow<Real>(values.data + values.cols / 2, values.stride));
}

template <class Traits, class Real>
void VectorStatistics<Traits, Real>::VariancePerCol(const AnyMatrix& x, int32 ddof) {
  const Span<Real>&y = SpanOf(AsVectorBase(this)), &values = SpanOf(x);
  CheckOnePer(Axis::kCols, "VariancePerCol", values, y);
  if (y.Empty()) return;
  const op::StoreVariance<Real> sink{
      y.data, {1.0 * values.rows}, statistics::DivisorOf("VariancePerCol", values.rows, ddof)};
  TotalOfEachColumn<Traits>(values, op::Spread{}, sink, In<Real>(values),
                            In<Real>(values.Row(values.rows / 2), 0));
}

template <class Traits, class Real>
void VectorStatistics<Traits, Real>::CumSum(const AnyVector& x) {
  statistics::SumAlong<Traits>("CumSum", SpanOf(AsVectorBase(this)), SpanOf(x));
}

template <class Traits, class Real>
void VectorStatistics<Traits, Real>::Sort(const AnyVector& x, bool descending) {
  statistics::Sort<Traits>("Sort", SpanOf(AsVectorBase(this)), SpanOf(x), descending);
}

template <class Traits, class Real>
void VectorStatistics<Traits, Real>::ArgSort(typename Traits::template OwnedList<int32>* indexes,
                                             bool descending) const {
  statistics::ArgSort<Traits>("ArgSort", SpanOf(AsVectorBase(this)), indexes, descending);
}

template <class Traits, class Real>
void VectorStatistics<Traits, Real>::Quantiles(const AnyVector& x,
                                               const std::vector<double>& probabilities) {
  statistics::Quantiles<Traits>("Quantiles", SpanOf(AsVectorBase(this)), SpanOf(x), kNoTrans,
                                probabilities);
}

}  // namespace kaldi::internal
