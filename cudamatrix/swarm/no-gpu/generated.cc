// Takes the place of a formula's kernels in a build without the toolkit.
#include "cudamatrix/swarm/gpu/generated.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal::swarm {

template <class Real>
bool GeneratedObjective<Real>::Evaluate(const std::string&, const FormulaOperands<Real>&,
                                        const Span<Real>&, Real*) {
  Refuse();
}
template <class Real>
std::optional<FlightLog<Real>> GeneratedObjective<Real>::Fly(const std::string&,
                                                             const FormulaOperands<Real>&,
                                                             const Flight<Real>&) {
  Refuse();
}

template struct GeneratedObjective<float>;
template struct GeneratedObjective<double>;

}  // namespace kaldi::internal::swarm
