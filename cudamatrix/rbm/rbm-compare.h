// How well a model's samples repeat the means and the correlations of its data.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// # Comparing samples with data

/// How one statistic of each column, or of each pair of columns, compares between the samples and
/// the data.
struct RbmMatch {
  int64 count = 0;  ///< The number of columns or pairs. With none, the four figures are NaN.
  /// Pearson's r, and the slope of the least-squares line. They are NaN if the values do not vary.
  double correlation = 0, slope = 0;
  double rms_difference = 0;  ///< The root mean square of the differences.
  /// What that would be if both sets of rows were independent draws from one distribution.
  double rms_noise = 0;
  /// The points to plot: at most 3,000, thinned only where they crowd.
  std::vector<double> in_data, in_samples;
};

/// How well samples reproduce the means and the correlations of the data.
struct RbmComparison {
  RbmMatch means, pairs;  ///< The means of the columns, and the correlations of their pairs.
  /// Whether the statistic of a pair is the connected correlation, `f_ij - f_i f_j`, as it is for
  /// one-hot columns. Otherwise it is Pearson's r.
  bool is_connected = false;
  /// The pairs come from at most 4,096 columns, which are evenly spaced among all.
  int32 num_columns = 0, num_paired_columns = 0;

  /// A line for the means and one for the pairs, with no newline after the last.
  std::string Text() const;
};

/// Compares samples with data, on the selected device, and gives the same bits on any.
/// `data_weights` may be empty.
///
/// For one-hot columns, `site_of_column` has the site of each, and pairs within a site are left
/// out. If it is empty, pairs with a column that is constant in the data are left out, and a column
/// that is constant only in the samples has correlations of 0 there.
RbmComparison CompareMoments(const MatrixBase<float>& samples, const MatrixBase<float>& data,
                             const VectorBase<float>& data_weights,
                             const std::vector<int32>& site_of_column);

/// Draws a comparison as two scatter plots, in SVG.
void WriteRbmComparison(std::ostream& os, const RbmComparison& comparison);

}  // namespace kaldi
