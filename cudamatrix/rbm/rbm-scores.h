#pragma once

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

// `data` is in the model's units and in host memory. Each of the ranks has all of it, works on a
// stripe of its rows, and gets the whole result.

/// The hidden means for each row.
Matrix<float> HiddenFeatures(const Rbm& model, const MatrixBase<float>& data,
                             const Communicator& ranks = {});
/// F(v) for each row, as Rbm::FreeEnergy gives it.
Vector<double> FreeEnergies(const Rbm& model, const MatrixBase<float>& data,
                            const Communicator& ranks = {});

// The rest are means over the rows.

double MeanFreeEnergy(const Rbm& model, const MatrixBase<float>& data,
                      const Communicator& ranks = {});

/// The squared error for one unit, after going to the hidden means and back.
double ReconstructionError(const Rbm& model, const MatrixBase<float>& data,
                           const Communicator& ranks = {});

/// For binary data: the sum over the units of log p(unit | the others), estimated from one unit of
/// each row. It needs no log Z, and tends to rise with the likelihood.
double PseudoLogLikelihood(const Rbm& model, const MatrixBase<float>& data,
                           const Communicator& ranks = {});

/// Of the data before any scaling, so that of Gaussian units is a density in the data's own terms.
double MeanLogLikelihood(const Rbm& model, double log_z, const MatrixBase<float>& data,
                         const VectorBase<float>& weights = Vector<float>(),
                         const Communicator& ranks = {});

}  // namespace kaldi
