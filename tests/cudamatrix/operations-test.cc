// Copies, sums and products against plain loops in long double, on views of many shapes and
// strides.
#include <sstream>

#include "tests/support/cases.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Operations);

TEST_P(Operations, SetAddAndScale) {
  ForEachCase([](auto& t) {
    t.y.view.Scale(3);
    t.y.view.Add(0.5);
    t.y.view.AddToDiag(2);
    t.y.Expect(1, [&](int32 r, int32 c) { return 3 * t.y(r, c) + (r == c ? 2.5 : 0.5); });
    t.y.view.Set(7);
    t.y.view.SetZeroAboveDiag();
    t.y.Expect(0, [](int32 r, int32 c) { return c > r ? 0 : 7; });
    t.y.view.SetZero();
    t.y.Expect(0, [](int32, int32) { return 0; });
    t.y.view.SetUnit();
    t.y.Expect(0, [](int32 r, int32 c) { return r == c; });
  });
}

TEST_P(Operations, CombinesMatricesElementwise) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    auto z = t.Another(3);
    t.y.view.MulElements(t.x.view);
    t.y.view.DivElements(z.view);
    t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) * t.x(r, c) / z(r, c); });
    t.y.view.Max(t.x.view);
    t.y.view.Min(z.view);
    t.y.Expect(0,
               [&](int32 r, int32 c) { return std::min(std::max(t.y(r, c), t.x(r, c)), z(r, c)); });
    t.y.view.AddMatMatElements(2, t.x.view, z.view, 0.5);
    t.y.Expect(1, [&](int32 r, int32 c) { return 2 * t.x(r, c) * z(r, c) + t.y(r, c) / 2; });
    z.view.ApplyFloor(0);
    t.y.view.SetMatMatDivMat(t.y.view, t.x.view, z.view);
    t.y.Expect(
        0, [&](int32 r, int32 c) { return t.y(r, c) * (z(r, c) > 0 ? t.x(r, c) / z(r, c) : 1); });
    t.x.view.Max(t.y.view);
    CuMatrix<Real> mask;
    t.y.view.EqualElementMask(t.x.view, &mask);
    t.y.view.CopyFromMat(mask);
    t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) >= t.x(r, c); });
  });
}

TEST_P(Operations, TakesSourcesEitherWayRound) {
  ForEachCase([](auto& t) {
    const auto down = t.Line(t.rows, 4), across = t.Line(t.cols, 5);
    for (const MatrixTransposeType trans : kOrientations) {
      const auto x = t.Another(3, trans);
      t.y.view.CopyFromMat(x.view, trans);
      t.y.Expect(0, [&](int32 r, int32 c) { return x.At(trans, r, c); });
      t.y.view.AddMat(2, x.view, trans);
      t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) + 2 * x.At(trans, r, c); });
      t.y.view.AddDiagVecMat(2, down.Vector(), x.view, trans, 0.5);
      t.y.Expect(0,
                 [&](int32 r, int32 c) { return t.y(r, c) / 2 + 2 * down(r) * x.At(trans, r, c); });
      t.y.view.AddMatDiagVec(2, x.view, trans, across.Vector());
      t.y.Expect(0,
                 [&](int32 r, int32 c) { return t.y(r, c) + 2 * across(c) * x.At(trans, r, c); });
    }
  });
}

TEST_P(Operations, MirrorsSquareMatrices) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    const int32 side = std::min(t.rows, t.cols);
    Sample<Real> y(side, side, t.margins, 1);
    y.view.Transpose();
    y.Expect(0, [&](int32 r, int32 c) { return y(c, r); });
    y.view.CopyLowerToUpper();
    y.Expect(0, [&](int32 r, int32 c) { return y(std::max(r, c), std::min(r, c)); });
    y.view.CopyUpperToLower();
    y.Expect(0, [&](int32 r, int32 c) { return y(std::min(r, c), std::max(r, c)); });
    y.view.AddMat(2, y.view, kTrans);
    y.Expect(0, [&](int32 r, int32 c) { return y(r, c) + 2 * y(c, r); });
    CuMatrix<Real> owner(t.x.view);
    owner.Transpose();
    ExpectNear(ValuesOf(owner), t.rows, 0, [&](int32 r, int32 c) { return t.x(c, r); });
  });
}

TEST_P(Operations, CopiesConvertBetweenPrecisionsAndDevices) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    using Other = typename OtherReal<Real>::Real;
    const std::vector<Other> converted(t.x.first.begin(), t.x.first.end());
    EXPECT_EQ(ValuesOf(CuMatrix<Other>(t.x.view)), converted);
    const Matrix<Other> flipped(t.x.view, kTrans);
    t.y.view.CopyFromMat(flipped, kTrans);
    EXPECT_EQ(t.y.Values(), std::vector<Real>(converted.begin(), converted.end()));
  });
}

TEST_P(Operations, CopiesAndWritesLargerThanAStagedBlock) {
  for (const auto& [rows, cols] : {std::pair(1100, 1000), {2, 1100000}}) {
    const std::vector<float> values = RandomValues<float>(rows * cols, 1);
    const CuMatrix<double> flipped(AsMatrix(values, cols), kTrans);
    EXPECT_TRUE(ValuesOf(Matrix<float>(flipped, kTrans)) == values);
    for (const bool binary : {true, false}) {
      std::stringstream stream;
      CuMatrix<float>(flipped, kTrans).Write(stream, binary);
      CuMatrix<float> read(rows, cols);
      read.Read(stream, binary, /*add=*/true);
      EXPECT_TRUE(ValuesOf(read) == values);
    }
  }
}

TEST_P(Operations, CopiesBetweenMatricesAndVectors) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    auto all = t.Line(t.rows * t.cols, 3), down = t.Line(t.rows, 4), across = t.Line(t.cols, 5),
         diagonal = t.Line(std::min(t.rows, t.cols), 6);
    const int32 row = t.rows / 2, col = t.cols / 2;
    t.y.view.CopyRowsFromVec(all.Vector());
    t.y.Expect(0, [&](int32 r, int32 c) { return all(r * t.cols + c); });
    t.y.view.CopyColsFromVec(all.Vector());
    t.y.Expect(0, [&](int32 r, int32 c) { return all(c * t.rows + r); });
    t.y.view.CopyRowsFromVec(Vector<double>(across.Vector()));
    t.y.Expect(0, [&](int32, int32 c) { return across(c); });
    t.y.view.CopyRowsFromVec(t.y.view.Row(row));
    t.y.Expect(0, [&](int32, int32 c) { return t.y(row, c); });
    t.y.view.CopyColsFromVec(down.Vector());
    t.y.Expect(0, [&](int32 r, int32) { return down(r); });
    t.y.view.CopyDiagFromVec(diagonal.Vector());
    t.y.view.CopyRowFromVec(across.Vector(), row);
    t.y.view.CopyColFromVec(Vector<Real>(down.Vector()), col);
    t.y.Expect(0, [&](int32 r, int32 c) {
      if (c == col || r == row) return c == col ? down(r) : across(c);
      return r == c ? diagonal(r) : t.y(r, c);
    });

    all.Vector().CopyRowsFromMat(t.x.view);
    all.Expect(0, [&](int32, int32 i) { return t.x(i); });
    all.Vector().CopyColsFromMat(t.x.view);
    all.Expect(0, [&](int32, int32 i) { return t.x(i % t.rows, i / t.rows); });
    across.Vector().CopyRowFromMat(t.x.view, row);
    across.Expect(0, [&](int32, int32 c) { return t.x(row, c); });
    down.Vector().CopyColFromMat(t.x.view, col);
    down.Expect(0, [&](int32, int32 r) { return t.x(r, col); });
    diagonal.Vector().CopyDiagFromMat(t.x.view);
    diagonal.Expect(0, [&](int32, int32 i) { return t.x(i, i); });
  });
}

TEST_P(Operations, AppliesVectorsToRowsAndColumns) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    const auto down = t.Line(t.rows, 4), across = t.Line(t.cols, 5);
    t.y.view.MulRowsVec(down.Vector());
    t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) * down(r); });
    t.y.view.MulColsVec(across.Vector());
    t.y.view.DivRowsVec(down.Vector());
    t.y.Expect(0, [&](int32 r, int32 c) { return t.y(r, c) * across(c) / down(r); });
    InBothPrecisions([&]<class Other>(Other) {
      const Sample<Other> col(1, t.rows, t.margins, 6), row(1, t.cols, t.margins, 7);
      t.y.view.AddVecToRows(2, row.Vector(), 0.5);
      t.y.Expect(2, [&](int32 r, int32 c) { return 2 * row(c) + t.y(r, c) / 2; });
      t.y.view.AddVecToCols(2, col.Vector());
      t.y.Expect(2, [&](int32 r, int32 c) { return 2 * col(r) + t.y(r, c); });
      t.y.view.AddVecVec(2, col.Vector(), row.Vector());
      t.y.Expect(8, [&](int32 r, int32 c) { return 2 * col(r) * row(c) + t.y(r, c); });
    });
  });
}

TEST_P(Operations, CombinesVectors) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    auto y = t.Line(t.cols, 3), a = t.Line(t.cols, 4), b = t.Line(t.cols, 5);
    y.Vector().AddVecVec(2, a.Vector(), b.Vector(), -1);
    y.Expect(0, [&](int32, int32 i) { return 2 * a(i) * b(i) - y(i); });
    y.Vector().AddVecDivVec(2, a.Vector(), b.Vector(), -1);
    y.Expect(2, [&](int32, int32 i) { return 2 * a(i) / b(i) - y(i); });
    InBothPrecisions([&]<class Other>(Other) {
      const Sample<Other> x(1, t.cols, t.margins, 6);
      y.Vector().AddVec(2, x.Vector(), -1);
      y.Vector().AddVec2(0.5, x.Vector());
      y.Expect(4, [&](int32, int32 i) { return 2 * x(i) - y(i) + x(i) * x(i) / 2; });
      y.Vector().MulElements(x.Vector());
      y.Expect(0, [&](int32, int32 i) { return y(i) * x(i); });
      y.Vector().DivElements(x.Vector());
      y.Expect(0, [&](int32, int32 i) { return y(i) / x(i); });
      ExpectNear(VecVec(a.Vector(), x.Vector()), t.ScaleOfSum(t.cols),
                 SumTo(t.cols, [&](int32 i) { return a(i) * x(i); }));
    });
  });
}

TEST_P(Operations, TotalsOfRowsAndColumns) {
  ForEachCase([](auto& t) {
    auto y = t.Line(t.rows, 3), v = t.Line(t.cols, 4);
    for (const MatrixTransposeType trans : kOrientations) {
      const auto x = t.Another(5, trans);
      const auto expect = [&](const std::function<Exact(int32, int32)>& factor) {
        const auto sums = RowSums(
            t.rows, t.cols, [&](int32 r, int32 c) { return x.At(trans, r, c) * factor(r, c); });
        y.Expect(4 * t.ScaleOfSum(t.cols), [&](int32, int32 r) { return 2 * sums[r] + y(r) / 2; });
      };
      trans == kTrans ? y.Vector().AddRowSumMat(2, x.view, 0.5)
                      : y.Vector().AddColSumMat(2, x.view, 0.5);
      expect([](int32, int32) { return 1; });
      y.Vector().AddMatVec(2, x.view, trans, v.Vector(), 0.5);
      expect([&](int32, int32 c) { return v(c); });
      y.Vector().AddDiagMat2(2, x.view, trans, 0.5);
      expect([&](int32 r, int32 c) { return x.At(trans, r, c); });
      for (const MatrixTransposeType trans_b : kOrientations) {
        const auto b = t.Another(6, trans_b == kTrans ? kNoTrans : kTrans);
        y.Vector().AddDiagMatMat(2, x.view, trans, b.view, trans_b, 0.5);
        expect([&](int32 r, int32 c) { return b.At(trans_b, c, r); });
      }
    }
  });
}

TEST_P(Operations, AddMatBlocks) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    if (t.rows * t.cols > 20000) return;
    Sample<Real> big(2 * t.rows, 3 * t.cols, t.margins, 3);
    big.view.AddMatBlocks(2, t.x.view);
    big.Expect(0, [&](int32 r, int32 c) { return big(r, c) + 2 * t.x(r % t.rows, c % t.cols); });
    for (const MatrixTransposeType trans : kOrientations) {
      auto y = t.Another(4, trans);
      y.view.AddMatBlocks(2, big.view, trans);
      y.Expect(8, [&](int32 r, int32 c) {
        const int32 i = trans == kTrans ? c : r, j = trans == kTrans ? r : c;
        return y(r, c) +
               2 * SumTo(6, [&](int32 k) { return big(i + k / 3 * t.rows, j + k % 3 * t.cols); });
      });
    }
  });
}

template <class Real>
void CheckProducts(Case<Real>& t, MatrixTransposeType trans_a, MatrixTransposeType trans_b) {
  constexpr int32 kInner = 19;
  const Sample<Real> a = Case<Real>{t.rows, kInner, t.margins}.Another(3, trans_a);
  const Sample<Real> b = Case<Real>{kInner, t.cols, t.margins}.Another(4, trans_b);
  const auto product = [&](int32 r, int32 c) {
    return SumTo(kInner, [&](int32 k) { return a.At(trans_a, r, k) * b.At(trans_b, k, c); });
  };
  t.y.view.AddMatMat(2, a.view, trans_a, b.view, trans_b, 3);
  t.y.Expect(8 * kInner, [&](int32 r, int32 c) { return 3 * t.y(r, c) + 2 * product(r, c); });

  Sample<Real> square(t.rows, t.rows, t.margins, 5);
  square.view.SymAddMat2(2, a.view, trans_a, 3);
  square.Expect(8 * kInner, [&](int32 r, int32 c) {
    if (c > r) return square(r, c);
    return 3 * square(r, c) +
           2 * SumTo(kInner, [&](int32 k) { return a.At(trans_a, r, k) * a.At(trans_a, c, k); });
  });
  if (t.cols > 20) return;
  const auto triple = [&](int32 r, int32 c) {
    return SumTo(t.cols, [&](int32 k) { return product(r, k) * t.x(c, k); });
  };
  square.view.AddMatMatMat(2, a.view, trans_a, b.view, trans_b, t.x.view, kTrans, 3);
  square.Expect(1000, [&](int32 r, int32 c) { return 3 * square(r, c) + 2 * triple(r, c); });
  ExpectNear(TraceMatMatMat(a.view, trans_a, b.view, trans_b, t.x.view, kTrans), 3000,
             SumTo(t.rows, [&](int32 i) { return triple(i, i); }));
  ExpectNear(
      TraceMatMatMatMat(a.view, trans_a, b.view, trans_b, t.x.view, kTrans, square.view, kNoTrans),
      30000,
      SumTo(t.rows * t.rows, [&](int32 i) { return triple(i % t.rows, i / t.rows) * square(i); }));
}

TEST_P(Operations, AddMatMatAndItsKin) {
  ForEachCase([](auto& t) {
    if (t.rows > 100 || t.cols > 3000) return;
    for (const MatrixTransposeType trans_a : kOrientations) {
      for (const MatrixTransposeType trans_b : kOrientations) CheckProducts(t, trans_a, trans_b);
    }
  });
}

TEST_P(Operations, AddMatMatBatched) {
  InBothPrecisions([]<class Real>(Real) {
    // The blocks are column ranges. In the second round the last is wider than the others.
    for (const int32 last : {5, 6}) {
      Sample<Real> y(7, 10 + last, {1, 2}, 1), a(7, 9, {1, 2}, 2), b(10 + last, 3, {1, 2}, 3);
      std::vector<CuSubMatrix<Real>> views;
      for (int32 i = 0; i < 3; ++i) {
        views.push_back(y.view.ColRange(5 * i, i == 2 ? last : 5));
        views.push_back(a.view.ColRange(3 * i, 3));
        views.push_back(b.view.RowRange(5 * i, i == 2 ? last : 5));
      }
      const auto list = [&](int k) { return std::vector{&views[k], &views[k + 3], &views[k + 6]}; };
      AddMatMatBatched(2, list(0), list(1), kNoTrans, list(2), kTrans, 3);
      y.Expect(30, [&](int32 r, int32 c) {
        return 3 * y(r, c) +
               2 * SumTo(3, [&](int32 k) { return a(r, 3 * std::min(c / 5, 2) + k) * b(c, k); });
      });
      auto repeated = list(0);
      repeated[1] = repeated[0];
      EXPECT_TRUE(
          FailsWith([&] { AddMatMatBatched(2, repeated, list(1), kNoTrans, list(2), kTrans, 3); },
                    {"overlap"}));
      EXPECT_TRUE(
          FailsWith([&] { AddMatMatBatched(2, list(0), list(1), kTrans, list(2), kTrans, 3); },
                    {"AddMatMatBatched", "7 x 3"}));
      EXPECT_TRUE(FailsWith([&] { AddMatMatBatched(2, list(0), {}, kTrans, list(2), kTrans, 3); },
                            {"3, 0 and 3"}));
    }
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
    expect(2, 4, [&] { y.AddMatMatElements(2, ones, ones, 0); });
    expect(2, 1, [&] { y.Row(0).AddVecVec(2, ones.Row(0), ones.Row(1), 0); });
    expect(2, 1, [&] { y.Row(0).AddVecDivVec(2, ones.Row(0), ones.Row(1), 0); });
    expect(32, 4, [&] { y.AddMatMatMat(2, ones, kNoTrans, ones, kNoTrans, ones, kNoTrans, 0); });
    for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
      expect(2, 4, [&] { y.AddDiagVecMat(2, ones.Row(0), ones, trans, 0); });
      expect(2, 4, [&] { y.AddMatDiagVec(2, ones, trans, ones.Row(0), 0); });
      expect(8, 1, [&] { y.Row(0).AddMatVec(2, ones, trans, ones.Row(0), 0); });
      expect(8, 1, [&] { y.Row(0).AddDiagMat2(2, ones, trans, 0); });
      expect(8, 1, [&] { y.Row(0).AddDiagMatMat(2, ones, trans, ones, kTrans, 0); });
      expect(8, 4, [&] {
        y.SymAddMat2(2, ones, trans, 0);
        y.CopyLowerToUpper();
      });
    }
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

TEST_P(Operations, OverlapThatWouldRaceIsRefused) {
  CuMatrix<float> m(4, 4);
  m.Set(1);
  EXPECT_TRUE(FailsWith([&] { m.CopyFromMat(m, kTrans); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { m.Row(1).AddMatVec(1, m, kNoTrans, m.Row(0), 0); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { m.CopyCols(m, CuArray<int32>(4)); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { m.SymAddMat2(1, m, kNoTrans, 0); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { m.AddVecToRows(1, m.Row(2)); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { m.AddMatMat(1, m, kNoTrans, m, kNoTrans, 0); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { m.RowRange(0, 3).CopyFromMat(m.RowRange(1, 3)); }, {"overlap"}));
  m.ColRange(0, 2).AddMat(1, m.ColRange(2, 2));
  EXPECT_EQ(m.Sum(), 24);
}

}  // namespace
}  // namespace kaldi::test
