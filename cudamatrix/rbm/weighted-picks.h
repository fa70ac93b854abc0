// Choosing rows in proportion to their weights, on the host.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/random/stream.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi::internal::rbm {

inline double NextUniform(RandStream* rand) { return ((*rand)() + 0.5) * 0x1p-32; }

class WeightedPicks {
 public:
  /// Some weight must be above 0.
  explicit WeightedPicks(std::vector<double> weights) : sums_(std::move(weights)) {
    std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
  }

  /// The item at this share of the total weight, which is above 0 and up to 1.
  int32 At(double share) const {
    return static_cast<int32>(
        std::lower_bound(sums_.begin(), sums_.end() - 1, share * sums_.back()) - sums_.begin());
  }

  /// Evenly spaced picks, so that each item comes within one of its due.
  std::vector<int32> Evenly(int32 count, double offset = 0.5) const {
    std::vector<int32> picks(count);
    for (int32 i = 0; i < count; ++i) picks[i] = At((i + offset) / count);
    return picks;
  }

 private:
  std::vector<double> sums_;
};

/// Empty weights stand for ones.
inline std::vector<double> WeightsOfRows(const VectorBase<float>& weights, int32 rows) {
  if (weights.Dim() == 0) return std::vector<double>(rows, 1);
  return {weights.Data(), weights.Data() + rows};
}

inline Matrix<float> RowsAt(const MatrixBase<float>& all, const std::vector<int32>& places) {
  if (places.empty()) return {};
  Matrix<float> some(static_cast<int32>(places.size()), all.NumCols(), kUndefined);
  some.CopyRows(all, places.data());
  return some;
}

/// All the rows, or `most` that are evenly spaced.
inline std::vector<int32> SomePlaces(int32 all, int32 most) {
  return WeightedPicks(std::vector<double>(all, 1)).Evenly(std::min(all, most));
}

inline Matrix<float> SomeRows(const MatrixBase<float>& all, int32 most) {
  return all.NumRows() <= most ? Matrix<float>(all) : RowsAt(all, SomePlaces(all.NumRows(), most));
}

inline Matrix<float> Stacked(const MatrixBase<float>& top, const MatrixBase<float>& bottom) {
  if (top.NumRows() == 0 || bottom.NumRows() == 0)
    return Matrix<float>(top.NumRows() == 0 ? bottom : top);
  Matrix<float> both(top.NumRows() + bottom.NumRows(), top.NumCols(), kUndefined);
  both.RowRange(0, top.NumRows()).CopyFromMat(top);
  both.RowRange(top.NumRows(), bottom.NumRows()).CopyFromMat(bottom);
  return both;
}

}  // namespace kaldi::internal::rbm
