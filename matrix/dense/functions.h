// The free functions of matrices and vectors, for the host and the Cu classes alike.
#pragma once

#include <vector>

#include "base/kaldi-error.h"
#include "matrix/matrix-members.h"
#include "matrix/vector-members.h"

namespace kaldi {
namespace internal {

/// The compiled parts of the functions below.
template <class Traits, class Real>
struct Functions {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  using Views = std::vector<typename Traits::template SubMatrix<Real>*>;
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

/// # Dot products, traces and comparisons
///
/// These free functions wait for the GPU, except SameDim and SameDimAndStride.

/// The dot product, accumulated in double. The vectors may differ in precision.
template <class Real, class OtherReal, class Traits>
Real VecVec(const internal::VectorMembers<Traits, Real>& a,
            const internal::VectorMembers<Traits, OtherReal>& b) {
  return internal::Functions<Traits, Real>::Dot(SpanOf(a), SpanOf(b));
}

/// Returns `a' * X * b`.
template <class Real, class Traits>
Real VecMatVec(const internal::VectorMembers<Traits, Real>& a,
               const internal::MatrixMembers<Traits, Real>& x,
               const internal::VectorMembers<Traits, Real>& b) {
  return internal::Functions<Traits, Real>::Form(SpanOf(a), SpanOf(x), SpanOf(b));
}

/// The trace of a square matrix.
template <class Real, class Traits>
double TraceMat(const internal::MatrixMembers<Traits, Real>& x) {
  return x.Trace();
}

/// The trace of `A * B`. With `kTrans` it is that of `A * B'`, which is the sum of `A .* B`.
template <class Real, class Traits>
Real TraceMatMat(const internal::MatrixMembers<Traits, Real>& a,
                 const typename Traits::template MatrixBase<Real>& b,
                 MatrixTransposeType trans = kNoTrans) {
  return internal::Functions<Traits, Real>::Trace("TraceMatMat",
                                                  {{&AsMatrixBase(&a), kNoTrans}, {&b, trans}});
}

/// The trace of `A * B * C`.
template <class Real, class Traits>
Real TraceMatMatMat(const internal::MatrixMembers<Traits, Real>& a, MatrixTransposeType trans_a,
                    const typename Traits::template MatrixBase<Real>& b,
                    MatrixTransposeType trans_b,
                    const typename Traits::template MatrixBase<Real>& c,
                    MatrixTransposeType trans_c) {
  return internal::Functions<Traits, Real>::Trace(
      "TraceMatMatMat", {{&AsMatrixBase(&a), trans_a}, {&b, trans_b}, {&c, trans_c}});
}

/// The trace of `A * B * C * D`.
template <class Real, class Traits>
Real TraceMatMatMatMat(const internal::MatrixMembers<Traits, Real>& a, MatrixTransposeType trans_a,
                       const typename Traits::template MatrixBase<Real>& b,
                       MatrixTransposeType trans_b,
                       const typename Traits::template MatrixBase<Real>& c,
                       MatrixTransposeType trans_c,
                       const typename Traits::template MatrixBase<Real>& d,
                       MatrixTransposeType trans_d) {
  return internal::Functions<Traits, Real>::Trace(
      "TraceMatMatMatMat",
      {{&AsMatrixBase(&a), trans_a}, {&b, trans_b}, {&c, trans_c}, {&d, trans_d}});
}

/// Whether the matrices have the same shape.
template <class Real, class Traits>
bool SameDim(const internal::MatrixMembers<Traits, Real>& a,
             const internal::MatrixMembers<Traits, Real>& b) {
  return a.NumRows() == b.NumRows() && a.NumCols() == b.NumCols();
}

/// Whether the matrices have the same shape and the same stride.
template <class Real, class Traits>
bool SameDimAndStride(const internal::MatrixMembers<Traits, Real>& a,
                      const internal::MatrixMembers<Traits, Real>& b) {
  return SameDim(a, b) && a.Stride() == b.Stride();
}

/// Whether `|A - B| <= tolerance * |A|` in the Frobenius norm, for two matrices or two vectors.
template <class Real, class Traits, class Self>
bool ApproxEqual(const internal::DenseMembers<Traits, Real, Self>& a,
                 const internal::DenseMembers<Traits, Real, Self>& b, double tolerance = 0.01) {
  return a.ApproxEqual(static_cast<const Self&>(b), tolerance);
}

/// Throws unless `ApproxEqual(a, b, tolerance)`.
template <class Real, class Traits, class Self>
void AssertEqual(const internal::DenseMembers<Traits, Real, Self>& a,
                 const internal::DenseMembers<Traits, Real, Self>& b, double tolerance = 0.01) {
  if (ApproxEqual(a, b, tolerance)) return;
  CUMATRIX_THROW << "AssertEqual: " << internal::Layout(SpanOf(a)) << " of norm "
                 << a.FrobeniusNorm() << " and one of norm " << b.FrobeniusNorm()
                 << " differ by more than " << tolerance << " of the first";
}

}  // namespace kaldi
