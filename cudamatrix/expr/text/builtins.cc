#include "cudamatrix/expr/text/builtins.h"

#include <algorithm>
#include <functional>
#include <numbers>
#include <unordered_map>

#include "base/number-text.h"
#include "cudamatrix/distribution-table.h"
#include "cudamatrix/expr/draw-checks.h"
#include "util/words.h"

namespace kaldi::internal::fusion {

using namespace expr;

namespace {

bool IsAbsent(const Meaning* given) { return given == nullptr || (!given->value && !given->shape); }

Expr ExprOr(const Meaning* given, double otherwise) {
  return IsAbsent(given) ? Expr(otherwise) : given->AsExpr();
}

double NumberIn(const Meaning& given, const char* what) {
  const double* number = given.value ? AsNumber(*given.value) : nullptr;
  if (number == nullptr) CUMATRIX_THROW << what << " must be one number, known beforehand";
  return *number;
}

int64 WholeIn(const Meaning& given, const char* what, int64 least, int64 most) {
  const double number = NumberIn(given, what);
  if (std::floor(number) != number || number < static_cast<double>(least) ||
      number > static_cast<double>(most)) {
    CUMATRIX_THROW << what << " must be a whole number from " << least << " to " << most << ", not "
                   << NumberText(number);
  }
  return static_cast<int64>(number);
}

int64 LengthIn(const Meaning& given) { return WholeIn(given, "a length", 0, kMostElements); }

std::optional<int64> RowsIn(const Meaning* given) {
  if (IsAbsent(given)) return std::nullopt;
  return given->shape && given->shape->rank == 1 ? given->shape->cols : LengthIn(*given);
}

DrawSize SizeIn(const Meaning* given) {
  if (IsAbsent(given)) return std::nullopt;
  return given->shape ? *given->shape : Shape(LengthIn(*given));
}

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

/// The parser allows an index only on a shape.
Meaning LengthAlong(const Passed& given) {
  const Shape& shape = *given[0]->shape;
  const int64 axis = WholeIn(*given[1], "the axis", -shape.rank, shape.rank - 1);
  return Expr(static_cast<double>(shape.rank == 2 && axis % 2 == 0 ? shape.rows : shape.cols));
}

Meaning Round(const Passed& given) {
  const int64 decimals = IsAbsent(given[1]) ? 0 : WholeIn(*given[1], "decimals", -22, 22);
  const Expr &x = given[0]->AsExpr(), scale = Power(10, static_cast<double>(std::abs(decimals)));
  if (decimals == 0) return Rint(x);
  return decimals > 0 ? Where(IsInf(x * scale), x, Rint(x * scale) / scale)
                      : Rint(x / scale) * scale;
}

/// With no parameters given, a draw needs no scaling.
template <Expr (*kStandard)(const DrawSize&),
          Expr (*kScaled)(const Expr&, const Expr&, const DrawSize&)>
Meaning StandardOrScaled(const Passed& given) {
  if (IsAbsent(given[0]) && IsAbsent(given[1])) return kStandard(SizeIn(given[2]));
  return kScaled(ExprOr(given[0], 0), ExprOr(given[1], 1), SizeIn(given[2]));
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

/// Every draw also takes a size.
Builtin Drawing(std::string_view name, std::vector<std::string_view> parameters, size_t required,
                Meaning (*make)(const Passed&)) {
  parameters.emplace_back("size");
  return {name, parameters, required, make, Builtin::kDraw};
}

Expr DrawnFromList(Law law, const Passed& given) {
  std::vector<Expr> parameters;
  for (const std::optional<double>& otherwise : EntryOf(law).defaults) {
    const Meaning* next = given[parameters.size()];
    parameters.push_back(otherwise ? ExprOr(next, *otherwise) : next->AsExpr());
  }
  return Drawn(law, parameters, SizeIn(given[parameters.size()]));
}

/// `call` is such as "gamma(shape, scale)".
void AddListedDraw(std::string_view call, Law law, Meaning (*make)(const Passed&),
                   std::vector<Builtin>* all) {
  if (call.empty()) return;
  const size_t open = call.find('(');
  const auto required = std::ranges::count_if(EntryOf(law).defaults, std::logical_not{});
  all->push_back(Drawing(call.substr(0, open),
                         Split(call.substr(open + 1, call.size() - open - 2), ','), required,
                         make));
}

Meaning PickByWeightsOrLogits(const Passed& given) {
  if (IsAbsent(given[0]) == IsAbsent(given[2]))
    CUMATRIX_THROW << "categorical needs 'weights' or 'logits', and not both";
  return IsAbsent(given[2]) ? Categorical(given[0]->AsExpr(), SizeIn(given[1]))
                            : CategoricalFromLogits(given[2]->AsExpr(), SizeIn(given[1]));
}

Meaning ChooseItems(const Passed& given) {
  const int64 items = WholeIn(*given[0], "the number of items", 0, int64{1} << 53);
  const bool replace = IsAbsent(given[2]) || WholeIn(*given[2], "replace", 0, 1) == 1;
  if (IsAbsent(given[3])) return Choice(items, SizeIn(given[1]), replace);
  const Expr& weights = given[3]->AsExpr();
  if (weights.ItsShape() != Shape(items)) {
    CUMATRIX_THROW << "choice: p must be a vector of " << items << " weights, and has the shape "
                   << weights.ItsShape();
  }
  return WeightedChoice(weights, SizeIn(given[1]), replace);
}

Meaning PermuteOrShuffle(const Passed& given) {
  if (!given[0]->value || given[0]->value->ItsShape().rank == 0)
    return Permutation(LengthIn(*given[0]), RowsIn(given[1]));
  if (!IsAbsent(given[1])) CUMATRIX_THROW << "the permutation of an array takes no size";
  return ShuffledRows(given[0]->AsExpr());
}

// The body of a builtin, where x(i) is a parameter that is required.
#define CUMATRIX_GIVES(...)                                                 \
  []([[maybe_unused]] const Passed& g) -> Meaning {                         \
    [[maybe_unused]] const auto x = [&g](int i) { return g[i]->AsExpr(); }; \
    return __VA_ARGS__;                                                     \
  }

std::vector<Builtin> Notation() {
  return {Operator<std::plus<>>("+"),
          Operator<std::minus<>>("-"),
          Operator<std::multiplies<>>("*"),
          Operator<std::divides<>>("/"),
          Binary<FloorDivide>("//"),
          Binary<Mod>("%"),
          Binary<Power>("**"),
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

std::vector<Builtin> Draws() {
  return {Drawing("uniform", {"low", "high"}, 0, StandardOrScaled<Uniform, Uniform>),
          Drawing("normal", {"loc", "scale"}, 0, StandardOrScaled<Normal, Normal>),
          Drawing("random", {}, 0, CUMATRIX_GIVES(Uniform(SizeIn(g[0])))),
          Drawing("standard_normal", {}, 0, CUMATRIX_GIVES(Normal(SizeIn(g[0])))),
          Drawing("bernoulli", {"p"}, 1, CUMATRIX_GIVES(Bernoulli(x(0), SizeIn(g[1])))),
          Drawing("dropout_mask", {"p"}, 1, CUMATRIX_GIVES(DropoutMask(x(0), SizeIn(g[1])))),
          Drawing("binomial", {"n", "p"}, 2, CUMATRIX_GIVES(Binomial(x(0), x(1), SizeIn(g[2])))),
          Drawing("integers", {"low", "high"}, 1,
                  CUMATRIX_GIVES(IsAbsent(g[1]) ? Integer(0, x(0) - 1, SizeIn(g[2]))
                                                : Integer(x(0), x(1) - 1, SizeIn(g[2])))),
          Drawing("standard_cauchy", {}, 0, CUMATRIX_GIVES(Cauchy(0, 1, SizeIn(g[0])))),
          {"categorical", {"weights", "size", "logits"}, 0, PickByWeightsOrLogits, Builtin::kDraw},
          {"choice", {"a", "size", "replace", "p"}, 1, ChooseItems, Builtin::kDraw},
          Drawing("dirichlet", {"alpha"}, 1, CUMATRIX_GIVES(Dirichlet(x(0), RowsIn(g[1])))),
          Drawing("multivariate_normal", {"mean", "cov"}, 2,
                  CUMATRIX_GIVES(MultivariateNormal(x(0), x(1), RowsIn(g[2])))),
          Drawing("multinomial", {"n", "pvals"}, 2,
                  CUMATRIX_GIVES(Multinomial(x(0), x(1), RowsIn(g[2])))),
          Drawing("permutation", {"n"}, 1, PermuteOrShuffle)};
}

std::vector<Builtin> ListedDraws() {
  std::vector<Builtin> all;
#define CUMATRIX_ADD(Name, Type, Real, count, name, range, call, ...) \
  AddListedDraw(call, Law::k##Name, CUMATRIX_GIVES(DrawnFromList(Law::k##Name, g)), &all);
  CUMATRIX_LISTED_LAWS(CUMATRIX_ADD, )
#undef CUMATRIX_ADD
  return all;
}

#undef CUMATRIX_GIVES

}  // namespace

const Expr& Meaning::AsExpr() const {
  if (!value) CUMATRIX_THROW << (shape ? "a shape" : "None") << " stands where a value is needed";
  return *value;
}

const std::vector<Builtin>& Builtins() {
  static const std::vector<Builtin> builtins = [] {
    std::vector<Builtin> all = Functions();
    for (const auto& more : {Draws(), ListedDraws(), Notation()})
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
