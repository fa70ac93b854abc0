// Checks on the host that a parameter follows its Rule, with the reason if it does not.
#pragma once

#include <string>

#include "kernels/random/rules.h"

namespace kaldi::internal {

/// Whether `value` is in the domain both as it is and rounded to Real.
template <class Real, class T>
bool Suits(Domain domain, T value) {
  return IsIn<Real>(domain, value) && IsIn<Real>(domain, static_cast<Real>(value));
}

/// The shortest text of the value.
std::string ParameterText(long double value);

/// For a value that does not suit: such as "must be from 0 to 1, not 2". If float is to blame, it
/// says to use `way_to_double`.
template <class Real>
std::string Objection(Domain domain, long double value, const std::string& way_to_double);

/// Such as "high (1) is below low (2)".
std::string OutOfOrder(const Rule& low_rule, long double low, const Rule& high_rule,
                       long double high);

/// Throws unless `wanted` can be chosen from `items`.
void CheckCanChoose(const char* call, int64 wanted, int64 items, bool replace);

}  // namespace kaldi::internal
