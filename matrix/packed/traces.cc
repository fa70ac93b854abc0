// The functions of sp-matrix.h that reduce a product to a number.
#include "matrix/packed/products.h"
#include "matrix/sp-matrix.h"

namespace kaldi {
namespace {

using internal::HostTraits;
using internal::packed::Factor;
using internal::packed::ProductOf;
using internal::packed::Symmetric;

// trace(S * X), where rows_of_x(first, count) computes those rows of X.
template <class Real, class RowsOfX>
Real TraceWithRows(const SpMatrix<Real>& s, const RowsOfX& rows_of_x) {
  double trace = 0;
  internal::packed::ForEachPanel(s.NumRows(), [&](int32 first, int32 count) {
    const internal::Storage<Real> x = rows_of_x(first, count);
    trace += internal::TotalOver<HostTraits>(x.span, internal::op::Dot{},
                                             internal::Unpacked<Real>(Symmetric(s), {first, 0}),
                                             internal::In<Real>(x.span));
  });
  return static_cast<Real>(trace);
}

// The shape that a product must have to have a trace.
template <class Real>
internal::Span<Real> SquareFrom(const Factor<Real>& first) {
  return {nullptr, first.NumRows(), first.NumRows(), first.NumRows()};
}

}  // namespace

template <class Real>
Real VecSpVec(const VectorBase<Real>& v, const SpMatrix<Real>& s, const VectorBase<Real>& w) {
  for (const VectorBase<Real>* vector : {&v, &w}) {
    internal::CheckOnePer(internal::Axis::kRows, "VecSpVec", Symmetric(s).Square(),
                          SpanOf(*vector));
  }
  Vector<Real> product(s.NumRows(), kUndefined);
  product.AddSpVec(1, s, w, 0);
  return VecVec(v, product);
}

template <class Real>
Real TraceSpMat(const SpMatrix<Real>& a, const MatrixBase<Real>& b) {
  internal::packed::CheckAlike("TraceSpMat", Symmetric(a), SpanOf(b));
  return TraceWithRows(a, [&](int32 first, int32 count) {
    return Factor<Real>(SpanOf(b)).Rows(first, count).template Densified<HostTraits>();
  });
}

template <class Real>
Real TraceMatSpMat(const MatrixBase<Real>& a, MatrixTransposeType trans_a, const SpMatrix<Real>& b,
                   const MatrixBase<Real>& c, MatrixTransposeType trans_c) {
  const Factor<Real> left(SpanOf(a), trans_a), right(SpanOf(c), trans_c);
  internal::CheckChain("TraceMatSpMat", {left.Outline(), Symmetric(b).Square(), right.Outline()},
                       SquareFrom(left));
  return TraceWithRows(b, [&](int32 first, int32 count) {
    return ProductOf<HostTraits>(right.Rows(first, count), left);
  });
}

template <class Real>
Real TraceMatSpMatSp(const MatrixBase<Real>& a, MatrixTransposeType trans_a,
                     const SpMatrix<Real>& b, const MatrixBase<Real>& c,
                     MatrixTransposeType trans_c, const SpMatrix<Real>& d) {
  const Factor<Real> left(SpanOf(a), trans_a), right(SpanOf(c), trans_c), last = Symmetric(d);
  internal::CheckChain("TraceMatSpMatSp",
                       {left.Outline(), Symmetric(b).Square(), right.Outline(), last.Outline()},
                       SquareFrom(left));
  return TraceWithRows(b, [&](int32 first, int32 count) {
    const internal::Storage<Real> rows = ProductOf<HostTraits>(right.Rows(first, count), last);
    return ProductOf<HostTraits, Real>(rows.span, left);
  });
}

#define CUMATRIX_COMPILE(Real)                                                                     \
  template Real VecSpVec(const VectorBase<Real>&, const SpMatrix<Real>&, const VectorBase<Real>&); \
  template Real TraceSpMat(const SpMatrix<Real>&, const MatrixBase<Real>&);                        \
  template Real TraceMatSpMat(const MatrixBase<Real>&, MatrixTransposeType, const SpMatrix<Real>&, \
                              const MatrixBase<Real>&, MatrixTransposeType);                       \
  template Real TraceMatSpMatSp(const MatrixBase<Real>&, MatrixTransposeType,                      \
                                const SpMatrix<Real>&, const MatrixBase<Real>&,                    \
                                MatrixTransposeType, const SpMatrix<Real>&);

CUMATRIX_COMPILE(float)
CUMATRIX_COMPILE(double)

}  // namespace kaldi
