#pragma once

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

/// # Scores and features
///
/// `data` holds visible states, in host memory. Each of the ranks needs all of it, works on a part
/// of its rows, and gets the whole result.

/// The hidden means of each row, as `rbm-transform` gives them.
Matrix<float> HiddenFeatures(const Rbm& model, const MatrixBase<float>& data,
                             const Communicator& ranks = {});
/// The free energy of each row, as `rbm-transform --free-energy` gives it.
Vector<double> FreeEnergies(const Rbm& model, const MatrixBase<float>& data,
                            const Communicator& ranks = {});

/// The mean free energy of the rows. Like the next two, it needs no log Z.
double MeanFreeEnergy(const Rbm& model, const MatrixBase<float>& data,
                      const Communicator& ranks = {});

/// The mean squared error of a unit, after going to the hidden means and back.
double ReconstructionError(const Rbm& model, const MatrixBase<float>& data,
                           const Communicator& ranks = {});

/// For binary data, the mean over the rows of the sum of `log p(unit | the others)`. It is
/// estimated from one unit of each row, and tends to rise with the likelihood.
double PseudoLogLikelihood(const Rbm& model, const MatrixBase<float>& data,
                           const Communicator& ranks = {});

/// The mean log-likelihood of the rows. Although `data` is scaled, the result is for the data
/// before scaling, so for Gaussian units it is a density in the data's own units.
double MeanLogLikelihood(const Rbm& model, double log_z, const MatrixBase<float>& data,
                         const VectorBase<float>& weights = Vector<float>(),
                         const Communicator& ranks = {});

}  // namespace kaldi
