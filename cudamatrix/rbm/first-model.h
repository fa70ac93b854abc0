// The model that a run starts from, with what it records of the data's columns.
#pragma once

#include "cudamatrix/rbm/rbm-fit.h"

namespace kaldi::internal::rbm {

/// Its weights and biases are 0.
Rbm ModelToSuit(const RbmFitData& data, const RbmFitOptions& options);

/// The model gains the data's names, and keeps only the constants that the data keeps to.
Rbm ModelAdopting(const RbmFitData& data, Rbm model);

}  // namespace kaldi::internal::rbm
