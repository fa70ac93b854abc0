// The builtins that draw.
#include <algorithm>
#include <functional>

#include "cudamatrix/distribution-table.h"
#include "cudamatrix/expr/draw-nodes.h"
#include "cudamatrix/expr/text/making-builtins.h"
#include "util/words.h"

namespace kaldi::internal::fusion {

using namespace expr;

namespace {

std::optional<int64> RowsIn(const Meaning* given) {
  if (IsAbsent(given)) return std::nullopt;
  return given->shape && given->shape->rank == 1 ? given->shape->cols : LengthIn(*given);
}

DrawSize SizeIn(const Meaning* given) {
  if (IsAbsent(given)) return std::nullopt;
  return given->shape ? *given->shape : Shape(LengthIn(*given));
}

/// With no parameters given, a draw needs no scaling.
template <Expr (*kStandard)(const DrawSize&),
          Expr (*kScaled)(const Expr&, const Expr&, const DrawSize&)>
Meaning StandardOrScaled(const Passed& given) {
  if (IsAbsent(given[0]) && IsAbsent(given[1])) return kStandard(SizeIn(given[2]));
  return kScaled(ExprOr(given[0], 0), ExprOr(given[1], 1), SizeIn(given[2]));
}

/// Every draw also takes a size.
Builtin Drawing(std::string_view name, std::vector<std::string_view> parameters, size_t required,
                Meaning (*make)(const Passed&)) {
  parameters.emplace_back("size");
  return {name, parameters, required, make, Builtin::kDraw};
}

Expr DrawnFromList(DistributionId distribution, const Passed& given) {
  std::vector<Expr> parameters;
  for (const std::optional<double>& otherwise : EntryOf(distribution).defaults) {
    const Meaning* next = given[parameters.size()];
    parameters.push_back(otherwise ? ExprOr(next, *otherwise) : next->AsExpr());
  }
  return Drawn(distribution, parameters, SizeIn(given[parameters.size()]));
}

/// `call` is such as "gamma(shape, scale)".
void AddListedDraw(std::string_view call, DistributionId distribution,
                   Meaning (*make)(const Passed&), std::vector<Builtin>* all) {
  if (call.empty()) return;
  const size_t open = call.find('(');
  const auto required = std::ranges::count_if(EntryOf(distribution).defaults, std::logical_not{});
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

std::vector<Builtin> WrittenOutDraws() {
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
  AddListedDraw(call, DistributionId::k##Name,                        \
                CUMATRIX_GIVES(DrawnFromList(DistributionId::k##Name, g)), &all);
  CUMATRIX_LISTED_DISTRIBUTIONS(CUMATRIX_ADD, )
#undef CUMATRIX_ADD
  return all;
}

}  // namespace

std::vector<Builtin> DrawBuiltins() {
  std::vector<Builtin> all = WrittenOutDraws();
  std::ranges::move(ListedDraws(), std::back_inserter(all));
  return all;
}

}  // namespace kaldi::internal::fusion
