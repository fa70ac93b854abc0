// Weights that make a family of near copies count as one example.
#pragma once

#include <functional>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// The weights of the tools' `--identity`, which make a family of near copies count as one example.
/// A row's weight is 1 divided by the number of rows, itself included, that agree with it in at
/// least the fraction `identity` of the columns.
///
/// `indexes` holds whole numbers from 0 to 255. The call compares all pairs of rows, on the
/// selected device. `progress` receives the fraction of the work that is done.
Vector<float> SequenceWeights(const MatrixBase<float>& indexes, double identity,
                              const std::function<void(double)>& progress = {});

}  // namespace kaldi
