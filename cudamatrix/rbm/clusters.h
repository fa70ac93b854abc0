// k-means on the host, with the same result on any machine.
#pragma once

#include <vector>

#include "matrix/kaldi-matrix.h"

namespace kaldi::internal::rbm {

/// Half the squared length of each row.
Vector<float> HalfSquares(const MatrixBase<float>& rows);

/// For each point and centre: minus half their squared distance, plus a constant of the point.
Matrix<float> Closeness(const MatrixBase<float>& points, const MatrixBase<float>& centres);

std::vector<int32> NearestCentres(const MatrixBase<float>& points,
                                  const MatrixBase<float>& centres);

/// A row for each group, with the mean of its points, or 0.
Matrix<float> GroupMeans(const MatrixBase<float>& points, const std::vector<int32>& groups,
                         int32 num_groups);

/// Up to `count` centres, each of which is nearest to some point. A lone point that is far from the
/// rest gets one. If there are `costs`, so does a far point of low cost.
Matrix<float> FindCentres(const MatrixBase<float>& points, int32 count, uint64 seed,
                          const std::vector<double>& costs = {});

}  // namespace kaldi::internal::rbm
