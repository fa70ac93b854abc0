// The elementwise functions and the reductions of expressions.
#pragma once

#include <optional>

#include "cudamatrix/expr/expr.h"

namespace kaldi::expr {

/// # Elementwise functions
///
/// Each behaves like the NumPy function of the same name, or else SciPy's.

/// `chosen` where `condition` is not 0, and `otherwise` elsewhere.
Expr Where(const Expr& condition, const Expr& chosen, const Expr& otherwise);
/// The smaller or the larger of two values.
Expr Minimum(const Expr& x, const Expr& y);
Expr Maximum(const Expr& x, const Expr& y);
/// `x`, limited to the range from `low` to `high`.
Expr Clip(const Expr& x, const Expr& low, const Expr& high);
/// These tests give 1 or 0.
Expr IsNan(const Expr& x);
Expr IsInf(const Expr& x);
Expr IsFinite(const Expr& x);

/// The magnitude of `x`, and its sign as -1, 0 or 1.
Expr Abs(const Expr& x);
Expr Sign(const Expr& x);
/// The magnitude of `x` with the sign of `y`.
Expr CopySign(const Expr& x, const Expr& y);
/// The next representable value after `x`, in the direction of `y`.
Expr NextAfter(const Expr& x, const Expr& y);
/// Rounds to a whole number: down, up, or towards 0.
Expr Floor(const Expr& x);
Expr Ceil(const Expr& x);
Expr Trunc(const Expr& x);
/// Rounds to the nearest whole number, with ties to even.
Expr Rint(const Expr& x);
/// The quotient, rounded down.
Expr FloorDivide(const Expr& x, const Expr& y);
/// The remainder. That of Mod has the sign of `y`, and that of Fmod the sign of `x`.
Expr Mod(const Expr& x, const Expr& y);
Expr Fmod(const Expr& x, const Expr& y);

/// Powers and roots.
Expr Power(const Expr& x, const Expr& y);
Expr Square(const Expr& x);
Expr Sqrt(const Expr& x);
Expr Cbrt(const Expr& x);
/// Computes `sqrt(x^2 + y^2)`.
Expr Hypot(const Expr& x, const Expr& y);
/// Computes `e^x`, `2^x` or `e^x - 1`.
Expr Exp(const Expr& x);
Expr Exp2(const Expr& x);
Expr Expm1(const Expr& x);
/// Logarithms to the bases e, 2 and 10, and `log(1 + x)`.
Expr Log(const Expr& x);
Expr Log2(const Expr& x);
Expr Log10(const Expr& x);
Expr Log1p(const Expr& x);
/// Computes `log(exp(x) + exp(y))`.
Expr LogAddExp(const Expr& x, const Expr& y);

/// Trigonometric functions and their inverses, in radians.
Expr Sin(const Expr& x);
Expr Cos(const Expr& x);
Expr Tan(const Expr& x);
Expr ArcSin(const Expr& x);
Expr ArcCos(const Expr& x);
Expr ArcTan(const Expr& x);
Expr ArcTan2(const Expr& y, const Expr& x);
/// Hyperbolic functions and their inverses.
Expr Sinh(const Expr& x);
Expr Cosh(const Expr& x);
Expr Tanh(const Expr& x);
Expr ArcSinh(const Expr& x);
Expr ArcCosh(const Expr& x);
Expr ArcTanh(const Expr& x);

/// The error function and its complement.
Expr Erf(const Expr& x);
Expr Erfc(const Expr& x);
/// Computes `1 / (1 + exp(-x))`.
Expr Sigmoid(const Expr& x);
/// Computes `log(1 + exp(x))`.
Expr SoftPlus(const Expr& x);

/// # Reductions
///
/// Write `Sum(x)` for all the elements, `Sum(x, Axis(0))` for each column, or `Sum(x, Axis(1),
/// kKeepDims)` for each row.

/// The axis that a reduction runs along. In a matrix, 0 gives a result for each column, and 1 or -1
/// a result for each row. With no `number`, all the elements are reduced.
struct Axis {
  Axis() = default;
  explicit Axis(int32 which) : number(which) {}
  std::optional<int32> number;
};
/// With `kKeepDims` the axis stays, with a length of 1, so that the result broadcasts against its
/// matrix.
enum Dims { kDropDims, kKeepDims };

/// The sum, the mean or the product.
Expr Sum(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
Expr Mean(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
Expr Prod(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
/// The minimum or the maximum. It is NaN if any value is, and it throws if there are no values.
Expr Min(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
Expr Max(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
/// Whether any value, or every value, is nonzero.
Expr Any(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
Expr All(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
/// The variance or the standard deviation. The divisor is the count minus `ddof`.
Expr Var(const Expr& x, Axis axis = {}, Dims dims = kDropDims, double ddof = 0);
Expr Std(const Expr& x, Axis axis = {}, Dims dims = kDropDims, double ddof = 0);

}  // namespace kaldi::expr
