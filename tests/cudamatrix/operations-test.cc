// Each operation against plain loops in long double, on views of many shapes and strides.
#include <random>

#include "tests/support/framed.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Operations);

using Exact = long double;

// They straddle the edges of packs, warps, tiles and chunks, and reach the split reductions.
constexpr std::pair<int32, int32> kShapes[] = {{1, 1},     {1, 7},    {5, 1},    {3, 4},
                                               {33, 17},   {64, 128}, {65, 127}, {9, 2052},
                                               {3001, 40}, {2, 40003}};

template <class Real>
std::vector<Real> RandomValues(int32 count, int seed) {
  std::mt19937 twister(seed);
  std::uniform_real_distribution<Real> uniform(-4, 4);
  std::vector<Real> values(count);
  for (Real& value : values) value = uniform(twister);
  return values;
}

/// Random operands, with copies on the host.
template <class Real>
struct Case {
  Case(int32 row_count, int32 col_count, Margins view_margins)
      : rows(row_count), cols(col_count), margins(view_margins) {}

  Exact Old(int32 r, int32 c) const { return old_values[r * cols + c]; }
  Exact X(int32 r, int32 c) const { return x_values[r * cols + c]; }

  /// `scale` is the size of the terms, to which rounding errors are proportional.
  static void Expect(const std::vector<Real>& actual, int32 width, Exact scale,
                     const std::function<Exact(int32, int32)>& expected) {
    for (int32 i = 0; i < static_cast<int32>(actual.size()); ++i) {
      const Exact exact = expected(i / width, i % width);
      ASSERT_LE(std::abs(actual[i] - exact),
                8 * std::numeric_limits<Real>::epsilon() * (std::abs(exact) + scale))
          << "element " << i << " is " << actual[i] << ", not " << exact;
    }
  }
  void ExpectY(Exact scale, const std::function<Exact(int32, int32)>& expected) const {
    Expect(y.Values(), cols, scale, expected);
  }
  void Restore() { y.view.CopyFromMat(AsMatrix(old_values, cols)); }

  int32 rows, cols;
  Margins margins;
  std::vector<Real> old_values = RandomValues<Real>(rows * cols, 1);
  std::vector<Real> x_values = RandomValues<Real>(rows * cols, 2);
  Framed<Real> y{old_values, cols, margins}, x{x_values, cols, margins};
};

template <class Body>
void ForEachCase(const Body& body) {
  InBothPrecisions([&]<class Real>(Real) {
    for (const auto& [rows, cols] : kShapes) {
      for (const Margins margins : kMargins) {
        SCOPED_TRACE(Describe(rows, cols, margins));
        Case<Real> operands(rows, cols, margins);
        body(operands);
      }
    }
  });
}

Exact SumTo(int32 count, const std::function<Exact(int32)>& term) {
  Exact sum = 0;
  for (int32 i = 0; i < count; ++i) sum += term(i);
  return sum;
}

TEST_P(Operations, SetAddAndScale) {
  ForEachCase([](auto& t) {
    t.y.view.Scale(3);
    t.y.view.Add(0.5);
    t.ExpectY(1, [&](int32 r, int32 c) { return 3 * t.Old(r, c) + 0.5; });
    t.y.view.Set(7);
    t.y.view.SetZeroAboveDiag();
    t.ExpectY(0, [](int32 r, int32 c) { return c > r ? 0 : 7; });
    t.y.view.SetZero();
    t.ExpectY(0, [](int32, int32) { return 0; });
  });
}

TEST_P(Operations, AddMatAndMulElements) {
  ForEachCase([](auto& t) {
    t.y.view.MulElements(t.x.view);
    t.y.view.AddMat(-0.25, t.x.view);
    t.ExpectY(1, [&](int32 r, int32 c) { return (t.Old(r, c) - 0.25) * t.X(r, c); });
  });
}

TEST_P(Operations, Sigmoid) {
  ForEachCase([](auto& t) {
    t.y.view.Sigmoid(t.x.view);
    t.ExpectY(0, [&](int32 r, int32 c) { return 1 / (1 + std::exp(-t.X(r, c))); });
  });
}

TEST_P(Operations, Transposes) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    const Framed<Real> flipped(t.x_values, t.rows, t.margins);
    const auto at = [&](int32 r, int32 c) -> Exact { return t.x_values[c * t.rows + r]; };
    t.y.view.AddMat(2, flipped.view, kTrans);
    t.ExpectY(0, [&](int32 r, int32 c) { return t.Old(r, c) + 2 * at(r, c); });
    t.y.view.CopyFromMat(flipped.view, kTrans);
    t.ExpectY(0, at);
  });
}

TEST_P(Operations, CopiesConvertBetweenPrecisionsAndDevices) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    using Other = std::conditional_t<std::is_same_v<Real, float>, double, float>;
    const std::vector<Other> converted(t.x_values.begin(), t.x_values.end());
    EXPECT_EQ(ValuesOf(CuMatrix<Other>(t.x.view)), converted);
    const Matrix<Other> flipped(t.x.view, kTrans);
    t.y.view.CopyFromMat(flipped, kTrans);
    EXPECT_EQ(t.y.Values(), std::vector<Real>(converted.begin(), converted.end()));
    t.y.view.CopyFromMat(t.x.view);
    EXPECT_EQ(t.y.Values(), t.x_values);
  });
}

TEST_P(Operations, AddsVectorsToRowsAndColumns) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    t.y.view.AddVecToRows(2, t.x.view.Row(0), 0.5);
    t.ExpectY(0, [&](int32 r, int32 c) { return 2 * t.X(0, c) + t.Old(r, c) / 2; });
    t.Restore();
    t.y.view.AddVecToCols(2, CuVector<Real>(SubVector<Real>(t.x_values.data(), t.rows)));
    t.ExpectY(0, [&](int32 r, int32 c) { return 2 * Exact{t.x_values[r]} + t.Old(r, c); });
  });
}

TEST_P(Operations, SumsRowsAndColumns) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    // Floats are summed in double, so their error does not grow with the count.
    const auto scale = [](int32 count) { return std::is_same_v<Real, float> ? 1 : count; };
    t.y.view.Row(0).AddRowSumMat(2, t.x.view, 0.5);
    t.ExpectY(scale(t.rows), [&](int32 r, int32 c) {
      if (r > 0) return t.Old(r, c);
      return 2 * SumTo(t.rows, [&](int32 k) { return t.X(k, c); }) + t.Old(0, c) / 2;
    });
    Framed<Real> sums(std::vector<Real>(t.rows, 3), t.rows, t.margins);
    sums.view.Row(0).AddColSumMat(-1, t.x.view);
    t.Expect(sums.Values(), 1, scale(t.cols),
             [&](int32 r, int32) { return 3 - SumTo(t.cols, [&](int32 k) { return t.X(r, k); }); });
    t.Expect({t.x.view.Sum()}, 1, scale(t.rows * t.cols), [&](int32, int32) {
      return SumTo(t.rows * t.cols, [&](int32 k) { return t.x_values[k]; });
    });
  });
}

TEST_P(Operations, VecVecAndAddVec) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    const int32 last = t.rows - 1;  // NaN lies just past its end.
    t.Expect({VecVec(t.x.view.Row(last), t.y.view.Row(0))}, 1, t.cols, [&](int32, int32) {
      return SumTo(t.cols, [&](int32 k) { return t.X(last, k) * t.Old(0, k); });
    });
    t.y.view.Row(0).AddVec(2, t.x.view.Row(last), -1);
    t.ExpectY(
        0, [&](int32 r, int32 c) { return r > 0 ? t.Old(r, c) : 2 * t.X(last, c) - t.Old(r, c); });
  });
}

TEST_P(Operations, SoftMaxPerRow) {
  ForEachCase([](auto& t) {
    std::vector<Exact> sums(t.rows);
    for (int32 r = 0; r < t.rows; ++r) {
      sums[r] = SumTo(t.cols, [&](int32 k) { return std::exp(t.Old(r, k)); });
    }
    t.y.view.SoftMaxPerRow(t.y.view);
    t.ExpectY(1e-3, [&](int32 r, int32 c) { return std::exp(t.Old(r, c)) / sums[r]; });
  });
  const std::vector<float> extremes = {1e30F, 1e30F, -INFINITY, 0};
  CuMatrix<float> matrix(AsMatrix(extremes, 4));
  matrix.SoftMaxPerRow(matrix);
  EXPECT_EQ(ValuesOf(matrix), (std::vector<float>{0.5, 0.5, 0, 0}));
}

TEST_P(Operations, GathersAndScattersRows) {
  ForEachCase([](auto& t) {
    // Some indexes repeat, and some lie outside on either side.
    std::vector<int32> indexes(t.rows);
    std::vector<Exact> added(t.old_values.begin(), t.old_values.end());
    const auto inside = [&](int32 r) { return indexes[r] >= 0 && indexes[r] < t.rows; };
    for (int32 r = 0; r < t.rows; ++r) {
      indexes[r] = (r * r + 2) % (t.rows + 4) - 2;
      for (int32 c = 0; c < t.cols && inside(r); ++c)
        added[indexes[r] * t.cols + c] += 2 * t.X(r, c);
    }
    t.x.view.AddToRows(2, CuArray<int32>(indexes), &t.y.view);
    t.ExpectY(50, [&](int32 r, int32 c) { return added[r * t.cols + c]; });
    t.y.view.CopyRows(t.x.view, CuArray<int32>(indexes));
    t.ExpectY(0, [&](int32 r, int32 c) { return inside(r) ? t.X(indexes[r], c) : 0; });
  });
}

template <class Real>
void CheckProduct(Case<Real>& t, bool trans_a, bool trans_b) {
  constexpr int32 kInner = 19;
  const auto a_values = RandomValues<Real>(t.rows * kInner, 3);
  const auto b_values = RandomValues<Real>(kInner * t.cols, 4);
  const Framed<Real> a(a_values, trans_a ? t.rows : kInner, t.margins);
  const Framed<Real> b(b_values, trans_b ? kInner : t.cols, t.margins);
  t.Restore();
  t.y.view.AddMatMat(2, a.view, trans_a ? kTrans : kNoTrans, b.view, trans_b ? kTrans : kNoTrans,
                     3);
  t.ExpectY(8 * kInner, [&](int32 r, int32 c) {
    return 3 * t.Old(r, c) + 2 * SumTo(kInner, [&](int32 k) {
                               return Exact{a_values[trans_a ? k * t.rows + r : r * kInner + k]} *
                                      b_values[trans_b ? c * kInner + k : k * t.cols + c];
                             });
  });
}

TEST_P(Operations, AddMatMat) {
  ForEachCase([](auto& t) {
    if (t.rows * t.cols > 20000) return;
    for (int form = 0; form < 4; ++form) CheckProduct(t, form % 2 == 1, form / 2 == 1);
  });
}

TEST_P(Operations, BetaZeroClearsNanInAddMatMatAndTheRest) {
  InBothPrecisions([]<class Real>(Real) {
    CuMatrix<Real> ones(4, 4), y(4, 4);
    ones.Set(1);
    const auto expect = [&](Real value, int32 rows, const std::function<void()>& call) {
      y.Set(NAN);
      call();
      EXPECT_EQ(ValuesOf(y.RowRange(0, rows)), std::vector<Real>(4 * rows, value));
    };
    expect(8, 4, [&] { y.AddMatMat(2, ones, kNoTrans, ones, kNoTrans, 0); });
    expect(0, 4, [&] { y.AddMatMat(0, ones, kNoTrans, ones, kNoTrans, 0); });
    expect(2, 4, [&] { y.AddVecToRows(2, ones.Row(0), 0); });
    expect(2, 4, [&] { y.AddVecToCols(2, ones.Row(0), 0); });
    expect(2, 1, [&] { y.Row(0).AddVec(2, ones.Row(0), 0); });
    expect(8, 1, [&] { y.Row(0).AddRowSumMat(2, ones, 0); });
    expect(8, 1, [&] { y.Row(0).AddColSumMat(2, ones, 0); });
  });
}

TEST_P(Operations, FloatTotalsDoNotLoseSmallTerms) {
  CuVector<float> ones(1 << 25, kUndefined);
  ones.Set(1);
  EXPECT_EQ(VecVec(ones, ones), 33554432);
  EXPECT_EQ(ones.Sum(), 33554432);
  const std::vector<float> cancelling = {1e8, 1, -1e8};
  EXPECT_EQ(VecVec(CuVector<float>(AsMatrix(cancelling, 3).Row(0)), ones.Range(0, 3)), 1);
}

TEST_P(Operations, TotalsRepeatAtAnyThreadCount) {
  CuMatrix<double> x(1500, 301);
  CuRand<double>(1).RandGaussian(&x);
  const auto totals = [&](int32 threads) {
    const int32 before = GetNumCpuThreads();
    SetNumCpuThreads(threads);
    CuVector<double> sums(1 + 1500 + 301);
    sums(0) = x.Sum();
    sums.Range(1, 1500).AddColSumMat(1, x);
    sums.Range(1501, 301).AddRowSumMat(1, x);
    SetNumCpuThreads(before);
    return ValuesOf(sums);
  };
  EXPECT_EQ(totals(1), totals(5));
}

TEST_P(Operations, EmptyObjectsAreAccepted) {
  CuMatrix<float> matrix;
  CuVector<float> vector;
  matrix.SetRandn();
  matrix.AddMat(1, matrix, kTrans);
  matrix.AddVecToRows(1, vector);
  matrix.AddMatMat(1, matrix, kNoTrans, matrix, kNoTrans, 0);
  matrix.SoftMaxPerRow(matrix);
  matrix.CopyRows(matrix, CuArray<int32>());
  vector.AddRowSumMat(1, matrix);
  EXPECT_EQ(matrix.Sum(), 0);
  EXPECT_EQ(VecVec(vector, vector), 0);
}

TEST_P(Operations, WrongShapesNameTheCallAndChangeNothing) {
  CuMatrix<float> a(2, 3), b(3, 4), square(3, 3);
  CuVector<float> v(5);
  a.Set(1);
  EXPECT_TRUE(FailsWith([&] { a.AddMat(1, b); }, {"AddMat", "2 x 3", "3 x 4"}));
  EXPECT_TRUE(FailsWith([&] { a.CopyFromMat(a, kTrans); }, {"CopyFromMat", "transpose"}));
  EXPECT_TRUE(FailsWith([&] { a.MulElements(b); }, {"MulElements", "3 x 4"}));
  EXPECT_TRUE(FailsWith([&] { a.Sigmoid(b); }, {"Sigmoid", "3 x 4"}));
  EXPECT_TRUE(FailsWith([&] { a.SoftMaxPerRow(b); }, {"SoftMaxPerRow", "3 x 4"}));
  EXPECT_TRUE(FailsWith([&] { a.BinarizeProbs(b); }, {"BinarizeProbs", "3 x 4"}));
  EXPECT_TRUE(FailsWith([&] { a.AddVecToRows(1, v); }, {"AddVecToRows", "2 x 3", "length 5"}));
  EXPECT_TRUE(FailsWith([&] { v.AddColSumMat(1, a); }, {"AddColSumMat", "2 x 3", "length 5"}));
  EXPECT_TRUE(FailsWith([&] { VecVec(v, a.Row(0)); }, {"VecVec", "length 5", "length 3"}));
  EXPECT_TRUE(FailsWith([&] { a.CopyRows(b, CuArray<int32>(2)); }, {"CopyRows", "3 x 4"}));
  EXPECT_TRUE(FailsWith([&] { a.AddMatMat(1, b, kTrans, square, kNoTrans, 0); },
                        {"AddMatMat", "transpose of a 3 x 4", "3 x 3", "2 x 3"}));
  EXPECT_EQ(a.Sum(), 6);
}

TEST_P(Operations, OverlapThatWouldRaceIsRefused) {
  CuMatrix<float> m(4, 4);
  m.Set(1);
  EXPECT_TRUE(FailsWith([&] { m.AddMat(1, m, kTrans); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { m.AddVecToRows(1, m.Row(2)); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { m.AddMatMat(1, m, kNoTrans, m, kNoTrans, 0); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { m.RowRange(0, 3).CopyFromMat(m.RowRange(1, 3)); }, {"overlap"}));
  m.ColRange(0, 2).AddMat(1, m.ColRange(2, 2));
  EXPECT_EQ(m.Sum(), 24);
}

}  // namespace
}  // namespace kaldi::test
