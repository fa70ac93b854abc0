// The free functions of matrices and vectors, for the host and the Cu classes alike.
#pragma once

#include <vector>

#include "base/kaldi-error.h"
#include "matrix/matrix-members.h"
#include "matrix/vector-members.h"

namespace kaldi {
namespace internal {

/// The compiled parts of the functions below.
template <class Family, class Real>
struct Functions {
  using AnyMatrix = typename Family::template MatrixBase<Real>;
  using Views = std::vector<typename Family::template SubMatrix<Real>*>;
  struct Factor {
    const AnyMatrix* matrix;
    MatrixTransposeType trans;
    operator Layout() const { return {SpanOf(*matrix), trans}; }
  };

  template <class Other>
  static Real Dot(const Span<Real>& a, const Span<Other>& b);
  static Real Form(const Span<Real>& left, const Span<Real>& matrix, const Span<Real>& right);
  /// Of the product of two or more factors.
  static Real Trace(const char* call, std::vector<Factor> factors);
  static void MultiplyEach(Real alpha, const Views& c, const Views& a, MatrixTransposeType trans_a,
                           const Views& b, MatrixTransposeType trans_b, Real beta);
};

}  // namespace internal

/// The dot product, accumulated in double.
template <class Real, class OtherReal, class Family>
Real VecVec(const internal::VectorMembers<Family, Real>& a,
            const internal::VectorMembers<Family, OtherReal>& b) {
  return internal::Functions<Family, Real>::Dot(SpanOf(a), SpanOf(b));
}

/// a' X b
template <class Real, class Family>
Real VecMatVec(const internal::VectorMembers<Family, Real>& a,
               const internal::MatrixMembers<Family, Real>& x,
               const internal::VectorMembers<Family, Real>& b) {
  return internal::Functions<Family, Real>::Form(SpanOf(a), SpanOf(x), SpanOf(b));
}

template <class Real, class Family>
double TraceMat(const internal::MatrixMembers<Family, Real>& x) {
  return x.Trace();
}

/// The trace of A B. With kTrans that of A B', which is the sum of A .* B.
template <class Real, class Family>
Real TraceMatMat(const internal::MatrixMembers<Family, Real>& a,
                 const typename Family::template MatrixBase<Real>& b,
                 MatrixTransposeType trans = kNoTrans) {
  return internal::Functions<Family, Real>::Trace("TraceMatMat",
                                                  {{&AsMatrixBase(&a), kNoTrans}, {&b, trans}});
}

template <class Real, class Family>
Real TraceMatMatMat(const internal::MatrixMembers<Family, Real>& a, MatrixTransposeType trans_a,
                    const typename Family::template MatrixBase<Real>& b,
                    MatrixTransposeType trans_b,
                    const typename Family::template MatrixBase<Real>& c,
                    MatrixTransposeType trans_c) {
  return internal::Functions<Family, Real>::Trace(
      "TraceMatMatMat", {{&AsMatrixBase(&a), trans_a}, {&b, trans_b}, {&c, trans_c}});
}

template <class Real, class Family>
Real TraceMatMatMatMat(const internal::MatrixMembers<Family, Real>& a, MatrixTransposeType trans_a,
                       const typename Family::template MatrixBase<Real>& b,
                       MatrixTransposeType trans_b,
                       const typename Family::template MatrixBase<Real>& c,
                       MatrixTransposeType trans_c,
                       const typename Family::template MatrixBase<Real>& d,
                       MatrixTransposeType trans_d) {
  return internal::Functions<Family, Real>::Trace(
      "TraceMatMatMatMat",
      {{&AsMatrixBase(&a), trans_a}, {&b, trans_b}, {&c, trans_c}, {&d, trans_d}});
}

template <class Real, class Family>
bool SameDim(const internal::MatrixMembers<Family, Real>& a,
             const internal::MatrixMembers<Family, Real>& b) {
  return a.NumRows() == b.NumRows() && a.NumCols() == b.NumCols();
}

template <class Real, class Family>
bool SameDimAndStride(const internal::MatrixMembers<Family, Real>& a,
                      const internal::MatrixMembers<Family, Real>& b) {
  return SameDim(a, b) && a.Stride() == b.Stride();
}

/// Whether |A - B| <= tolerance * |A|, for two matrices or two vectors.
template <class Real, class Family, class Self>
bool ApproxEqual(const internal::DenseMembers<Family, Real, Self>& a,
                 const internal::DenseMembers<Family, Real, Self>& b, double tolerance = 0.01) {
  return a.ApproxEqual(static_cast<const Self&>(b), tolerance);
}

/// Throws unless they are ApproxEqual.
template <class Real, class Family, class Self>
void AssertEqual(const internal::DenseMembers<Family, Real, Self>& a,
                 const internal::DenseMembers<Family, Real, Self>& b, double tolerance = 0.01) {
  if (ApproxEqual(a, b, tolerance)) return;
  CUMATRIX_THROW << "AssertEqual: " << internal::Layout(SpanOf(a)) << " of norm "
                 << a.FrobeniusNorm() << " and one of norm " << b.FrobeniusNorm()
                 << " differ by more than " << tolerance << " of the first";
}

}  // namespace kaldi
