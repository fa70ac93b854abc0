// CuRand's distributions as a table, for a program that chooses one while it runs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cudamatrix/cu-rand-class.h"

namespace kaldi {

/// # Distributions by name
///
/// With `cudamatrix/distributions.h`, a program can list the distributions and choose one at run
/// time. The names, the parameters and their defaults are those of [rand-matrix](docs/tools.md).
///
/// ```cpp
/// for (const Distribution& distribution : Distributions()) {
///   std::cout << distribution.name << ':';
///   for (const auto& parameter : distribution.parameters) std::cout << ' ' << parameter.name;
///   std::cout << '\n';
/// }
///
/// CuMatrix<float> means(100, 40), counts(100, 40);
/// CuRand<float> rand(/*seed=*/42);
/// FillByName("gamma", {{"shape", 2}, {"scale", 50}}, &rand, &means);
/// FillByName("poisson", {{"mean", means}}, &rand, &counts);
/// ```

/// One parameter of a Distribution.
struct DistributionParameter {
  /// Whether a parameter must be a number, must be an array, or may be either.
  enum Form { kNumberOrArray, kNumber, kArray };

  std::string name;                     ///< As FillByName takes it.
  std::optional<double> default_value;  ///< A parameter that has none must be given.
  Form form = kNumberOrArray;           ///< What it may be.
};

/// One entry of the list of distributions.
struct Distribution {
  /// What the parameters of a distribution look like.
  enum Kind {
    /// Each is a number, or a matrix or vector of the target's shape. Most are of this kind.
    kPerElement,
    /// `uniform`, `normal` and `permutation`. Each parameter is a number.
    kOfNumbers,
    /// `categorical`, `categorical-logits`, `multinomial` and `dirichlet`. The first parameter has
    /// a row for each draw, or one row for all. `n` is a number, or has a value for each row.
    kOfWeights,
    /// `multivariate-normal`. `mean` is a number or such rows, and `cov` is a square matrix.
    kOfCovariance,
    /// `choice`. `a` is the number of items, and `replace` is 1 or 0. `p` is a row of weights, or a
    /// number if they are equal.
    kOfItems,
    /// `shuffle`. Its parameter is an array of the target's shape.
    kOfRows
  };
  /// What is true of every draw: nothing more, that it is a whole number, that it lies strictly
  /// between two bounds, or that it may also equal them. The upper bound is the last parameter.
  enum Range { kReals, kWholeNumbers, kInsideBounds, kUpToBounds };

  std::string name;                               ///< Such as "gamma".
  Kind kind;                                      ///< What its parameters look like.
  Range range;                                    ///< What is true of its draws.
  std::vector<DistributionParameter> parameters;  ///< In order.
  size_t place_of_low_bound = 0;  ///< The lower bound's index in `parameters`, if there is one.

  /// Whether it has a parameter of that name.
  bool Takes(std::string_view parameter) const;
};

/// All the distributions.
const std::vector<Distribution>& Distributions();
/// Finds one distribution. An unknown name throws.
const Distribution& DistributionNamed(std::string_view name);

/// The values of a distribution's parameters, by name.
template <class Real>
using NamedParameters = std::map<std::string, RandParameter<Real>>;

namespace internal {
template <class Real>
void FillSpanByName(std::string_view name, const NamedParameters<Real>& parameters,
                    CuRand<Real>* rand, const Span<Real>& target);
}

/// Fills any matrix, vector or view with the values that CuRand's own call would give. An unknown
/// name, a missing parameter and a number that is not valid all throw. An element that is not valid
/// gives NaN; CheckParameterValues finds those.
///
/// The target of `categorical` and `categorical-logits` is a vector or a single column, and
/// receives the picks as reals. On a GPU that fill waits for the device.
template <class Traits, class Real, class Self>
void FillByName(std::string_view distribution,
                const internal::NotDeduced<NamedParameters<Real>>& parameters, CuRand<Real>* rand,
                internal::DenseMembers<Traits, Real, Self>* target) {
  internal::FillSpanByName(distribution, parameters, rand, SpanOf(*target));
}

}  // namespace kaldi
