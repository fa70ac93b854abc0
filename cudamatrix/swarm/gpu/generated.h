// The kernels of a formula, each of which NVRTC compiles when it is first needed.
#pragma once

#include <optional>
#include <string>

#include "cudamatrix/expr/gpu/prelude.h"
#include "cudamatrix/swarm/gpu/steps.h"
#include "cudamatrix/swarm/ops/formula-operands.h"

namespace kaldi::internal::swarm {

extern const Prelude kPrelude;

/// As GpuObjective, for what formula-source.h writes. They do nothing if there is no NVRTC.
template <class Real>
struct GeneratedObjective {
  static bool Evaluate(const std::string& code, const FormulaOperands<Real>& operands,
                       const Span<Real>& points, Real* values);
  static std::optional<FlightLog<Real>> Fly(const std::string& code,
                                            const FormulaOperands<Real>& operands,
                                            const Flight<Real>& flight);

  /// What follows the prelude, and the instance in it of a kernel such as "FlightKernel".
  static std::string SourceOf(const std::string& code);
  static std::string InstanceOf(const std::string& kernel);
};

}  // namespace kaldi::internal::swarm
