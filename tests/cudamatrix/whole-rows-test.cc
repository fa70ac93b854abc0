// Picks and permutations, on both sides of each length at which their method changes.
#include <numeric>
#include <random>

#include "cudamatrix/cu-rand-kernel.h"
#include "tests/support/expressions.h"
#include "tests/support/framed.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(WholeRows);

constexpr uint64 kRowsSeed = 31;

uint64 FirstLongWord(int64 element) {
  RandStream stream(kRowsSeed, 0, element);
  const uint64 high = stream();
  return high << 32 | stream();
}

/// Whole numbers, whose sums are exact, with runs of zeros.
template <class Real>
std::vector<Real> GappyWeights(int32 rows, int32 cols) {
  std::mt19937 engine(cols);
  std::vector<Real> weights(rows * cols);
  for (int32 i = 0; i < rows * cols; ++i) {
    if (i % cols / 40 % 3 != 1 && i % cols / 600 % 4 != 1)
      weights[i] = static_cast<Real>(engine() % 4);
  }
  return weights;
}

template <class Real>
std::vector<uint64> RunningSums(const Real* weights, int32 length) {
  std::vector<uint64> sums(weights, weights + length);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

int32 ExpectedPick(const std::vector<uint64>& sums, int64 draw) {
  if (sums.back() == 0) return -1;
  const auto point =
      static_cast<uint64>(__uint128_t{FirstLongWord(draw * std::ssize(sums))} * sums.back() >> 64);
  return static_cast<int32>(std::ranges::upper_bound(sums, point) - sums.begin());
}

TEST_P(WholeRows, APickInvertsItsRowsRunningSums) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 cols : {1, 2, 3, 4, 5, 8, 9, 1 << 17, (1 << 17) + 1}) {
      const int32 rows = cols < 10 ? 700 : 9;
      std::vector<Real> values = GappyWeights<Real>(rows, cols);
      std::fill_n(&values[cols], cols, 0);
      std::fill_n(&values[2 * cols], cols, 0);
      values[3 * cols - 1] = 1;
      std::vector<int32> expected, picks;
      for (int32 r = 0; r < rows; ++r)
        expected.push_back(ExpectedPick(RunningSums(&values[r * cols], cols), r));
      values[4 * cols - 1] = -1, values[4 * cols] = NAN, values[5 * cols + cols / 2] = INFINITY;
      expected[3] = expected[4] = expected[5] = -1;
      for (const Margins margins : kMargins) {
        SCOPED_TRACE(Describe(rows, cols, margins));
        const Framed<Real> weights(values, cols, margins);
        CuArray<int32> picked;
        CuRand<Real>(kRowsSeed, RandEngine::kPhilox).RandCategorical(&picked, weights.view);
        picked.CopyToVec(&picks);
        EXPECT_EQ(picks, expected);
      }
    }
  });
}

TEST_P(WholeRows, AFormulaDrawsManyPicksFromOneRow) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 length : {3, 16, 17, 256, 257, 4097, (1 << 20) + 1}) {
      constexpr int32 kDraws = 100000;
      std::vector<Real> values = GappyWeights<Real>(1, length);
      values.back() = 3;
      const std::vector<uint64> sums = RunningSums(values.data(), length);
      std::vector<Real> expected;
      expected.reserve(kDraws);
      for (int32 draw = 0; draw < kDraws; ++draw)
        expected.push_back(static_cast<Real>(ExpectedPick(sums, draw)));
      const CuVector<Real> weights(SubVector<Real>(values.data(), length));
      CuVector<Real> picks(kDraws);
      CuRand<Real> rand(kRowsSeed, RandEngine::kPhilox);
      Evaluate(&picks, expr::Categorical(weights), &rand);
      EXPECT_TRUE(ValuesOf(picks) == expected) << length;
    }
  });
}

TEST_P(WholeRows, APermutationHasThePlacesThatAreFoundAlone) {
  constexpr int32 kRows = 37;
  for (int32 cols = 1; cols <= 150; ++cols) {
    std::vector<float> expected;
    for (int32 r = 0; r < kRows; ++r) {
      const RandOrder order(FirstLongWord(r * cols), cols);
      for (int32 c = 0; c < cols; ++c) expected.push_back(static_cast<float>(order(c)));
    }
    Framed<float> y(kRows, cols, kMargins[cols % std::size(kMargins)]);
    CuRand<float>(kRowsSeed, RandEngine::kPhilox).RandPermutation(&y.view);
    EXPECT_TRUE(y.Values() == expected) << cols;
  }
}

}  // namespace
}  // namespace kaldi::test
