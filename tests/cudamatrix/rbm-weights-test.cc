#include "cudamatrix/rbm/rbm-weights.h"

#include <random>

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RbmWeights);

/// Copies of a few rows, with a fifth of the places changed by one bit.
Matrix<float> NearCopies(int32 rows, int32 cols) {
  std::mt19937 random(rows + cols);
  Matrix<float> indexes(rows, cols);
  for (int32 r = 0; r < rows; ++r) {
    for (int32 c = 0; c < cols; ++c) {
      const uint32 flip = random() % 5 == 0 ? 1U << random() % 8 : 0;
      indexes(r, c) = static_cast<float>((r % 3 * (37 * c + 255) % 256) ^ flip);
    }
  }
  return indexes;
}

std::vector<float> PlainWeights(const MatrixBase<float>& indexes, int32 percent) {
  std::vector<float> weights;
  const int32 cols = indexes.NumCols();
  for (int32 r = 0; r < indexes.NumRows(); ++r) {
    float count = 0;
    for (int32 s = 0; s < indexes.NumRows(); ++s) {
      const float *own = indexes.RowData(r), *other = indexes.RowData(s);
      int32 same = 0;
      for (int32 c = 0; c < cols; ++c) same += own[c] == other[c] ? 1 : 0;
      count += 100 * same >= percent * cols ? 1 : 0;
    }
    weights.push_back(1 / count);
  }
  return weights;
}

TEST_P(RbmWeights, MatchAPlainLoop) {
  const std::pair<int32, int32> shapes[] = {{1, 1},     {63, 3},   {64, 4},   {65, 5},  {129, 27},
                                            {1089, 10}, {70, 252}, {70, 253}, {66, 600}};
  for (const auto& [rows, cols] : shapes) {
    const Matrix<float> wider = NearCopies(rows, cols + 1);
    const SubMatrix<float> indexes = wider.ColRange(1, cols);
    for (const int32 percent : {0, 2, 65, 80, 100}) {
      EXPECT_EQ(ValuesOf(SequenceWeights(indexes, percent / 100.0)), PlainWeights(indexes, percent))
          << rows << " x " << cols << " at " << percent;
    }
  }
}

TEST_P(RbmWeights, TheShareIsNotRoundedUp) {
  Matrix<float> indexes(2, 100);
  for (int32 same = 99; same > 0; --same) {
    indexes(1, same) = 1;
    const double share = same / 100.0;
    EXPECT_EQ(SequenceWeights(indexes, share)(0), 0.5) << same;
    EXPECT_EQ(SequenceWeights(indexes, static_cast<float>(share))(0), 0.5) << same;
    EXPECT_EQ(SequenceWeights(indexes, share + 0.001)(0), 1) << same;
  }
}

TEST_P(RbmWeights, LongWorkGoesInPieces) {
  const int32 rows = OnGpu() ? 200001 : 24001, kinds = 1000;
  Matrix<float> indexes(rows, 2);
  for (int32 r = 0; r < rows; ++r) {
    const auto [high, low] = std::div(r % kinds, 256);
    indexes(r, 0) = static_cast<float>(high);
    indexes(r, 1) = static_cast<float>(low);
  }
  std::vector<double> shares;
  const Vector<float> weights =
      SequenceWeights(indexes, 1, [&](double share) { shares.push_back(share); });
  for (int32 r = 0; r < rows; ++r) {
    const int32 copies = rows / kinds + (r % kinds == 0 ? 1 : 0);
    ASSERT_EQ(weights(r), 1 / static_cast<float>(copies)) << r;
  }
  ASSERT_GT(shares.size(), 1U);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
}

TEST_P(RbmWeights, RefuseWhatIsNoIndex) {
  Matrix<float> indexes(2, 3);
  EXPECT_TRUE(FailsWith([&] { SequenceWeights(indexes, 80); }, {"from 0 to 1, not 80"}));
  for (const float bad : {-1.0F, 0.5F, 256.0F, NAN}) {
    indexes(1, 2) = bad;
    EXPECT_TRUE(FailsWith([&] { SequenceWeights(indexes, 0.8); }, {"row 2, column 3"}));
  }
  EXPECT_EQ(SequenceWeights(Matrix<float>(), 0.8).Dim(), 0);
}

}  // namespace
}  // namespace kaldi::test
