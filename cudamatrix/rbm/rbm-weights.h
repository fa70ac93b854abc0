// Weights that make a family of near copies count as one example.
#pragma once

#include <functional>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// For each row, 1 / the number of rows, itself included, that agree with it in at least the share
/// `identity` of the columns. `indexes` are whole numbers from 0 to 255. It runs on the selected
/// device, and compares all pairs. `progress` gets the share of the work that is done, up to 1.
Vector<float> SequenceWeights(const MatrixBase<float>& indexes, double identity,
                              const std::function<void(double)>& progress = {});

}  // namespace kaldi
