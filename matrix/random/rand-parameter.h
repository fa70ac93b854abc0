#pragma once

#include <optional>
#include <type_traits>

#include "matrix/dense-members.h"

namespace kaldi {

/// What a distribution's parameter converts to: a number, or a matrix or vector with one for each
/// element. It is a view, so it must not outlive that object.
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
