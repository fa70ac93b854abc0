#include "cudamatrix/expr/text/builtins.h"

#include <algorithm>
#include <functional>
#include <numbers>
#include <unordered_map>

#include "cudamatrix/expr/text/making-builtins.h"

namespace kaldi::internal::fusion {

using namespace expr;

namespace {

expr::Axis AxisIn(const Meaning* given) {
  if (IsAbsent(given)) return {};
  return expr::Axis(static_cast<int32>(WholeIn(*given, "axis", -2, 1)));
}

Dims DimsIn(const Meaning* given) {
  return !IsAbsent(given) && WholeIn(*given, "keepdims", 0, 1) == 1 ? kKeepDims : kDropDims;
}

/// On other numbers, NumPy's &, | and ~ work on the bits.
const Expr& TruthIn(const Meaning& given) {
  if (!NodeOf(given.AsExpr())->is_truth) {
    CUMATRIX_THROW << "&, | and ~ take comparisons, each in its parentheses, such as "
                      "(x > 0) & (mask != 0)";
  }
  return given.AsExpr();
}

/// Between comparisons, NumPy's ^ is an exclusive or.
Meaning PowerSign(const Passed& given) {
  const Expr &base = given[0]->AsExpr(), &exponent = given[1]->AsExpr();
  if (NodeOf(base)->is_truth && NodeOf(exponent)->is_truth)
    CUMATRIX_THROW << "^ and ** mean a power; for an exclusive or, write != or logical_xor";
  return Power(base, exponent);
}

/// The parser calls it only on a shape.
Meaning LengthAlong(const Passed& given) {
  const Shape& shape = *given[0]->shape;
  const int64 axis = WholeIn(*given[1], "the axis", -shape.rank, shape.rank - 1);
  return Expr(static_cast<double>(shape.rank == 2 && axis % 2 == 0 ? shape.rows : shape.cols));
}

int64 PlaceOr(const Meaning* given, const char* what, int64 otherwise) {
  return IsAbsent(given) ? otherwise : WholeIn(*given, what, -kMostElements, kMostElements);
}

Meaning Indexed(const Passed& given) {
  return Element(given[0]->AsExpr(), WholeIn(*given[1], "an index", -kMostElements, kMostElements));
}

Meaning Sliced(const Passed& given) {
  return Slice(given[0]->AsExpr(), PlaceOr(given[1], "the start of a slice", 0),
               PlaceOr(given[2], "the end of a slice", kMostElements),
               PlaceOr(given[3], "the step of a slice", 1));
}

Meaning Round(const Passed& given) {
  const int64 decimals = IsAbsent(given[1]) ? 0 : WholeIn(*given[1], "decimals", -22, 22);
  const Expr &x = given[0]->AsExpr(), scale = Power(10, static_cast<double>(std::abs(decimals)));
  if (decimals == 0) return Rint(x);
  return decimals > 0 ? Where(IsInf(x * scale), x, Rint(x * scale) / scale)
                      : Rint(x / scale) * scale;
}

Builtin Of(std::string_view name, Meaning (*make)(const Passed&), size_t arity = 1,
           Builtin::Kind kind = Builtin::kPlain) {
  std::vector<std::string_view> parameters{"x", "y"};
  parameters.resize(arity);
  return {name, parameters, arity, make, kind};
}

template <Expr (*kFunction)(const Expr&)>
Builtin Unary(std::string_view name, Builtin::Kind kind = Builtin::kPlain) {
  return Of(
      name, [](const Passed& g) -> Meaning { return kFunction(g[0]->AsExpr()); }, 1, kind);
}

template <Expr (*kFunction)(const Expr&, const Expr&)>
Builtin Binary(std::string_view name) {
  return Of(
      name, [](const Passed& g) -> Meaning { return kFunction(g[0]->AsExpr(), g[1]->AsExpr()); },
      2);
}

template <class Functor>
Builtin Operator(std::string_view name) {
  return Of(
      name, [](const Passed& g) -> Meaning { return Functor{}(g[0]->AsExpr(), g[1]->AsExpr()); },
      2);
}

template <Expr (*kTotal)(const Expr&, expr::Axis, Dims)>
Builtin Totalling(std::string_view name) {
  const auto make = [](const Passed& g) -> Meaning {
    return kTotal(g[0]->AsExpr(), AxisIn(g[1]), DimsIn(g[2]));
  };
  return {name, {"x", "axis", "keepdims"}, 1, make, Builtin::kTotal};
}

template <Expr (*kSpread)(const Expr&, expr::Axis, Dims, double)>
Builtin Spread(std::string_view name) {
  const auto make = [](const Passed& g) -> Meaning {
    return kSpread(g[0]->AsExpr(), AxisIn(g[1]), DimsIn(g[2]),
                   IsAbsent(g[3]) ? 0 : NumberIn(*g[3], "ddof"));
  };
  return {name, {"x", "axis", "keepdims", "ddof"}, 1, make, Builtin::kTotal};
}

std::vector<Builtin> Notation() {
  return {Operator<std::plus<>>("+"),
          Operator<std::minus<>>("-"),
          Operator<std::multiplies<>>("*"),
          Operator<std::divides<>>("/"),
          Binary<FloorDivide>("//"),
          Binary<Mod>("%"),
          Of("**", PowerSign, 2),
          Operator<std::less<>>("<"),
          Operator<std::less_equal<>>("<="),
          Operator<std::greater<>>(">"),
          Operator<std::greater_equal<>>(">="),
          Operator<std::equal_to<>>("=="),
          Operator<std::not_equal_to<>>("!="),
          Of("&", CUMATRIX_GIVES(TruthIn(*g[0]) && TruthIn(*g[1])), 2),
          Of("|", CUMATRIX_GIVES(TruthIn(*g[0]) || TruthIn(*g[1])), 2),
          Of("~", CUMATRIX_GIVES(!TruthIn(*g[0]))),
          Of(".None", CUMATRIX_GIVES(Meaning()), 0),
          Of(".tuple1", CUMATRIX_GIVES(Shape(LengthIn(*g[0])))),
          Of(".tuple2", CUMATRIX_GIVES(Shape(LengthIn(*g[0]), LengthIn(*g[1]))), 2),
          Of(".shape", CUMATRIX_GIVES(Shape(x(0).ItsShape()))),
          Of(".size", CUMATRIX_GIVES(Expr(static_cast<double>(x(0).ItsShape().Size())))),
          Of(".[i]", LengthAlong, 2, Builtin::kOfTwoAxes),
          Of(".[index]", Indexed, 2, Builtin::kOfTwoAxes),
          {".[slice]", {"x", "start", "stop", "step"}, 1, Sliced, Builtin::kOfTwoAxes},
          Unary<expr::AsColumn>(".[:, None]", Builtin::kOfTwoAxes),
          Unary<expr::AsRow>(".[None, :]", Builtin::kOfTwoAxes)};
}

std::vector<Builtin> Functions() {
  constexpr double kDegree = std::numbers::pi / 180;
  return {{"where", {"condition", "x", "y"}, 3, CUMATRIX_GIVES(Where(x(0), x(1), x(2)))},
          {"clip",
           {"x", "min", "max"},
           1,
           CUMATRIX_GIVES(Clip(x(0), ExprOr(g[1], -HUGE_VAL), ExprOr(g[2], HUGE_VAL)))},
          {"round", {"x", "decimals"}, 1, Round},
          Binary<Minimum>("minimum"),
          Binary<Maximum>("maximum"),
          Of("relu", CUMATRIX_GIVES(Maximum(x(0), 0))),
          Unary<IsNan>("isnan"),
          Unary<IsInf>("isinf"),
          Unary<IsFinite>("isfinite"),
          Operator<std::logical_and<>>("logical_and"),
          Operator<std::logical_or<>>("logical_or"),
          Of("logical_not", CUMATRIX_GIVES(!x(0))),
          Of("logical_xor", CUMATRIX_GIVES((x(0) != 0) != (x(1) != 0)), 2),
          Of("negative", CUMATRIX_GIVES(-x(0))),
          Unary<Abs>("abs"),
          Unary<Abs>("absolute"),
          Unary<Abs>("fabs"),
          Unary<Sign>("sign"),
          Binary<CopySign>("copysign"),
          Binary<NextAfter>("nextafter"),
          Unary<Floor>("floor"),
          Unary<Ceil>("ceil"),
          Unary<Trunc>("trunc"),
          Unary<Rint>("rint"),
          Binary<FloorDivide>("floor_divide"),
          Binary<Mod>("mod"),
          Binary<Mod>("remainder"),
          Binary<Fmod>("fmod"),
          Binary<Power>("power"),
          Binary<Power>("pow"),
          Of("reciprocal", CUMATRIX_GIVES(1 / x(0))),
          Unary<Square>("square"),
          Unary<Sqrt>("sqrt"),
          Unary<Cbrt>("cbrt"),
          Binary<Hypot>("hypot"),
          Unary<expr::Exp>("exp"),
          Unary<Exp2>("exp2"),
          Unary<Expm1>("expm1"),
          Unary<expr::Log>("log"),
          Unary<Log2>("log2"),
          Unary<Log10>("log10"),
          Unary<expr::Log1p>("log1p"),
          Binary<expr::LogAddExp>("logaddexp"),
          Unary<Sin>("sin"),
          Unary<Cos>("cos"),
          Unary<Tan>("tan"),
          Unary<ArcSin>("arcsin"),
          Unary<ArcCos>("arccos"),
          Unary<ArcTan>("arctan"),
          Binary<ArcTan2>("arctan2"),
          Unary<ArcSin>("asin"),
          Unary<ArcCos>("acos"),
          Unary<ArcTan>("atan"),
          Binary<ArcTan2>("atan2"),
          Unary<Sinh>("sinh"),
          Unary<Cosh>("cosh"),
          Unary<Tanh>("tanh"),
          Unary<ArcSinh>("arcsinh"),
          Unary<ArcCosh>("arccosh"),
          Unary<ArcTanh>("arctanh"),
          Unary<ArcSinh>("asinh"),
          Unary<ArcCosh>("acosh"),
          Unary<ArcTanh>("atanh"),
          Of("deg2rad", CUMATRIX_GIVES(x(0) * kDegree)),
          Of("rad2deg", CUMATRIX_GIVES(x(0) * (1 / kDegree))),
          Unary<Erf>("erf"),
          Unary<Erfc>("erfc"),
          Unary<Sigmoid>("sigmoid"),
          Unary<Sigmoid>("expit"),
          Unary<SoftPlus>("softplus"),
          Unary<Transpose>("transpose", Builtin::kOfTwoAxes),
          Of("row", CUMATRIX_GIVES(RowIndex()), 0),
          Of("col", CUMATRIX_GIVES(ColumnIndex()), 0, Builtin::kOfTwoAxes),
          {"arange", {"stop"}, 1, CUMATRIX_GIVES(Arange(LengthIn(*g[0]))), Builtin::kOfTwoAxes},
          Totalling<Sum>("sum"),
          Totalling<Mean>("mean"),
          Totalling<Prod>("prod"),
          Totalling<Min>("min"),
          Totalling<Max>("max"),
          Totalling<Any>("any"),
          Totalling<All>("all"),
          Spread<Var>("var"),
          Spread<Std>("std")};
}

}  // namespace

const Expr& Meaning::AsExpr() const {
  if (!value) CUMATRIX_THROW << (shape ? "a shape" : "None") << " stands where a value is needed";
  return *value;
}

const std::vector<Builtin>& Builtins() {
  static const std::vector<Builtin> builtins = [] {
    std::vector<Builtin> all = Functions();
    for (const auto& more : {DrawBuiltins(), Notation()})
      all.insert(all.end(), more.begin(), more.end());
    return all;
  }();
  return builtins;
}

const Builtin* BuiltinNamed(std::string_view name) {
  static const auto index = [] {
    std::unordered_map<std::string_view, const Builtin*> by_name;
    for (const Builtin& builtin : Builtins()) by_name[builtin.name] = &builtin;
    return by_name;
  }();
  const auto found = index.find(name);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace kaldi::internal::fusion
