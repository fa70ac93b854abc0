// Corrections to a model's biases from its annealed runs, where chains are too slow to guide
// training. Each correction gives the runs their weights under the new model.
#pragma once

#include <functional>

#include "cudamatrix/rbm/modes.h"

namespace kaldi::internal::rbm {

/// A run's weight goes whole into its mode's share, so this anneals again, a few times at most,
/// while one run has much of the weight. It gives the most even set.
Runs EvenRuns(const std::function<Runs()>& anneal);

/// Gives the modes the data's shares. Units that are steady within each mode take most of the
/// shift, so the modes keep their shapes.
void BalanceModes(const Communicator& ranks, const Modes& modes, uint64 seed, Runs* runs,
                  Rbm* model);

/// Raises the likelihood of the rows along the few directions in which they spread most, by
/// Newton's method on the runs (Geyer and Thompson, 1992). It gives the gain.
double BalanceRegions(const Communicator& ranks, const MatrixBase<float>& rows, uint64 seed,
                      Runs* runs, Rbm* model);

}  // namespace kaldi::internal::rbm
