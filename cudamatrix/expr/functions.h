// The functions of expressions. Each follows NumPy's of the same name, or else SciPy's.
#pragma once

#include <optional>

#include "cudamatrix/expr/expr.h"

namespace kaldi::expr {

/// `chosen` where `condition` is not 0, and `otherwise` elsewhere.
Expr Where(const Expr& condition, const Expr& chosen, const Expr& otherwise);
Expr Minimum(const Expr& x, const Expr& y);
Expr Maximum(const Expr& x, const Expr& y);
Expr Clip(const Expr& x, const Expr& low, const Expr& high);
Expr IsNan(const Expr& x);
Expr IsInf(const Expr& x);
Expr IsFinite(const Expr& x);

Expr Abs(const Expr& x);
Expr Sign(const Expr& x);
Expr CopySign(const Expr& x, const Expr& y);
Expr NextAfter(const Expr& x, const Expr& y);
Expr Floor(const Expr& x);
Expr Ceil(const Expr& x);
Expr Trunc(const Expr& x);
/// To the nearest whole number, and at a tie to the even one.
Expr Rint(const Expr& x);
Expr FloorDivide(const Expr& x, const Expr& y);
/// It has the sign of y, and Fmod has that of x.
Expr Mod(const Expr& x, const Expr& y);
Expr Fmod(const Expr& x, const Expr& y);

Expr Power(const Expr& x, const Expr& y);
Expr Square(const Expr& x);
Expr Sqrt(const Expr& x);
Expr Cbrt(const Expr& x);
Expr Hypot(const Expr& x, const Expr& y);
Expr Exp(const Expr& x);
Expr Exp2(const Expr& x);
Expr Expm1(const Expr& x);
Expr Log(const Expr& x);
Expr Log2(const Expr& x);
Expr Log10(const Expr& x);
Expr Log1p(const Expr& x);
Expr LogAddExp(const Expr& x, const Expr& y);

Expr Sin(const Expr& x);
Expr Cos(const Expr& x);
Expr Tan(const Expr& x);
Expr ArcSin(const Expr& x);
Expr ArcCos(const Expr& x);
Expr ArcTan(const Expr& x);
Expr ArcTan2(const Expr& y, const Expr& x);
Expr Sinh(const Expr& x);
Expr Cosh(const Expr& x);
Expr Tanh(const Expr& x);
Expr ArcSinh(const Expr& x);
Expr ArcCosh(const Expr& x);
Expr ArcTanh(const Expr& x);

Expr Erf(const Expr& x);
Expr Erfc(const Expr& x);
/// 1 / (1 + e^-x)
Expr Sigmoid(const Expr& x);
/// ln(1 + e^x)
Expr SoftPlus(const Expr& x);

/// What a total runs along. In a matrix, 0 gives a total for each column, and 1 or -1 one for each
/// row. With no number it is everything.
struct Axis {
  Axis() = default;
  explicit Axis(int32 which) : number(which) {}
  std::optional<int32> number;
};
/// With kKeepDims the axis stays, with a length of 1, so the totals broadcast against their matrix.
enum Dims { kDropDims, kKeepDims };

Expr Sum(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
Expr Mean(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
Expr Prod(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
/// These two are NaN if any value is, and throw if there is none.
Expr Min(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
Expr Max(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
Expr Any(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
Expr All(const Expr& x, Axis axis = {}, Dims dims = kDropDims);
/// The squared gaps from the mean are divided by their number less `ddof`.
Expr Var(const Expr& x, Axis axis = {}, Dims dims = kDropDims, double ddof = 0);
Expr Std(const Expr& x, Axis axis = {}, Dims dims = kDropDims, double ddof = 0);

}  // namespace kaldi::expr
