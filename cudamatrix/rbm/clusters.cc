#include "cudamatrix/rbm/clusters.h"

#include <algorithm>
#include <numeric>

#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/rbm/weighted-picks.h"

namespace kaldi::internal::rbm {
namespace {

constexpr int32 kRounds = 6;

int32 CheapestOfTheFar(const std::vector<double>& distances, const std::vector<double>& costs) {
  const auto farthest = std::max_element(distances.begin(), distances.end());
  auto chosen = static_cast<int32>(farthest - distances.begin());
  for (int32 i = 0; i < std::ssize(costs); ++i) {
    if (distances[i] >= *farthest / 2 && costs[i] < costs[chosen]) chosen = i;
  }
  return chosen;
}

/// They are taken in turn by distance, by cost, and at random as in k-means++.
std::vector<int32> FirstCentres(const MatrixBase<float>& points, int32 count, uint64 seed,
                                const std::vector<double>& costs) {
  const Vector<float> half_squares = HalfSquares(points);
  const double negligible = 1e-4 * half_squares.Max();
  std::vector<double> distances(points.NumRows(), 4.0 * half_squares.Max() + 1);
  std::vector<int32> chosen;
  Vector<float> products(points.NumRows());
  RandStream rand(seed, 0, 0);
  while (std::ssize(chosen) < count && *std::max_element(distances.begin(), distances.end()) > 0) {
    const size_t turn = chosen.size() % 3;
    const int32 next = turn == 0   ? CheapestOfTheFar(distances, costs)
                       : turn == 1 ? CheapestOfTheFar(distances, {})
                                   : WeightedPicks(distances).At(NextUniform(&rand));
    chosen.push_back(next);
    products.AddMatVec(1, points, kNoTrans, points.Row(next), 0);
    for (int32 i = 0; i < points.NumRows(); ++i) {
      const double distance = double{half_squares(i)} + half_squares(next) - products(i);
      distances[i] = std::min(distances[i], distance > negligible ? distance : 0);
    }
  }
  return chosen;
}

Matrix<float> WithoutUnused(const MatrixBase<float>& centres, std::vector<int32> used) {
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  return RowsAt(centres, used);
}

}  // namespace

Vector<float> HalfSquares(const MatrixBase<float>& rows) {
  const CuRepeatable repeatable;
  Vector<float> squares(rows.NumRows());
  squares.AddDiagMat2(0.5F, rows, kNoTrans, 0);
  return squares;
}

Matrix<float> Closeness(const MatrixBase<float>& points, const MatrixBase<float>& centres) {
  const CuRepeatable repeatable;
  Matrix<float> closeness(points.NumRows(), centres.NumRows(), kUndefined);
  closeness.AddMatMat(1, points, kNoTrans, centres, kTrans, 0);
  closeness.AddVecToRows(-1, HalfSquares(centres));
  return closeness;
}

std::vector<int32> NearestCentres(const MatrixBase<float>& points,
                                  const MatrixBase<float>& centres) {
  const Matrix<float> closeness = Closeness(points, centres);
  std::vector<int32> nearest(points.NumRows());
  for (int32 i = 0; i < points.NumRows(); ++i) {
    const float* row = closeness.RowData(i);
    nearest[i] = static_cast<int32>(std::max_element(row, row + centres.NumRows()) - row);
  }
  return nearest;
}

Matrix<float> GroupMeans(const MatrixBase<float>& points, const std::vector<int32>& groups,
                         int32 num_groups) {
  std::vector<int32> sizes(num_groups);
  for (const int32 group : groups) ++sizes[group];
  Matrix<float> means(num_groups, points.NumCols());
  for (int32 i = 0; i < points.NumRows(); ++i)
    means.Row(groups[i]).AddVec(1 / static_cast<float>(sizes[groups[i]]), points.Row(i));
  return means;
}

Matrix<float> FindCentres(const MatrixBase<float>& points, int32 count, uint64 seed,
                          const std::vector<double>& costs) {
  const CuRepeatable repeatable;
  Matrix<float> centres = RowsAt(points, FirstCentres(points, count, seed, costs));
  for (int32 round = 0; round < kRounds; ++round) {
    const std::vector<int32> nearest = NearestCentres(points, centres);
    centres = WithoutUnused(GroupMeans(points, nearest, centres.NumRows()), nearest);
  }
  return WithoutUnused(centres, NearestCentres(points, centres));
}

}  // namespace kaldi::internal::rbm
