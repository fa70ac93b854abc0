#pragma once

#include <iosfwd>
#include <limits>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// How a model in training scores on its own rows, and on those held out. A score that does not
/// apply is NaN.
struct RbmReport {
  int32 epoch;
  double reconstruction_error, held_out_reconstruction_error;
  double pseudo_log_likelihood, held_out_pseudo_log_likelihood;  ///< For Bernoulli visible units.
  double free_energy_gap;  ///< Held out minus training. A rise shows overfitting.
  /// Of the running average of the parameters, in about ten of a run's reports.
  double log_likelihood = std::numeric_limits<double>::quiet_NaN();
  double held_out_log_likelihood = std::numeric_limits<double>::quiet_NaN();

  /// The scores that apply, as a line for a log.
  std::string Text() const;
};

/// Draws the scores against the epoch, as SVG. It needs one report or more.
void WriteRbmCurves(std::ostream& os, const std::vector<RbmReport>& reports);

}  // namespace kaldi
