// The elementary functions of the host's own steps. C libraries differ in their last bits, so a
// repeatable call takes the portable ones.
#pragma once

#include <cmath>

#include "base/repeatable.h"
#include "kernels/functions/exponentials.h"
#include "kernels/functions/trigonometry.h"

namespace kaldi::internal::host {

inline double Log(double x) { return CuRepeatable::IsOn() ? portable::Log(x) : std::log(x); }

inline double Pow(double x, double y) {
  return CuRepeatable::IsOn() ? portable::Power(x, y) : std::pow(x, y);
}

inline double Hypot(double x, double y) {
  return CuRepeatable::IsOn() ? portable::Hypot(x, y) : std::hypot(x, y);
}

inline double Atan2(double y, double x) {
  return CuRepeatable::IsOn() ? portable::Atan2(y, x) : std::atan2(y, x);
}

inline double Sin(double x) {
  return CuRepeatable::IsOn() ? portable::SinCos<false>(x).sine : std::sin(x);
}

inline double Cos(double x) {
  return CuRepeatable::IsOn() ? portable::SinCos<false>(x).cosine : std::cos(x);
}

}  // namespace kaldi::internal::host
