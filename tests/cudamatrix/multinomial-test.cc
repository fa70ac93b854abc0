// Multinomials of rows that are long enough for a tree.
#include <numeric>
#include <random>

#include "cudamatrix/cu-rand-kernel.h"
#include "tests/support/framed.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(LongMultinomial);

constexpr uint64 kTreeSeed = 77;

/// Whole numbers, whose sums are exact. Runs of zeros leave whole leaves and branches empty.
template <class Real>
std::vector<Real> WholeWeights(int32 rows, int32 cols) {
  std::mt19937 engine(cols);
  std::vector<Real> weights(rows * cols);
  for (int32 i = 0; i < rows * cols; ++i) {
    const int32 col = i % cols;
    if (col / 40 % 6 != 1 && col / 600 % 4 != 1) weights[i] = static_cast<Real>(engine() % 9);
    if (col == cols - 1) weights[i] = 8;
  }
  return weights;
}

/// What docs/distributions.md defines, for the first fill of a Philox generator.
std::vector<double> DealtDownTree(double n, const std::vector<double>& weights, int64 first) {
  const auto size = static_cast<int32>(weights.size());
  if (size == 1) return {n};
  std::vector<double> sums((size + 15) / 16), counts(size);
  for (int32 i = 0; i < size; ++i) sums[i / 16] += weights[i];
  const std::vector<double> trials = DealtDownTree(n, sums, first);
  for (size_t above = sums.size(); above > 1;)
    first += static_cast<int64>(above = (above + 15) / 16);
  for (int32 i = 0; i < size; i += 16) {
    if (sums[i / 16] == 0) continue;
    RandStream stream(kTreeSeed, 0, first + i / 16);
    sample::Multinomial(&stream, trials[i / 16], &weights[i], std::min(16, size - i), &counts[i]);
  }
  return counts;
}

TEST_P(LongMultinomial, EachNodeDealsFromItsOwnStreamAtAnyLengthAndStride) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr int64 kFirst = (int64{1} << 32) - 300;  // The index carries into its high word.
    const std::vector<Real> trials = {internal::kLargestCount<Real>, 0, 1, 5000};
    const CuVector<Real> per_row(SubVector<Real>(trials.data(), 4));
    for (const int32 cols : {257, 271, 272, 273, 511, 512, 513, 4095, 4096, 4097, 65535, 65536,
                             65537, 1 << 20, (1 << 20) + 1}) {
      const int32 rows = cols < 1 << 20 ? 4 : 1;
      const std::vector<Real> values = WholeWeights<Real>(rows, cols);
      std::vector<Real> expected;
      for (int32 row = 0; row < rows; ++row) {
        const auto start = values.begin() + row * cols;
        const auto dealt = DealtDownTree(trials[row], {start, start + cols}, kFirst + row * cols);
        ASSERT_EQ(std::accumulate(dealt.begin(), dealt.end(), 0.0), trials[row]);
        expected.insert(expected.end(), dealt.begin(), dealt.end());
      }
      for (const Margins margins : kMargins) {
        CuRand<Real> rand(kTreeSeed, RandEngine::kPhilox);
        rand.SetFirstElement(kFirst);
        Framed<Real> weights(values, cols, margins), apart(rows, cols, kMargins[2]);
        Framed<Real>& counts = margins.left == 4 ? apart : weights;
        rand.RandMultinomial(&counts.view, per_row.Range(0, rows), weights.view);
        EXPECT_TRUE(counts.Values() == expected) << Describe(rows, cols, margins);
      }
    }
  });
}

TEST_P(LongMultinomial, ColumnsAndBlocksOfOneSharedRowFitTheory) {
  InBothPrecisions([]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    for (const auto& [cols, unit] : {std::pair<int32, Real>{257, Limits::denorm_min()},
                                     {1000, Limits::max() / 8},
                                     {4097, 0.1}}) {
      const int32 rows = (1 << 21) / cols;
      std::vector<Real> row = WholeWeights<Real>(1, cols);
      for (Real& weight : row) weight *= unit;
      const long double total = std::accumulate(row.begin(), row.end(), 0.0L);
      std::vector<double> chances(cols);
      for (int32 col = 0; col < cols; ++col) chances[col] = static_cast<double>(row[col] / total);
      const CuVector<Real> weights(SubVector<Real>(row.data(), cols));
      CuMatrix<Real> counts(rows, cols);
      CuRand<Real> rand(cols);
      for (const double n : {3.0, 2000.0, 0x1p24}) {
        SCOPED_TRACE(testing::Message() << cols << " columns, n = " << n);
        rand.RandMultinomial(&counts, n, CuSubMatrix<Real>(weights.Data(), rows, cols, 0));
        const Matrix<double> drawn(counts);
        for (int32 r = 0; r < rows; ++r) ASSERT_EQ(drawn.Row(r).Sum(), n);
        Vector<double> tally(cols);
        tally.AddRowSumMat(1, drawn);
        // It is infinite if a column of no weight has a count.
        EXPECT_LT(ChiSquareScore(ValuesOf(tally), chances), kScoreLimit);

        // Any block has a binomial sum. One across several nodes shows their covariance.
        for (const auto& [begin, end] : {std::pair{0, 16},
                                         {8, 24},
                                         {0, 256},
                                         {100, 200},
                                         {250, cols},
                                         {cols / 2, cols - 1},
                                         {cols - 1, cols}}) {
          Vector<double> sums(rows);
          sums.AddColSumMat(1, drawn.ColRange(begin, end - begin));
          const CountTheory theory = CountTheory::Binomial(
              n, std::accumulate(chances.begin() + begin, chances.begin() + end, 0.0));
          const auto cdf = [&](double k) { return theory.Cdf(k); };
          EXPECT_LT(ChiSquareScore(ValuesOf(sums), EdgesOf(theory, 20), cdf), kScoreLimit)
              << begin << " to " << end;
        }
      }
    }
  });
}

TEST_P(LongMultinomial, ABadRowSpoilsOnlyItself) {
  InBothPrecisions([]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    constexpr int32 kRows = 8, kCols = 4097;
    CuMatrix<Real> weights(kRows, kCols), clean(kRows, kCols);
    CuVector<Real> trials(kRows);
    weights.Set(1);
    trials.Set(900);
    CuRand<Real>(1).RandMultinomial(&clean, trials, weights);
    weights(1, kCols - 1) = -1;
    weights(2, 0) = Limits::quiet_NaN();
    weights(3, 300) = Limits::infinity();
    weights.Row(4).SetZero();
    trials(5) = 0.5;
    trials(6) = -1;
    CuRand<Real>(1).RandMultinomial(&weights, trials, weights);
    for (const int32 row : {0, kRows - 1})
      EXPECT_EQ(ValuesOf(weights.Row(row)), ValuesOf(clean.Row(row)));
    for (const Real count : ValuesOf(weights.RowRange(1, 6))) ASSERT_TRUE(std::isnan(count));
  });
}

}  // namespace
}  // namespace kaldi::test
