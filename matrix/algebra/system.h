// The operands of a linear system, and what every way to solve it needs of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "base/kaldi-error.h"
#include "kernels/ops/conditioning.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/terms.h"
#include "matrix/algebra/solver.h"
#include "matrix/dense-members.h"
#include "matrix/run.h"
#include "matrix/staging.h"

namespace kaldi::internal::algebra {

/// A * Y = B, with a vector as one column.
template <class Traits, class Real>
struct System {
  System(const char* name, const Span<Real>& solution, const Span<Real>& matrix,
         const Span<Real>& sides)
      : call(name),
        y(solution.is_vector ? AsColumn(solution) : WithOwnRows(solution)),
        a(matrix),
        b(sides.is_vector ? AsColumn(sides) : sides) {
    if (a.rows != b.rows)
      ThrowMisfit(call, a, sides, "each row of A needs a row or an element of B");
    if (y.rows != a.cols || y.cols != b.cols) {
      CUMATRIX_THROW << call << ": " << Layout(solution) << " cannot take the solution for "
                     << Layout(a) << " and " << Layout(sides);
    }
    CheckSameDevice(call, a, sides);
    CheckSameDevice(call, a, solution);
    if (!a.Empty()) CheckNotCapturing(*a.device, call);
  }

  template <class Step>
  auto Run(const Step& step) const {
    return WithSolver<Traits>({a, call}, step);
  }

  template <class Work>
  Storage<Work> Room(int32 rows, int32 cols) const {
    return {call, *a.device, rows, cols};
  }

  /// The transpose of [A B].
  template <class Work>
  Storage<Work> ByColumn() const {
    CheckLength(call, int64{a.cols} + b.cols);
    Storage<Work> columns = Room<Work>(a.cols + b.cols, a.rows);
    CopyEither<Traits>(call, BlockOf(columns.span, 0, a.cols, 0, a.rows), a, kTrans);
    CopyEither<Traits>(call, BlockOf(columns.span, a.cols, b.cols, 0, a.rows), b, kTrans);
    return columns;
  }

  /// X itself if a product can take it, and else a copy.
  Storage<double> InDouble(const Span<Real>& x) const {
    Storage<double> result;
    if constexpr (std::is_same_v<Real, double>) {
      if (x.stride >= x.cols) result.span = x;
    }
    if (result.span.Empty()) {
      result = Room<double>(x.rows, x.cols);
      CopyEither<Traits>(call, result.span, x);
    }
    return result;
  }

  template <class T>
  double Largest(const Span<T>& x) const {
    return TotalOver<Traits>({x, call}, op::LargestOf<op::Gap>{}, In<T>(x));
  }

  /// The most that an element of an upper triangle, stored by column, is of its column's pivot.
  template <class Work>
  double PivotRatio(const Span<Work>& r) const {
    return TotalOver<Traits>({r, call}, op::LargestOf<op::OverPivot>{}, In<Work>(r),
                             PerRow<Work>(r.data, int64{r.stride} + 1), Coordinates{});
  }

  void CheckFinite() const {
    for (const auto& [name, x] : {std::pair("A", a), std::pair("B", b)}) {
      if (!std::isfinite(Largest(x)))
        CUMATRIX_THROW << call << ": " << name << " holds NaN or infinity";
    }
  }

  /// Y = the transpose of `found`. False, with Y as it was, if a Real cannot hold that.
  template <class Work>
  bool Accept(const Span<Work>& found) const {
    if (!(Largest(found) <= std::numeric_limits<Real>::max())) return false;
    CopyEither<Traits>(call, y, found, kTrans);
    return true;
  }

  [[noreturn]] void ThrowOverflow() const {
    CUMATRIX_THROW << call << ": the solution overflows; A or B is badly scaled";
  }

  const char* call;
  Span<Real> y, a, b;
};

}  // namespace kaldi::internal::algebra
