// A swarm's best value after each iteration, as a file.
#pragma once

#include <iosfwd>

#include "cudamatrix/swarm/swarm.h"

namespace kaldi {

/// The columns are iteration, evaluations and best_value.
template <class Real>
void WriteSwarmHistory(std::ostream& os, const Swarm<Real>& swarm);

/// Plots it as SVG, on a logarithmic scale if the values allow that.
template <class Real>
void WriteSwarmCurve(std::ostream& os, const Swarm<Real>& swarm);

}  // namespace kaldi
