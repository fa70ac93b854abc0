#include "cudamatrix/swarm/formula-partials.h"

#include <numbers>

#include "base/kaldi-error.h"

namespace kaldi::internal::swarm {
namespace {

/// A step, or a number that becomes one. Arithmetic on it adds to the program.
struct Symbol {
  Symbol(double value) : number(value) {}
  Symbol(FormulaProgram* owner, int32 index) : program(owner), step(index) {}

  int32 In(FormulaProgram* owner) const { return step == kNoStep ? owner->Number(number) : step; }

  /// One of the first two is a step.
  static Symbol Of(Function function, Symbol x, Symbol y = 0, Symbol z = 0) {
    FormulaProgram* owner = x.program != nullptr ? x.program : y.program;
    return {owner, owner->Apply(function, {x.In(owner), y.In(owner), z.In(owner)})};
  }
  Symbol Total(Reducer reducer) const { return {program, program->Total(reducer, step)}; }

  friend Symbol operator-(Symbol x) { return Of(Function::kNegative, x); }
  friend Symbol operator+(Symbol x, Symbol y) { return Of(Function::kAdd, x, y); }
  friend Symbol operator-(Symbol x, Symbol y) { return Of(Function::kSubtract, x, y); }
  friend Symbol operator*(Symbol x, Symbol y) { return Of(Function::kMultiply, x, y); }
  friend Symbol operator/(Symbol x, Symbol y) { return Of(Function::kDivide, x, y); }

  FormulaProgram* program = nullptr;
  int32 step = kNoStep;
  double number = 0;
};

/// Of r = function(x, y, ...).
Symbol PartialOfFunction(Function function, int argument, Symbol x, Symbol y, Symbol r) {
  using enum Function;
  using std::numbers::inv_sqrtpi, std::numbers::ln10, std::numbers::ln2;
  const auto of = [](Function which, auto... given) { return Symbol::Of(which, given...); };
  const auto unless_zero = [&](Symbol test, Symbol value) { return of(kWhere, test, value, 0); };
  const bool is_first = argument == 0;
  const Symbol own = is_first ? x : y, other = is_first ? y : x;
  switch (function) {
    // clang-format off
    case kCopy: case kAdd: return 1;
    case kNegative: return -1;
    case kAbs: return of(kSign, x);
    case kSqrt: return 0.5 / r;
    case kCbrt: return 1 / (3 * r * r);
    case kExp: return r;
    case kExp2: return ln2 * r;
    case kExpm1: return of(kExp, x);
    case kLog: return 1 / x;
    case kLog2: return 1 / (ln2 * x);
    case kLog10: return 1 / (ln10 * x);
    case kLog1p: return 1 / (1 + x);
    case kSin: return of(kCos, x);
    case kCos: return -of(kSin, x);
    case kTan: return 1 + r * r;
    case kArcSin: return 1 / of(kSqrt, (1 - x) * (1 + x));
    case kArcCos: return -1 / of(kSqrt, (1 - x) * (1 + x));
    case kSinh: return of(kCosh, x);
    case kCosh: return of(kSinh, x);
    case kTanh: return 1 / of(kCosh, x) / of(kCosh, x);  // 1 - r^2 would cancel.
    case kArcSinh: return 1 / of(kHypot, x, 1);
    case kArcCosh: return 1 / (of(kSqrt, x - 1) * of(kSqrt, x + 1));
    case kArcTanh: return 1 / ((1 - x) * (1 + x));
    case kErf: return 2 * inv_sqrtpi * of(kExp, -(x * x));
    case kErfc: return -2 * inv_sqrtpi * of(kExp, -(x * x));
    case kSigmoid: return r * of(kSigmoid, -x);
    case kSoftPlus: return of(kSigmoid, x);
    case kSubtract: return is_first ? 1 : -1;
    case kMultiply: return other;
    case kDivide: return is_first ? 1 / y : -(r / y);
    case kMod: case kFmod: return is_first ? 1 : of(kRint, (r - x) / y);
    case kPower: return is_first ? unless_zero(y, y * of(kPower, x, y - 1))
                                 : unless_zero(of(kAnd, x, r), r * of(kLog, x));
    case kArcTan2:
      return unless_zero(other, (is_first ? y : -x) / of(kHypot, x, y) / of(kHypot, x, y));
    case kHypot: return unless_zero(r, own / r);
    case kLogAddExp: return of(kSigmoid, own - other);
    case kMinimum: return of(kWhere, of(kEqual, x, y), 0.5, of(kLess, own, other));
    case kMaximum: return of(kWhere, of(kEqual, x, y), 0.5, of(kGreater, own, other));
    case kCopySign: return is_first ? of(kSign, x) * of(kSign, r) : 0;
    case kNextAfter: return is_first ? 1 : 0;
    case kWhere: return is_first ? 0 : of(argument == 1 ? kNotEqual : kEqual, x, 0);
    case kSign: case kFloor: case kCeil: case kRint: case kTrunc: case kFloorDivide:
    case kLess: case kLessOrEqual: case kGreater: case kGreaterOrEqual: case kEqual: case kNotEqual:
    case kAnd: case kOr: return 0;
    case kScaledNormal: case kStretchedUniform: case kSpacing: case kRoundAtRandom:
    case kCount: break;
      // clang-format on
  }
  CUMATRIX_THROW << "a draw has no derivative";
}

Symbol PartialOfTotal(Reducer reducer, Symbol x, Symbol total) {
  using enum Function;
  if (reducer == Reducer::kSum) return 1;
  const Symbol is_marked = Symbol::Of(kEqual, x, reducer == Reducer::kProduct ? 0 : total);
  const Symbol marked = is_marked.Total(Reducer::kSum);
  if (reducer != Reducer::kProduct) return is_marked / marked;
  // The product of the others, which is 0 if one of those is.
  const Symbol factor = Symbol::Of(kWhere, is_marked, 1, x);
  return Symbol::Of(kWhere, marked - is_marked, 0, factor.Total(Reducer::kProduct) / factor);
}

}  // namespace

int32 AddPartial(int32 step, int argument, FormulaProgram* program) {
  const FormulaStep made = (*program)[step];
  const Symbol x(program, made.arguments[0]), y(program, made.arguments[1]), result(program, step);
  return (made.kind == FormulaStep::kTotal
              ? PartialOfTotal(made.reducer, x, result)
              : PartialOfFunction(made.function, argument, x, y, result))
      .In(program);
}

}  // namespace kaldi::internal::swarm
