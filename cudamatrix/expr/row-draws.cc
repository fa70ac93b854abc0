// The draws of draws.h that work on whole rows.
#include "cudamatrix/expr/draw-nodes.h"
#include "cudamatrix/expr/draws.h"
#include "cudamatrix/expr/functions.h"
#include "matrix/random/rule-checks.h"

namespace kaldi {
namespace internal::fusion {
namespace {

void CheckFitsFill(const char* name, const Shape& shape) {
  CheckShape(shape);
  if (std::max(shape.rows, shape.cols) > INT32_MAX)
    CUMATRIX_THROW << name << ": " << shape << " has an axis longer than 2^31 - 1";
}

void CheckHasRows(const char* name, const char* what, const Shape& shape) {
  if (shape.rank == 0 || shape.Size() == 0) {
    CUMATRIX_THROW << name << ": " << what << " must be a vector or a matrix with "
                   << "elements, and have the shape " << shape;
  }
  CheckFitsFill(name, shape);
}

/// The shape of draws from `given`, whose one row may serve for all of `rows`.
Shape ShapeOfRows(const char* name, const Shape& given, std::optional<int64> rows) {
  const Shape shape = rows ? Shape(*rows, given.cols) : given;
  CheckFitsFill(name, shape);
  if (!BroadcastsTo(given, shape))
    CUMATRIX_THROW << name << ": parameters of the shape " << given << " do not give " << *rows
                   << " rows";
  return shape;
}

/// A draw whose shape need not be that of its parameters. With none, it is open.
Expr DrawnFrom(DistributionId distribution, std::initializer_list<const Expr*> parameters,
               const expr::DrawSize& size) {
  if (size) CheckShape(*size);
  const auto node = NewNode({.op = Op::kDraw, .distribution = distribution}, {});
  for (const Expr* parameter : parameters)
    AddArgument(*parameter, node.get(), /*broadcasts=*/false);
  node->shape = size.value_or(Shape());
  node->is_open = !size;
  CheckNumbers<double>(*node);
  return Expr(node);
}

}  // namespace
}  // namespace internal::fusion

namespace expr {

using namespace internal::fusion;
using internal::DistributionId;

Expr Categorical(const Expr& weights, const DrawSize& size) {
  const Shape& given = weights.ItsShape();
  CheckHasRows("categorical", "the weights", given);
  if (given.rank == 1) return DrawnFrom(DistributionId::kCategorical, {&weights}, size);
  if (size && *size != Shape(given.rows)) {
    CUMATRIX_THROW << "categorical: weights of the shape " << given << " give " << given.rows
                   << " draws, not " << *size;
  }
  return DrawnFrom(DistributionId::kCategorical, {&weights}, Shape(given.rows));
}

Expr CategoricalFromLogits(const Expr& logits, const DrawSize& size) {
  CheckHasRows("categorical", "the logits", logits.ItsShape());
  return Categorical(Exp(logits - Max(logits, Axis(-1), kKeepDims)), size);
}

Expr Multinomial(const Expr& n, const Expr& weights, std::optional<int64> rows) {
  CheckHasRows("multinomial", "the weights", weights.ItsShape());
  const Expr per_row = n.ItsShape().rank == 1 ? AsColumn(n) : n;
  if (per_row.ItsShape().cols != 1) {
    CUMATRIX_THROW << "multinomial: n must be a number or have one for each row, and has the shape "
                   << n.ItsShape();
  }
  Shape shape = Broadcast(per_row.ItsShape(), weights.ItsShape());
  if (rows) shape = {*rows, shape.cols};
  CheckFitsFill("multinomial", shape);
  return Drawn(DistributionId::kMultinomial, std::array{weights, per_row}, shape);
}

Expr Dirichlet(const Expr& alpha, std::optional<int64> rows) {
  CheckHasRows("dirichlet", "the alphas", alpha.ItsShape());
  return DrawnFrom(DistributionId::kDirichlet, {&alpha},
                   ShapeOfRows("dirichlet", alpha.ItsShape(), rows));
}

Expr MultivariateNormal(const Expr& mean, const Expr& covariance, std::optional<int64> rows) {
  constexpr const char* kName = "multivariate_normal";
  const Shape& square = covariance.ItsShape();
  if (square.rank != 2 || square.rows != square.cols || square.rows == 0)
    CUMATRIX_THROW << kName << ": the covariance must be a square matrix, and has the shape "
                   << square;
  const Expr means = mean.ItsShape().rank == 0 ? mean * Filled(1, Shape(square.cols)) : mean;
  if (means.ItsShape().cols != square.cols) {
    CUMATRIX_THROW << kName << ": a mean of the shape " << mean.ItsShape()
                   << " does not go with a covariance of the shape " << square;
  }
  return DrawnFrom(DistributionId::kMultivariateNormal, {&means, &covariance},
                   ShapeOfRows(kName, means.ItsShape(), rows));
}

Expr Permutation(int64 length, std::optional<int64> rows) {
  const Shape shape = rows ? Shape(*rows, length) : Shape(length);
  CheckFitsFill("permutation", shape);
  return DrawnFrom(DistributionId::kPermutation, {}, shape);
}

Expr Choice(int64 items, const DrawSize& size, bool replace) {
  internal::CheckCanChoose("choice", size ? size->Size() : 1, items, replace);
  if (replace) return Integer(0, static_cast<double>(std::max<int64>(items, 1) - 1), size);
  // The plan learns their number from its shape, and the fill from its value.
  const Expr all = Filled(static_cast<double>(items), Shape(items));
  return DrawnFrom(DistributionId::kChoice, {&all}, size);
}

Expr WeightedChoice(const Expr& weights, const DrawSize& size, bool replace) {
  const Shape& given = weights.ItsShape();
  if (given.rank != 1)
    CUMATRIX_THROW << "choice: the weights must be a vector, and have the shape " << given;
  CheckFitsFill("choice", given);
  internal::CheckCanChoose("choice", size ? size->Size() : 1, given.cols, replace);
  return DrawnFrom(replace ? DistributionId::kCategorical : DistributionId::kWeightedChoice,
                   {&weights}, size);
}

Expr ShuffledRows(const Expr& x) {
  const Shape& shape = x.ItsShape();
  if (shape.rank == 0) CUMATRIX_THROW << "a shuffle needs a vector or a matrix";
  CheckFitsFill("permutation", shape);
  return DrawnFrom(
      shape.rank == 1 ? DistributionId::kShuffledElements : DistributionId::kShuffledRows, {&x},
      shape);
}

}  // namespace expr
}  // namespace kaldi
