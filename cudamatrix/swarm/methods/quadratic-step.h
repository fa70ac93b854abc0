// The step d that minimises g'd + d'Bd / 2 within linear constraints, by active sets in the dual.
#pragma once

#include <functional>
#include <optional>

#include "cudamatrix/swarm/methods/space.h"

namespace kaldi::internal::swarm {

/// value + slope'd is at most 0, or is 0.
struct LinearConstraint {
  Numbers slope;
  double value;
  bool is_equality;
};

struct QuadraticStep {
  Numbers step;
  Numbers multipliers;  ///< One for each constraint.
};

/// Multiplies by the inverse of B.
using InverseCurvature = std::function<Numbers(Numbers)>;

/// There is nothing if the constraints contradict each other.
std::optional<QuadraticStep> SolveQuadratic(const InverseCurvature& inverse,
                                            const Numbers& gradient,
                                            const std::vector<LinearConstraint>& constraints);

}  // namespace kaldi::internal::swarm
