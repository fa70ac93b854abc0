#pragma once

#include <optional>

#include "cudamatrix/expr/expr.h"

namespace kaldi::expr {

/// # Random draws
///
/// Each draw stands for one fill by [CuRand](docs/api/random.md), and has that fill's values and
/// limits. A number that is not a valid parameter throws, and such an element gives NaN in its
/// place.
///
/// A draw that is used twice has the same values in both places. Draws that operators combine are
/// filled from left to right, each after its own parameters.
///
/// To fill a target of another type, evaluate a draw alone, as in `Evaluate(&halves, Uniform())`. A
/// uniform, triangular or truncated normal draw that is stored as a shorter real stays within its
/// bounds, so that example never gives 0 or 1.

/// The shape of a draw, as in `Normal(Shape(3, 4))`. Without one, a draw takes the shape of the
/// result, or of the operand of the reduction or transpose that it is in. So every element has a
/// value of its own.
using DrawSize = std::optional<Shape>;

/// Uniform values, strictly between 0 and 1, or between `low` and `high`.
Expr Uniform(const DrawSize& size = {});
Expr Uniform(const Expr& low, const Expr& high, const DrawSize& size = {});
/// Normal values, which are standard unless you give both parameters. `Normal(2)` and `Uniform(2)`
/// do not compile, since the number could be meant as a size.
Expr Normal(const DrawSize& size = {});
Expr Normal(const Expr& mean, const Expr& stddev, const DrawSize& size = {});
// One number might be meant as a parameter or as a size. Give both parameters, or a Shape.
Expr Uniform(double) = delete;
Expr Normal(double) = delete;

/// 1 with probability `p`, and otherwise 0. As in BinarizeProbs, an element of 1 or more gives 1,
/// and NaN gives 0.
Expr Bernoulli(const Expr& p, const DrawSize& size = {});
/// 0 with probability `p`, and otherwise `1 / (1 - p)`.
Expr DropoutMask(const Expr& p, const DrawSize& size = {});
/// Binomial or Poisson counts.
Expr Binomial(const Expr& n, const Expr& p, const DrawSize& size = {});
Expr Poisson(const Expr& mean, const DrawSize& size = {});
/// Uniform whole numbers from `low` to `high`, both included.
Expr Integer(const Expr& low, const Expr& high, const DrawSize& size = {});
/// The continuous distributions of CuRand's members, such as RandExponential.
Expr Exponential(const Expr& mean = 1, const DrawSize& size = {});
Expr Gamma(const Expr& shape, const Expr& scale = 1, const DrawSize& size = {});
Expr Beta(const Expr& alpha, const Expr& beta, const DrawSize& size = {});
Expr LogNormal(const Expr& mu = 0, const Expr& sigma = 1, const DrawSize& size = {});
Expr TruncatedNormal(const Expr& mean, const Expr& stddev, const Expr& low, const Expr& high,
                     const DrawSize& size = {});
Expr Laplace(const Expr& loc = 0, const Expr& scale = 1, const DrawSize& size = {});
Expr Logistic(const Expr& loc = 0, const Expr& scale = 1, const DrawSize& size = {});
Expr Gumbel(const Expr& loc = 0, const Expr& scale = 1, const DrawSize& size = {});
Expr Cauchy(const Expr& loc = 0, const Expr& scale = 1, const DrawSize& size = {});
Expr Weibull(const Expr& a, const DrawSize& size = {});
Expr Pareto(const Expr& a, const DrawSize& size = {});
Expr PowerLaw(const Expr& a, const DrawSize& size = {});
Expr Rayleigh(const Expr& scale = 1, const DrawSize& size = {});
Expr Triangular(const Expr& left, const Expr& mode, const Expr& right, const DrawSize& size = {});
Expr ChiSquare(const Expr& df, const DrawSize& size = {});
Expr NoncentralChiSquare(const Expr& df, const Expr& nonc, const DrawSize& size = {});
Expr StudentT(const Expr& df, const DrawSize& size = {});
Expr F(const Expr& dfnum, const Expr& dfden, const DrawSize& size = {});
Expr NoncentralF(const Expr& dfnum, const Expr& dfden, const Expr& nonc, const DrawSize& size = {});
Expr Wald(const Expr& mean, const Expr& scale, const DrawSize& size = {});
Expr VonMises(const Expr& mu, const Expr& kappa, const DrawSize& size = {});
/// The discrete distributions of CuRand's members, such as RandGeometric.
Expr Geometric(const Expr& p, const DrawSize& size = {});
Expr NegativeBinomial(const Expr& n, const Expr& p, const DrawSize& size = {});
Expr Hypergeometric(const Expr& ngood, const Expr& nbad, const Expr& nsample,
                    const DrawSize& size = {});
Expr Zipf(const Expr& a, const DrawSize& size = {});
Expr LogSeries(const Expr& p, const DrawSize& size = {});

/// Indexes that are drawn by weight. A vector of weights gives an index for each element of the
/// draw. A matrix gives a vector with an index for each of its rows. An index is -1 where the
/// weights are not valid.
Expr Categorical(const Expr& weights, const DrawSize& size = {});
/// The same, with the weights `exp(logits)`.
Expr CategoricalFromLogits(const Expr& logits, const DrawSize& size = {});
/// Distributes `n` trials by each row of weights. `n` is a number, or has one for each row. A
/// vector of weights serves for all of `rows`.
Expr Multinomial(const Expr& n, const Expr& weights, std::optional<int64> rows = {});
/// A row that sums to 1, for each row of `alpha`. A vector serves for all of `rows`.
Expr Dirichlet(const Expr& alpha, std::optional<int64> rows = {});
/// A normal row for each row of `mean`. A vector serves for all of `rows`. Evaluating it waits for
/// the device, and throws unless the covariance is symmetric and positive semidefinite.
Expr MultivariateNormal(const Expr& mean, const Expr& covariance, std::optional<int64> rows = {});
/// Uniform indexes from 0 to `items - 1`. Without `replace`, none appears twice in the whole draw.
Expr Choice(int64 items, const DrawSize& size = {}, bool replace = true);
/// Indexes that are drawn by a vector of weights, in the order drawn. All are -1 if the weights are
/// not valid, or if too few are above 0.
Expr WeightedChoice(const Expr& weights, const DrawSize& size = {}, bool replace = true);
/// The rows of a matrix, or the elements of a vector, in a random order.
Expr ShuffledRows(const Expr& x);
/// A random permutation of 0 to `length - 1`, or `rows` rows of them.
Expr Permutation(int64 length, std::optional<int64> rows = {});

}  // namespace kaldi::expr
