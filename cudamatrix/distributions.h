// CuRand's distributions as a table, for a program that chooses one while it runs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cudamatrix/cu-rand-class.h"

namespace kaldi {

struct DistributionParameter {
  enum Form { kNumberOrArray, kNumber, kArray };

  std::string name;
  std::optional<double> default_value;  ///< A parameter that has none must be given.
  Form form = kNumberOrArray;
};

struct Distribution {
  enum Kind {
    kPerElement,  ///< A parameter is a number, or has a value for each element.
    kOfNumbers,   ///< A parameter is a number.
    /// The first parameter has a row of weights for each row of the target, or one for all. Any
    /// other is a number, or has a value for each row.
    kOfWeights,
    kOfCovariance,  ///< A mean, which is like such weights or a number, and a square matrix.
    kOfItems,       ///< Their number, whether to replace them, and a number or one row of weights.
    kOfRows         ///< An array of the target's shape.
  };
  /// What holds of every draw. The upper bound is the last parameter.
  enum Range { kReals, kWholeNumbers, kInsideBounds, kUpToBounds };

  std::string name;
  Kind kind;
  Range range;
  std::vector<DistributionParameter> parameters;
  size_t place_of_low_bound = 0;  ///< Among the parameters, if the range has bounds.

  bool Takes(std::string_view parameter) const;
};

const std::vector<Distribution>& Distributions();
/// An unknown name throws.
const Distribution& DistributionNamed(std::string_view name);

template <class Real>
using NamedParameters = std::map<std::string, RandParameter<Real>>;

namespace internal {
template <class Real>
void FillSpanByName(std::string_view name, const NamedParameters<Real>& parameters,
                    CuRand<Real>* rand, const Span<Real>& target);
}

/// Fills any matrix, vector or view with the values of CuRand's own call. A name or a number that
/// is not valid throws. Such an element does not; CheckParameterValues finds those.
template <class Traits, class Real, class Self>
void FillByName(std::string_view distribution,
                const internal::NotDeduced<NamedParameters<Real>>& parameters, CuRand<Real>* rand,
                internal::DenseMembers<Traits, Real, Self>* target) {
  internal::FillSpanByName(distribution, parameters, rand, SpanOf(*target));
}

}  // namespace kaldi
