// The standard test functions of global optimisation. docs/swarms.md gives their formulas.
#pragma once

#include <string>

#include "cudamatrix/swarm/swarm-objective.h"

namespace kaldi {

enum class SwarmFunction { kSphere, kRosenbrock, kRastrigin, kAckley, kGriewank, kSchwefel };

/// Such as "sphere". An unknown name throws.
std::string SwarmFunctionName(SwarmFunction function);
SwarmFunction ParseSwarmFunction(const std::string& name);

/// The function is usually searched from minus this to this.
double UsualBound(SwarmFunction function);

/// f(rotation * (x - shift)), where either may be empty. They are copied to the selected device.
/// It gives the same bits on every device. With no rotation it is fused into the loop.
template <class Real>
SwarmObjective<Real> BuiltInObjective(SwarmFunction function,
                                      const VectorBase<Real>& shift = Vector<Real>(),
                                      const MatrixBase<Real>& rotation = Matrix<Real>());

}  // namespace kaldi
