// The means and correlations of weighted rows, and how much those vary from sample to sample.
#pragma once

#include <vector>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi::internal::rbm {

// Training uses these, whose means are in float, so a seed's model depends on how they round.
Vector<float> ColumnMeans(const MatrixBase<float>& data,
                          const VectorBase<float>& weights = Vector<float>());
Vector<float> ColumnStddevs(const MatrixBase<float>& data,
                            const VectorBase<float>& weights = Vector<float>());

/// It borrows the rows. Every result has the same bits on any device.
class ColumnMoments {
 public:
  /// `weights` may be empty. Throws unless all is finite, and some row has a positive weight.
  ColumnMoments(const MatrixBase<float>& rows, const VectorBase<float>& weights);

  double Mean(int32 column) const { return means_[column]; }
  /// Exactly 0 for a constant column.
  double Stddev(int32 column) const { return stddevs_[column]; }
  /// The number of rows of equal weight that would give a mean as precisely.
  double EffectiveRows() const;

  /// The mean of z_i^p z_j^q for each two of `columns`, where z is a standardised value, and is 0
  /// in a constant column. If p is q, only the lower triangle is set.
  Matrix<float> MeanProducts(const std::vector<int32>& columns, int32 p, int32 q) const;

 private:
  /// The rows from `first` on, as z^power times the root of their share.
  Matrix<float> Powers(const std::vector<int32>& columns, int32 first, int32 power) const;

  const MatrixBase<float>& rows_;
  std::vector<double> shares_, means_, stddevs_;
};

}  // namespace kaldi::internal::rbm
