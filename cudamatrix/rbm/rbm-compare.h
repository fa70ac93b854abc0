// How well a model's samples repeat the means and the correlations of its data.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// One statistic of each column or pair: its values in the samples against those in the data.
struct RbmMatch {
  int64 count = 0;  ///< With no columns or pairs, the four figures are NaN.
  /// Pearson's r, and the slope of the least-squares line. NaN where the values do not vary.
  double correlation = 0, slope = 0;
  double rms_difference = 0;
  /// What that would be if both sets of rows were independent draws from one distribution.
  double rms_noise = 0;
  /// The points to plot: at most 3,000, thinned only where they crowd.
  std::vector<double> in_data, in_samples;
};

struct RbmComparison {
  RbmMatch means, pairs;
  /// Whether the pairs have f_ij - f_i f_j, as one-hot columns do, and not Pearson's r.
  bool is_connected = false;
  /// Pairs are of at most 4,096 columns, evenly spaced among all.
  int32 num_columns = 0, num_paired_columns = 0;

  /// A line for the means and one for the pairs, with no line end after the last.
  std::string Text() const;
};

/// `data_weights` may be empty. `site_of_column` is empty, or has the site of each one-hot column,
/// and pairs within a site are then left out. Otherwise those with a column that is constant in the
/// data are, and one that is constant only in the samples has correlations of 0 there. It runs on
/// the selected device, and gives the same bits on any.
RbmComparison CompareMoments(const MatrixBase<float>& samples, const MatrixBase<float>& data,
                             const VectorBase<float>& data_weights,
                             const std::vector<int32>& site_of_column);

/// Two scatter plots, as SVG.
void WriteRbmComparison(std::ostream& os, const RbmComparison& comparison);

}  // namespace kaldi
