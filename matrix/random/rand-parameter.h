#pragma once

#include <optional>
#include <type_traits>

#include "matrix/dense-members.h"

namespace kaldi {

/// A parameter of a distribution. A number converts to it, and so does a matrix or vector with a
/// value for each element. It only refers to that object, so it must not outlive it.
template <class Real>
struct RandParameter {
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  RandParameter(Number value) : number(value) {}
  template <class Traits, class Self>
  RandParameter(const internal::DenseMembers<Traits, Real, Self>& values)
      : elements(SpanOf(values)) {}

  /// Not yet rounded, so that a count too large for Real is refused, not changed.
  long double number = 0;
  std::optional<internal::Span<Real>> elements;
};

}  // namespace kaldi
