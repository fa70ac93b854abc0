// Finds where an objective compares data with a model.
#pragma once

#include "cudamatrix/swarm/formula-trees.h"

namespace kaldi::internal::swarm {

FitSeries FitSeriesAt(const FormulaTrees& trees, const Span<double>& point);

}  // namespace kaldi::internal::swarm
