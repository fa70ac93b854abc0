#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "cudamatrix/distributions.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// # Checking parameters before a fill
///
/// A fill gives NaN for an element that is not valid. To get an error that names its row and column
/// instead, check the values on the host first, with `cudamatrix/distribution-checks.h`:
///
/// ```cpp
/// Matrix<double> trials(2, 3);
/// trials(1, 2) = -4;
/// try {
///   CheckParameterValues<float>(DistributionNamed("binomial"),
///                               {{"the trials", trials}, {"the probability", 0.5}});
/// } catch (const KaldiFatalError& error) {
///   std::cout << error.what() << '\n';  // the trials, row 2, column 3: n must be a whole ...
/// }
/// ```

/// A parameter to check. Its `value` is a number, or refers to a host matrix of either precision,
/// which it must not outlive.
struct HostParameter {
  HostParameter(std::string name, long double number) : label(std::move(name)), value(number) {}
  template <class Real>
  HostParameter(std::string name, const MatrixBase<Real>& elements)
      : label(std::move(name)), value(&elements) {}

  /// The value at a position. A number is the same everywhere.
  long double At(int32 row, int32 col) const;

  std::string label;  ///< What messages call it.
  std::variant<long double, const MatrixBase<float>*, const MatrixBase<double>*> value;
};

/// Throws unless every value suits a fill of `Real`. The message names the row and the column,
/// counting from 1. `given` has all of the distribution's parameters, in order. If a value needs
/// double precision, the message advises `way_to_double`.
template <class Real>
void CheckParameterValues(const Distribution& distribution, const std::vector<HostParameter>& given,
                          const std::string& way_to_double = "double");

}  // namespace kaldi
