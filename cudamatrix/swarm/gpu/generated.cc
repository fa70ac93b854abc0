#include "cudamatrix/swarm/gpu/generated.h"

#include "cudamatrix/expr/gpu/kernels.h"
#include "cudamatrix/swarm/gpu/launches.h"

namespace kaldi::internal::swarm {
namespace {

template <class Real>
const gpu::LoadedKernel* GeneratedKernel(const std::string& code, const char* kernel) {
  using Objective = GeneratedObjective<Real>;
  return fusion::KernelOf(kPrelude, Objective::SourceOf(code), Objective::InstanceOf(kernel));
}

}  // namespace

template <class Real>
std::string GeneratedObjective<Real>::SourceOf(const std::string& code) {
  return std::string("using Real = ") + (portable::kIsFloat<Real> ? "float" : "double") +
         ";\nnamespace kaldi::internal::swarm {\n" + code +
         "}\nnamespace swarm = kaldi::internal::swarm;\n";
}

template <class Real>
std::string GeneratedObjective<Real>::InstanceOf(const std::string& kernel) {
  return "swarm::" + kernel + "<Real, swarm::Generated<swarm::Code>>";
}

template <class Real>
bool GeneratedObjective<Real>::Evaluate(const std::string& code,
                                        const FormulaOperands<Real>& operands,
                                        const Span<Real>& points, Real* values) {
  const gpu::LoadedKernel* kernel = GeneratedKernel<Real>(code, "EvaluateKernel");
  if (kernel != nullptr) LaunchEvaluation(*kernel, operands, points, values);
  return kernel != nullptr;
}

template <class Real>
std::optional<FlightLog<Real>> GeneratedObjective<Real>::Fly(const std::string& code,
                                                             const FormulaOperands<Real>& operands,
                                                             const Flight<Real>& flight) {
  return LaunchFlight(
      flight, operands, [&] { return GeneratedKernel<Real>(code, "ResidentKernel"); },
      [&] { return GeneratedKernel<Real>(code, "FlightKernel"); });
}

template struct GeneratedObjective<float>;
template struct GeneratedObjective<double>;

}  // namespace kaldi::internal::swarm
