// Finds the values that a fill could not use, before it is made. Messages count from 1.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "cudamatrix/distributions.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// A parameter as its user gave it: a number, or a host matrix of either precision, which it must
/// not outlive.
struct HostParameter {
  HostParameter(std::string name, long double number) : label(std::move(name)), value(number) {}
  template <class Real>
  HostParameter(std::string name, const MatrixBase<Real>& elements)
      : label(std::move(name)), value(&elements) {}

  /// A number is the same at every place.
  long double At(int32 row, int32 col) const;

  std::string label;  ///< What messages call it.
  std::variant<long double, const MatrixBase<float>*, const MatrixBase<double>*> value;
};

/// Throws, naming the row and the column, unless every value suits a fill of Real. `given` has each
/// of the distribution's parameters, in order. If a value needs double, the message says to use
/// `way_to_double`.
template <class Real>
void CheckParameterValues(const Distribution& distribution, const std::vector<HostParameter>& given,
                          const std::string& way_to_double = "double");

}  // namespace kaldi
