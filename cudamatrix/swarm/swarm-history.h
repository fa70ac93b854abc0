// A swarm's best value after each iteration, as a file.
#pragma once

#include <iosfwd>

#include "cudamatrix/swarm/swarm.h"

namespace kaldi {

/// # Writing a swarm's history

/// Writes the best value after each iteration as CSV, with the columns `iteration`, `evaluations`
/// and `best_value`.
template <class Real>
void WriteSwarmHistory(std::ostream& os, const Swarm<Real>& swarm);

/// Plots the same as SVG, on a logarithmic scale if the values allow that.
template <class Real>
void WriteSwarmCurve(std::ostream& os, const Swarm<Real>& swarm);

}  // namespace kaldi
