#include "cudamatrix/expr/narrowing.h"

#include "cudamatrix/distribution-table.h"
#include "cudamatrix/expr/draws.h"
#include "cudamatrix/expr/functions.h"
#include "cudamatrix/expr/node.h"

namespace kaldi::internal::fusion {
namespace {

/// The gap between the two values of `type` around x.
Expr GapAt(const Expr& x, Type type) {
  if (IsInteger(type)) return 1;
  const bool is_half = type == Type::kFloat16, is_float = type == Type::kFloat;
  const Expr epsilon = is_half ? 0x1p-10 : (is_float ? 0x1p-23 : 0x1p-7);
  const Expr least = is_half ? 0x1p-24 : (is_float ? 0x1p-149 : 0x1p-133);
  return Applied(Function::kSpacing, {&x, &epsilon, &least});
}

/// The least value of `type` from `bound` on, or above it if `is_open`.
Expr FirstFrom(const Expr& bound, bool is_open, Type type) {
  const Expr allowed = is_open ? NextAfter(bound, HUGE_VAL) : bound;
  const Expr gap = GapAt(allowed, type);
  return Ceil(allowed / gap) * gap;
}

Expr KeptInBounds(const Expr& x, const Node& draw, Type type) {
  const Expr low = draw.arity == 0
                       ? Expr(0)
                       : Expr(draw.arguments[EntryOf(draw.distribution).PlaceOfLowBound()]);
  const Expr high = draw.arity == 0 ? Expr(1) : Expr(draw.arguments[draw.arity - 1]);
  const Expr kept = KeptWithin(x, low, high, draw.distribution == DistributionId::kUniform, type);
  if (AsNumber(kept) != nullptr)
    CUMATRIX_THROW << "the target's type has no value between low and high";
  return kept;
}

}  // namespace

Expr KeptWithin(const Expr& x, const Expr& low, const Expr& high, bool are_open, Type type) {
  const Expr first = FirstFrom(low, are_open, type), last = 0 - FirstFrom(-high, are_open, type);
  const Expr has_room = first <= last;
  const double* is_known = AsNumber(has_room);
  if (is_known == nullptr) return Where(has_room, Clip(x, first, last), NAN);
  return *is_known != 0 ? Clip(x, first, last) : Expr(NAN);
}

Expr ReadyToNarrow(const Expr& value, const Shape& shape, Type type, expr::Rounding rounding) {
  if (type == Type::kDouble || type == Type::kBool) return value;
  Expr ready = value;
  if (rounding == expr::Rounding::kStochastic) {
    const Expr gap = GapAt(value, type), uniform = InTurn(expr::Uniform(shape), INT32_MAX);
    ready = Applied(Function::kRoundAtRandom, {&value, &gap, &uniform});
  }
  const Node& root = *NodeOf(value);
  const bool is_bounded =
      root.op == Op::kDraw && EntryOf(root.distribution).range >= Distribution::kInsideBounds;
  return is_bounded && !IsInteger(type) ? KeptInBounds(ready, root, type) : ready;
}

}  // namespace kaldi::internal::fusion
