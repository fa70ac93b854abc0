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
  /// # Linear systems and least squares
  ///
  /// Y and B are both vectors, or both matrices with a column for each system. A and B are left as
  /// they are. NaN or infinity in either is an error, as is a solution that overflows, and Y is
  /// then unchanged.
  ///
  /// Both calls wait for the GPU, and their last bits depend on the device. In a [repeatable
  /// scope](docs/repeatable.md) they do not, and the factorisations run on the host.

  /// Sets Y to the solution of `A * Y = B`, for a square A. It throws if A is singular.
  ///
  /// It scales the equations to one size, and then uses Gaussian elimination with partial pivoting.
  /// Floats are solved as floats, and again in double if a pivot is less than 1/256 of its column.
  /// In double, a pivot below `4 * n * epsilon` of its column means that A is singular.
  void SolveLinear(const AnyMatrix& a, const Self& b) {
    LinearSystems<Traits, Real>::Solve(SpanOf(static_cast<Self&>(*this)), SpanOf(a), SpanOf(b));
  }
  /// Sets Y to the minimiser of `|A * Y - B|` that has the least norm, for any A. It returns the
  /// rank of A.
  ///
  /// It solves the normal equations in double, and refines the solution once. If that correction is
  /// not small, it starts again with a QR factorisation, which can take many times as long. A
  /// column counts as dependent if the others span it to within the rounding of the data, whatever
  /// its units. In that case the last step runs on the host, with the triangular factor of A, or
  /// with all of A if it has more columns than rows.
  int32 SolveLeastSquares(const AnyMatrix& a, const Self& b) {
    return LinearSystems<Traits, Real>::Fit(SpanOf(static_cast<Self&>(*this)), SpanOf(a),
                                            SpanOf(b));
  }
};

}  // namespace kaldi::internal
