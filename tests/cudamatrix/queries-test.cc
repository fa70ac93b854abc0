// Calls that give a number, an index or a verdict.
#include "tests/support/cases.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Queries);

std::vector<int32> RowMaxIds(const CuMatrixBase<float>& x) {
  CuArray<int32> array;
  x.FindRowMaxId(&array);
  std::vector<int32> ids;
  array.CopyToVec(&ids);
  return ids;
}

CuMatrix<double> Row(const std::vector<double>& values) {
  return CuMatrix<double>(AsMatrix(values, values.size()));
}

TEST_P(Queries, LogSumExpHoldsWhereExponentialsOverflowOrVanish) {
  InBothPrecisions([]<class Real>(Real) {
    for (const Real offset : {-2000, -740, -705, -660, -100, -86, -44, 0, 80, 88, 700, 709}) {
      std::vector<Real> values = RandomValues<Real>(5000, 1);
      for (Real& value : values) value += offset;
      const Exact sum = SumTo(5000, [&](int32 i) { return std::exp(Exact{values[i]} - offset); });
      ExpectNear(CuMatrix<Real>(AsMatrix(values, 50)).LogSumExp(), 0, offset + std::log(sum));
    }
    const std::vector<Real> peaked = {-300, Real{1e-9}, -400};
    EXPECT_EQ(CuMatrix<Real>(AsMatrix(peaked, 3)).LogSumExp(), peaked[1]);
  });
}

TEST_P(Queries, TotalsOfMatrices) {
  ForEachCase([](auto& t) {
    const int32 count = t.rows * t.cols;
    const Exact scale = 4 * t.ScaleOfSum(count);
    const auto [min, max] = std::minmax_element(t.x.first.begin(), t.x.first.end());
    EXPECT_EQ(t.x.view.Min(), *min);
    EXPECT_EQ(t.x.view.Max(), *max);
    EXPECT_EQ(t.x.view.LargestAbsElem(), std::max(-*min, *max));
    ExpectNear(t.x.view.Sum(), scale, SumTo(count, [&](int32 i) { return t.x(i); }));
    ExpectNear(t.x.view.FrobeniusNorm(), 0,
               std::sqrt(SumTo(count, [&](int32 i) { return t.x(i) * t.x(i); })));
    ExpectNear(t.x.view.Trace(false), scale,
               SumTo(std::min(t.rows, t.cols), [&](int32 i) { return t.x(i, i); }));
    ExpectNear(t.x.view.LogSumExp(), 1,
               std::log(SumTo(count, [&](int32 i) { return std::exp(t.x(i)); })));

    const auto flipped = t.Another(3, kTrans), down = t.Line(t.rows, 4), across = t.Line(t.cols, 5);
    ExpectNear(TraceMatMat(t.x.view, t.y.view, kTrans), scale,
               SumTo(count, [&](int32 i) { return t.x(i) * t.y(i); }));
    ExpectNear(TraceMatMat(t.x.view, flipped.view), scale,
               SumTo(count, [&](int32 i) { return t.x(i) * flipped(i % t.cols, i / t.cols); }));
    ExpectNear(
        VecMatVec(down.Vector(), t.x.view, across.Vector()), 4 * scale,
        SumTo(count, [&](int32 i) { return down(i / t.cols) * t.x(i) * across(i % t.cols); }));

    const Exact sum = SumTo(count, [&](int32 i) { return std::exp(t.y(i)); });
    ExpectNear(t.y.view.ApplySoftMax(), 1, std::log(sum));
    t.y.Expect(1e-3, [&](int32 r, int32 c) { return std::exp(t.y(r, c)) / sum; });
  });
}

TEST_P(Queries, TotalsOfVectors) {
  ForEachCase([](auto& t) {
    auto y = t.Line(t.cols, 3), x = t.Line(t.cols, 4);
    const auto sum = [&](const std::function<Exact(int32)>& term) { return SumTo(t.cols, term); };
    for (const Exact p : {1.0L, 2.0L, 3.0L}) {
      ExpectNear(x.Vector().Norm(p), 0,
                 std::pow(sum([&](int32 i) { return std::pow(std::abs(x(i)), p); }), 1 / p));
    }
    int32 index = -1, count = -1;
    EXPECT_EQ(x.Vector().Max(&index), *std::max_element(x.first.begin(), x.first.end()));
    EXPECT_EQ(index, std::max_element(x.first.begin(), x.first.end()) - x.first.begin());
    x.Vector().Min(&index);
    EXPECT_EQ(index, std::min_element(x.first.begin(), x.first.end()) - x.first.begin());

    y.Vector().Ceiling(x.Vector(), 1, &count);
    EXPECT_EQ(count, sum([&](int32 i) { return x(i) > 1; }));
    y.Vector().ApplyFloor(0.5, &count);
    EXPECT_EQ(count, sum([&](int32 i) { return x(i) < 0.5; }));
    ExpectNear(y.Vector().SumLog(), t.ScaleOfSum(t.cols),
               sum([&](int32 i) { return std::log(std::clamp<Exact>(x(i), 0.5, 1)); }));
    y.Expect(0, [&](int32, int32 i) { return std::clamp<Exact>(x(i), 0.5, 1); });
    EXPECT_EQ(y.Vector().ApplyFloor(x.Vector()), sum([&](int32 i) { return y(i) < x(i); }));
    y.Expect(0, [&](int32, int32 i) { return std::max(y(i), x(i)); });

    Vector<double> host(x.Vector());
    const Exact log_sum = std::log(sum([&](int32 i) { return std::exp(x(i)); }));
    ExpectNear(host.ApplyLogSoftMax(), 1, log_sum);
    ExpectNear(ValuesOf(host), 1, 1, [&](int32 i, int32) { return x(i) - log_sum; });
  });
}

TEST_P(Queries, FindRowMaxId) {
  ForEachCase([](auto& t) {
    CuArray<int32> array;
    t.x.view.FindRowMaxId(&array);
    std::vector<int32> ids;
    array.CopyToVec(&ids);
    ASSERT_EQ(ids.size(), t.rows);
    for (int32 r = 0; r < t.rows; ++r) {
      const auto row = t.x.first.begin() + r * t.cols;
      ASSERT_EQ(ids[r], std::max_element(row, row + t.cols) - row);
    }
  });
}

TEST_P(Queries, EqualMaximaGiveTheLowestIndex) {
  for (const int32 cols : {300, 301, 5000, 100000, 1 << 21}) {
    for (const int32 second : {2, 16, 256, cols - 1}) {
      CuMatrix<float> x(1, cols);
      x(0, 1) = x(0, second) = 1;
      EXPECT_EQ(RowMaxIds(x), std::vector{1}) << cols << " columns, tied at " << second;
      int32 index = -1;
      x.Row(0).Max(&index);
      EXPECT_EQ(index, 1);
    }
  }
  const std::vector<float> odd = {-3e30F, -2e30F,    NAN,       -1,       NAN,
                                  NAN,    -INFINITY, -INFINITY, INFINITY, INFINITY};
  EXPECT_EQ(RowMaxIds(CuMatrix<float>(AsMatrix(odd, 2))), (std::vector{1, 1, -1, -1, 0}));
}

TEST_P(Queries, TotalsOfExtremes) {
  EXPECT_DOUBLE_EQ(Row({3e200, 4e200}).FrobeniusNorm(), 5e200);
  EXPECT_DOUBLE_EQ(Row({3e-200, 4e-200}).FrobeniusNorm(), 5e-200);
  EXPECT_EQ(Row({1, -INFINITY}).FrobeniusNorm(), INFINITY);
  EXPECT_TRUE(std::isnan(Row({1, NAN, 2}).FrobeniusNorm()));
  EXPECT_TRUE(std::isnan(Row({1, NAN, 2}).LargestAbsElem()));
  EXPECT_EQ(Row({NAN, 2, 1}).Max(), 2);
  EXPECT_EQ(Row({NAN, 2, 1}).Min(), 1);
  EXPECT_EQ(Row({0, -7, 2}).Row(0).Norm(0), 2);
  EXPECT_EQ(Row({0, -7, 2}).Row(0).Norm(INFINITY), 7);
  EXPECT_DOUBLE_EQ(Row({1000, 1000, 998}).LogSumExp(1), 1000 + M_LN2);
  EXPECT_EQ(Row({-INFINITY, -INFINITY}).LogSumExp(), -INFINITY);
  EXPECT_EQ(Row({1, INFINITY}).LogSumExp(), INFINITY);
  EXPECT_TRUE(std::isnan(Row({1, NAN}).LogSumExp()));
}

TEST_P(Queries, Comparisons) {
  for (const double size : {1.0, 1e200, 1e-200}) {
    EXPECT_TRUE(ApproxEqual(Row({3 * size, 4 * size}), Row({3 * size, 4.049 * size})));
    EXPECT_FALSE(ApproxEqual(Row({3 * size, 4 * size}), Row({3 * size, 4.051 * size})));
  }
  EXPECT_TRUE(Row({1, INFINITY}).Equal(Row({1, INFINITY})));
  EXPECT_FALSE(Row({1, 1e-300}).Equal(Row({1, 0})));
  EXPECT_FALSE(ApproxEqual(Row({INFINITY}), Row({1})));
  EXPECT_FALSE(ApproxEqual(Row({NAN}), Row({NAN})));
  EXPECT_TRUE(FailsWith([] { AssertEqual(Row({1}), Row({2})); }, {"AssertEqual", "1 x 1"}));
  EXPECT_TRUE(SameDim(Row({1, 2}), Row({3, 4})));
  EXPECT_FALSE(SameDimAndStride(Row({1, 2}), Row({3, 4, 5}).ColRange(0, 2)));
  EXPECT_TRUE(Row({5e-6}).IsZero());
  EXPECT_FALSE(Row({5e-6}).Row(0).IsZero());
  EXPECT_FALSE(Row({NAN}).IsZero());
  EXPECT_TRUE(Row({1, 0.031}).IsUnit());
  EXPECT_FALSE(Row({1, 0.032}).IsUnit());

  Matrix<double> host(2, 2);
  host.SetUnit();
  host(0, 1) = 0.01;
  for (const double cutoff : {0.011, 0.001}) {
    EXPECT_EQ(host.IsUnit(cutoff), cutoff > 0.01);
    EXPECT_EQ(host.IsSymmetric(cutoff), cutoff > 0.01);
    EXPECT_EQ(host.IsDiagonal(cutoff), cutoff > 0.01);
  }
  EXPECT_FALSE(host.RowRange(0, 1).IsSymmetric(100));
}

}  // namespace
}  // namespace kaldi::test
