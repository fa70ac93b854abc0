// The variables that a search may change, and the points that it finds.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/random/stream.h"
#include "kernels/random/variates.h"

namespace kaldi::internal::swarm {

using Numbers = std::vector<double>;

inline double DrawShare(RandStream* random) {
  return UniformVariate<double>::Convert(random->NextBlock().at);
}

/// No range is empty.
struct Space {
  Numbers lower, upper;
  Numbers is_integer;  ///< 1 or 0.
  double epsilon = 0;  ///< Of the objective's precision.

  int32 Dim() const { return static_cast<int32>(lower.size()); }
  double Width(int32 i) const { return upper[i] - lower[i]; }
  bool IsInteger(int32 i) const { return is_integer[i] != 0; }
  int32 NumIntegers() const { return static_cast<int32>(std::ranges::count(is_integer, 1)); }
  bool IsFloat() const { return epsilon > 1e-10; }

  /// The nearest value that the objective can be given. NaN gives the lower bound.
  double Allowed(int32 i, double x) const {
    const double inside = std::min(upper[i], std::max(lower[i], x));
    if (IsInteger(i)) return std::rint(inside) + 0;
    return IsFloat() ? static_cast<float>(inside) : inside;
  }
  /// The value that far along the range, where each integer has an equal share.
  double At(int32 i, double share) const {
    return Allowed(i, lower[i] - is_integer[i] / 2 + share * (Width(i) + is_integer[i]));
  }
};

struct Point {
  Numbers x;
  /// Both are infinite unless the value and every constraint are finite.
  double value = HUGE_VAL, violation = HUGE_VAL;
  Numbers constraints = {};

  bool IsFinite() const { return value < HUGE_VAL; }
  bool IsFeasible() const { return violation == 0; }
  double FeasibleValue() const { return IsFeasible() ? value : HUGE_VAL; }
  bool Beats(const Point& other) const {
    return violation != other.violation ? violation < other.violation : value < other.value;
  }
};

/// Whether two searches found the same thing: nearly the same value, or nearly the same place.
inline bool Agree(const Space& space, const Point& a, const Point& b) {
  if (!a.IsFeasible() || !b.IsFeasible()) return false;
  const double closeness = space.IsFloat() ? 1e-3 : 1e-6, likeness = space.IsFloat() ? 1e-6 : 1e-9;
  if (std::abs(a.value - b.value) <= likeness * std::abs(a.value)) return true;
  for (int32 i = 0; i < space.Dim(); ++i) {
    const double size = std::min(std::abs(a.x[i]) + 1e-2 * space.Width(i), space.Width(i));
    if (std::abs(a.x[i] - b.x[i]) > (space.IsInteger(i) ? 0 : closeness * size)) return false;
  }
  return true;
}

/// One number that orders points as Beats does, for a method that knows nothing of constraints.
template <class Real>
struct Merit {
  static constexpr double kUnit = sizeof(Real) == sizeof(float) ? 0x1p112 : 0x1p1008;
  static constexpr double kLogOffset = 800, kLeastInfeasible = 32 * kUnit;

  static Real Of(double value, double violation) {
    return static_cast<Real>(violation == 0 ? value
                                            : kUnit * (kLogOffset + portable::Log(violation)));
  }
};

}  // namespace kaldi::internal::swarm
