// The totals of functions.h.
#include "cudamatrix/expr/functions.h"
#include "cudamatrix/expr/node.h"

namespace kaldi::expr {

using namespace internal::fusion;

namespace {

/// What a total runs over, and what it leaves.
struct Reduction {
  Reduction(const Shape& shape, Axis axis) : kept(shape) {
    const int32 number = axis.number.value_or(0);
    if (axis.number && (number >= shape.rank || number < -shape.rank))
      CUMATRIX_THROW << "the shape " << shape << " has no axis " << number;
    if (axis.number && shape.rank == 2) over = number % 2 == 0 ? Over::kEachColumn : Over::kEachRow;
    if (over != Over::kEachRow) count *= std::exchange(kept.rows, 1);
    if (over != Over::kEachColumn) count *= std::exchange(kept.cols, 1);
    if (over != Over::kEverything) dropped = kept.Size();
  }

  Over over = Over::kEverything;
  int64 count = 1;
  Shape kept, dropped;
};

Expr Total(Reducer reducer, const Expr& x, Axis axis, Dims dims) {
  if (x.ItsShape().rank == 0 && NodeOf(x)->is_open)
    CUMATRIX_THROW << "nothing in this total has a shape; give its draw a size";
  const Reduction reduction(x.ItsShape(), axis);
  const Shape& shape = dims == kKeepDims ? reduction.kept : reduction.dropped;
  const bool picks = reducer == Reducer::kMin || reducer == Reducer::kMax;
  if (reduction.count == 0 || shape.Size() == 0) {
    if (picks && shape.Size() > 0) CUMATRIX_THROW << "no values have no minimum or maximum";
    if (reducer == Reducer::kMean) return Filled(NAN, shape);
    return Filled(reducer == Reducer::kSum ? 0 : 1, shape);
  }
  const Over over = shape.Size() == 1 ? Over::kEverything : reduction.over;
  const bool is_turned = shape.rows != reduction.kept.rows;
  const auto total = NewClosingNode({.op = Op::kTotal, .reducer = reducer, .over = over}, x,
                                    is_turned ? reduction.kept : shape);
  total->is_truth = picks && NodeOf(x)->is_truth;
  return Expr(is_turned ? NewClosingNode({.op = Op::kTranspose}, Expr(total), shape) : total);
}

}  // namespace

Expr Sum(const Expr& x, Axis axis, Dims dims) { return Total(Reducer::kSum, x, axis, dims); }
Expr Mean(const Expr& x, Axis axis, Dims dims) { return Total(Reducer::kMean, x, axis, dims); }
Expr Prod(const Expr& x, Axis axis, Dims dims) { return Total(Reducer::kProduct, x, axis, dims); }
Expr Min(const Expr& x, Axis axis, Dims dims) { return Total(Reducer::kMin, x, axis, dims); }
Expr Max(const Expr& x, Axis axis, Dims dims) { return Total(Reducer::kMax, x, axis, dims); }
Expr Any(const Expr& x, Axis axis, Dims dims) { return Sum(x != 0, axis, dims) != 0; }
Expr All(const Expr& x, Axis axis, Dims dims) { return Sum(x == 0, axis, dims) == 0; }

Expr Var(const Expr& x, Axis axis, Dims dims, double ddof) {
  const Expr mean_square = Mean(Square(x - Mean(x, axis, kKeepDims)), axis, dims);
  const auto count = static_cast<double>(Reduction(x.ItsShape(), axis).count);
  return ddof == 0 ? mean_square : mean_square * (count / std::max(count - ddof, 0.0));
}

Expr Std(const Expr& x, Axis axis, Dims dims, double ddof) {
  return Sqrt(Var(x, axis, dims, ddof));
}

}  // namespace kaldi::expr
