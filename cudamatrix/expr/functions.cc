#include "cudamatrix/expr/functions.h"

#include "cudamatrix/expr/node.h"

namespace kaldi::expr {

using namespace internal::fusion;

Expr Abs(const Expr& x) { return Applied(Function::kAbs, {&x}); }
Expr Sign(const Expr& x) { return Applied(Function::kSign, {&x}); }
Expr Floor(const Expr& x) { return Applied(Function::kFloor, {&x}); }
Expr Ceil(const Expr& x) { return Applied(Function::kCeil, {&x}); }
Expr Trunc(const Expr& x) { return Applied(Function::kTrunc, {&x}); }
Expr Rint(const Expr& x) { return Applied(Function::kRint, {&x}); }
Expr Sqrt(const Expr& x) { return Applied(Function::kSqrt, {&x}); }
Expr Cbrt(const Expr& x) { return Applied(Function::kCbrt, {&x}); }
Expr Exp(const Expr& x) { return Applied(Function::kExp, {&x}); }
Expr Exp2(const Expr& x) { return Applied(Function::kExp2, {&x}); }
Expr Expm1(const Expr& x) { return Applied(Function::kExpm1, {&x}); }
Expr Log(const Expr& x) { return Applied(Function::kLog, {&x}); }
Expr Log2(const Expr& x) { return Applied(Function::kLog2, {&x}); }
Expr Log10(const Expr& x) { return Applied(Function::kLog10, {&x}); }
Expr Log1p(const Expr& x) { return Applied(Function::kLog1p, {&x}); }
Expr Sin(const Expr& x) { return Applied(Function::kSin, {&x}); }
Expr Cos(const Expr& x) { return Applied(Function::kCos, {&x}); }
Expr Tan(const Expr& x) { return Applied(Function::kTan, {&x}); }
Expr ArcSin(const Expr& x) { return Applied(Function::kArcSin, {&x}); }
Expr ArcCos(const Expr& x) { return Applied(Function::kArcCos, {&x}); }
Expr Sinh(const Expr& x) { return Applied(Function::kSinh, {&x}); }
Expr Cosh(const Expr& x) { return Applied(Function::kCosh, {&x}); }
Expr Tanh(const Expr& x) { return Applied(Function::kTanh, {&x}); }
Expr ArcSinh(const Expr& x) { return Applied(Function::kArcSinh, {&x}); }
Expr ArcCosh(const Expr& x) { return Applied(Function::kArcCosh, {&x}); }
Expr ArcTanh(const Expr& x) { return Applied(Function::kArcTanh, {&x}); }
Expr Erf(const Expr& x) { return Applied(Function::kErf, {&x}); }
Expr Erfc(const Expr& x) { return Applied(Function::kErfc, {&x}); }
Expr Sigmoid(const Expr& x) { return Applied(Function::kSigmoid, {&x}); }
Expr SoftPlus(const Expr& x) { return Applied(Function::kSoftPlus, {&x}); }

Expr Minimum(const Expr& x, const Expr& y) { return Applied(Function::kMinimum, {&x, &y}); }
Expr Maximum(const Expr& x, const Expr& y) { return Applied(Function::kMaximum, {&x, &y}); }
Expr CopySign(const Expr& x, const Expr& y) { return Applied(Function::kCopySign, {&x, &y}); }
Expr NextAfter(const Expr& x, const Expr& y) { return Applied(Function::kNextAfter, {&x, &y}); }
Expr FloorDivide(const Expr& x, const Expr& y) { return Applied(Function::kFloorDivide, {&x, &y}); }
Expr Mod(const Expr& x, const Expr& y) { return Applied(Function::kMod, {&x, &y}); }
Expr Fmod(const Expr& x, const Expr& y) { return Applied(Function::kFmod, {&x, &y}); }
Expr Hypot(const Expr& x, const Expr& y) { return Applied(Function::kHypot, {&x, &y}); }
Expr LogAddExp(const Expr& x, const Expr& y) { return Applied(Function::kLogAddExp, {&x, &y}); }
Expr ArcTan2(const Expr& y, const Expr& x) { return Applied(Function::kArcTan2, {&y, &x}); }

Expr Where(const Expr& condition, const Expr& chosen, const Expr& otherwise) {
  return Applied(Function::kWhere, {&condition, &chosen, &otherwise});
}

Expr Clip(const Expr& x, const Expr& low, const Expr& high) {
  return Minimum(Maximum(x, low), high);
}
Expr IsNan(const Expr& x) { return Applied(Function::kNotEqual, {&x, &x}); }
Expr IsInf(const Expr& x) { return Abs(x) == HUGE_VAL; }
Expr IsFinite(const Expr& x) { return Abs(x) < HUGE_VAL; }
Expr Square(const Expr& x) { return x * x; }
Expr ArcTan(const Expr& x) { return ArcTan2(x, 1); }

Expr Power(const Expr& x, const Expr& y) {
  if (const double* power = AsNumber(y); power != nullptr && AsNumber(x) == nullptr) {
    if (*power == 2) return Square(x);
    if (*power == 3) return Square(x) * x;
    if (*power == 4) return Square(Square(x));
    if (*power == -1) return 1 / x;
    if (*power == 0.5) return Sqrt(x);
    if (*power == -0.5) return 1 / Sqrt(x);
  }
  return Applied(Function::kPower, {&x, &y});
}

}  // namespace kaldi::expr
