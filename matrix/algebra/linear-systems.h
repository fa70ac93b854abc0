// Linear systems and least squares. Y is a matrix or a vector, with one column for each of B's.
#pragma once

#include "matrix/views.h"

namespace kaldi::internal {

// A and B are left as they are, and Y may be either. If a call throws, Y is left too.
template <class Traits, class Real>
struct LinearSystems {
  static void Solve(const Span<Real>& y, const Span<Real>& a, const Span<Real>& b);
  static int32 Fit(const Span<Real>& y, const Span<Real>& a, const Span<Real>& b);
};

template <class Traits, class Real, class Self>
class SolvingMembers {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;

 public:
  /// Y solves A * Y = B. Throws if A is singular.
  void SolveLinear(const AnyMatrix& a, const Self& b) {
    LinearSystems<Traits, Real>::Solve(SpanOf(static_cast<Self&>(*this)), SpanOf(a), SpanOf(b));
  }
  /// Y minimises |A * Y - B|, and is the smallest that does. Returns the rank of A.
  int32 SolveLeastSquares(const AnyMatrix& a, const Self& b) {
    return LinearSystems<Traits, Real>::Fit(SpanOf(static_cast<Self&>(*this)), SpanOf(a),
                                            SpanOf(b));
  }
};

}  // namespace kaldi::internal
