#pragma once

#include <iosfwd>
#include <limits>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// # Training reports

/// How a model scores during training, on its training rows and on the held-out ones. A score that
/// does not apply is NaN.
struct RbmReport {
  int32 epoch;  ///< The number of epochs so far.
  /// As ReconstructionError gives it.
  double reconstruction_error, held_out_reconstruction_error;
  /// As PseudoLogLikelihood gives it, for Bernoulli visible units.
  double pseudo_log_likelihood, held_out_pseudo_log_likelihood;
  /// The mean free energy of the held-out rows, minus that of the training rows. A rise shows
  /// overfitting.
  double free_energy_gap;
  /// The log-likelihood under the running average of the parameters. About ten of a run's reports
  /// have it.
  double log_likelihood = std::numeric_limits<double>::quiet_NaN();
  double held_out_log_likelihood = std::numeric_limits<double>::quiet_NaN();

  /// The scores that apply, as a line for a log.
  std::string Text() const;
};

/// Plots the scores against the epoch, as SVG. It needs at least one report.
void WriteRbmCurves(std::ostream& os, const std::vector<RbmReport>& reports);

}  // namespace kaldi
