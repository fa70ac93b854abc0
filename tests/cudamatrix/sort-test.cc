#include "tests/support/statistics.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Sorts);

template <class Real>
void ExpectStableSorts(const Matrix<Real>& values, bool descending) {
  const int32 cols = values.NumCols();
  std::vector<int32> order(int64{values.NumRows()} * cols);
  for (int32 r = 0; r < values.NumRows(); ++r) {
    const Real* const row = values.RowData(r);
    int32* const first = &order[r * cols];
    std::iota(first, first + cols, 0);
    const auto rank = [&](int32 i) {
      return std::tuple(std::isnan(row[i]),
                        std::isnan(row[i]) ? 0
                        : descending       ? -row[i]
                                           : row[i],
                        i);
    };
    std::ranges::sort(first, first + cols, {}, rank);
  }
  InBothLayouts(values, [&](CuSubMatrix<Real>& x) {
    CuArray<int32> columns;
    x.ArgSortPerRow(&columns, descending);
    std::vector<int32> found;
    columns.CopyToVec(&found);
    EXPECT_TRUE(found == order);
    x.SortPerRow(x, descending);
    const std::vector<Real> sorted = ValuesOf(x);
    for (size_t n = 0; n < sorted.size(); ++n) {
      const Real expected = values.Data()[n - n % cols + order[n]];
      if (sorted[n] != expected && !(std::isnan(sorted[n]) && std::isnan(expected)))
        FAIL() << "element " << n << " is " << sorted[n] << ", and not " << expected;
    }
  });
}

/// With many ties, and every kind of special value.
template <class Real>
Matrix<Real> Awkward(int32 rows, int32 cols) {
  using Limits = std::numeric_limits<Real>;
  const Real special[] = {Limits::quiet_NaN(), Limits::infinity(), Limits::denorm_min(),
                          Limits::max(), 0};
  Matrix<Real> values = RandomIntegers<Real>(rows, cols, cols / 4 + 2);
  values.Scale(Real{1} / 3);
  for (int32 n = 3; n < rows * cols; n += 23) values.Data()[n] = special[n % 5] * (n % 2 * 2 - 1);
  for (int32 n = 5; n < rows * cols; n += 91) values.Data()[n] = -Limits::quiet_NaN();
  return values;
}

// The lengths straddle a thread's run, a block's piece, and a count of pieces that is no power
// of 2.
TEST_P(Sorts, MatchAStableSortWithNanLast) {
  InBothPrecisions([]<class Real>(Real) {
    bool descending = false;
    for (const int32 cols : {1, 2, 11, 12, 17, 18, 96, 97, 300, 1100, 4224, 4225, 5632, 5633, 8704,
                             8705, 40000, 100003})
      ExpectStableSorts(Awkward<Real>(10000 / cols + 2, cols), descending = !descending);
  });
}

TEST_P(Sorts, TakeRowsThatAreAlreadyInOrderOrAllEqual) {
  Matrix<float> values(3, 30000);
  std::iota(values.RowData(0), values.RowData(1), -100);
  values.Row(1).AddVec(-1, values.Row(0));
  for (const bool descending : {false, true}) ExpectStableSorts(values, descending);
}

using SortsOnGpu = GpuTest;

TEST_F(SortsOnGpu, TakeRowsOfMillions) {
  ExpectStableSorts(Awkward<float>(2, 2200001), true);
  ExpectStableSorts(Awkward<double>(1, 2200001), false);
  ExpectStableSorts(Awkward<float>(1, 1 << 21), false);
}

}  // namespace
}  // namespace kaldi::test
