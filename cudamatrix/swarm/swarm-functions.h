// The standard test functions of global optimisation.
#pragma once

#include <string>

#include "cudamatrix/swarm/swarm-objective.h"

namespace kaldi {

/// # Built-in test functions

/// The standard test functions of global optimisation.
enum class SwarmFunction { kSphere, kRosenbrock, kRastrigin, kAckley, kGriewank, kSchwefel };

/// Converts a function to or from its name, such as "sphere". An unknown name throws.
std::string SwarmFunctionName(SwarmFunction function);
SwarmFunction ParseSwarmFunction(const std::string& name);

/// The function is usually searched from minus this value to plus it.
double UsualBound(SwarmFunction function);

/// The objective `f(rotation * (x - shift))`, where the shift and the rotation may be empty. They
/// are copied to the selected device. It gives the same bits on every device, and with no rotation
/// it is fused into the swarm's loop.
template <class Real>
SwarmObjective<Real> BuiltInObjective(SwarmFunction function,
                                      const VectorBase<Real>& shift = Vector<Real>(),
                                      const MatrixBase<Real>& rotation = Matrix<Real>());

}  // namespace kaldi
