// Shapes on both sides of each point where a pattern changes its kernel, against plain loops.
#include <numeric>

#include "tests/support/framed.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(AwkwardShapes);

using Shapes = std::vector<std::pair<int32, int32>>;

/// Small whole numbers, so that sums are exact in any order.
template <class Real>
std::vector<Real> Wholes(int32 rows, int32 cols, uint64 seed) {
  Matrix<Real> values(rows, cols, kUndefined);
  CuRand<Real>(seed, RandEngine::kPhilox).RandInteger(&values, -3, 3);
  return ValuesOf(values);
}

/// Calls check(Real{}, rows, cols, margins), with the margins taking turns for large shapes.
template <class Check>
void ForEachShape(const Shapes& shapes, const Check& check) {
  InBothPrecisions([&]<class Real>(Real) {
    for (const auto& [rows, cols] : shapes) {
      for (const Margins& margins : kMargins) {
        if (rows * cols > 1000000 && margins.left == 4) continue;
        SCOPED_TRACE(Describe(rows, cols, margins));
        if (!testing::Test::HasFailure()) check(Real{}, rows, cols, margins);
      }
    }
  });
}

const Shapes kRowLengths{{1025, 1},  {1100, 2},   {333, 3},    {200, 8},    {131, 17},
                         {65, 24},   {65, 25},    {9, 128},    {9, 129},    {9, 256},
                         {9, 257},   {7, 1025},   {3, 2500},   {3, 4096},   {3, 4097},
                         {3, 8192},  {3, 8193},   {2, 16384},  {2, 16388},  {3, 32767},
                         {5, 32769}, {90, 50257}, {2, 270004}, {2, 4400004}};

TEST_P(AwkwardShapes, SoftMaxAndItsDerivative) {
  ForEachShape(kRowLengths, []<class Real>(Real, int32 rows, int32 cols, Margins margins) {
    const std::vector<Real> x = Wholes<Real>(rows, cols, 1), z = Wholes<Real>(rows, cols, 2);
    Framed<Real> in_place(x, cols, margins), first(x, cols, margins), second(z, cols, margins);
    in_place.view.SoftMaxPerRow(in_place.view);
    second.view.DiffSoftmaxPerRow(first.view, second.view);
    const std::vector<Real> shares = in_place.Values(), slopes = second.Values();
    for (int64 begin = 0; begin < std::ssize(x); begin += cols) {
      double sum = 0, dot = 0;
      for (int64 i = begin; i < begin + cols; ++i) {
        sum += std::exp(double{x[i]});
        dot += x[i] * z[i];
      }
      for (int64 i = begin; i < begin + cols; ++i) {
        const bool is_right = std::abs(shares[i] * sum / std::exp(double{x[i]}) - 1) < 2e-6 &&
                              slopes[i] == x[i] * (z[i] - dot);
        if (!is_right) FAIL() << "element " << i << ": " << shares[i] << ", " << slopes[i];
      }
    }
  });
}

TEST_P(AwkwardShapes, TotalsOfRowsAndColumns) {
  Shapes shapes = kRowLengths;
  shapes.insert(shapes.end(),
                {{7, 140001}, {5, 140004}, {1030, 70}, {66001, 67}, {33001, 131}, {8200, 515}});
  ForEachShape(shapes, []<class Real>(Real, int32 rows, int32 cols, Margins margins) {
    const std::vector<Real> x = Wholes<Real>(rows, cols, 1), v = Wholes<Real>(1, cols, 2);
    std::vector<Real> products(rows), sums(cols);
    std::vector<int32> best(rows), found;
    for (int32 r = 0; r < rows; ++r) {
      const Real* row = &x[int64{r} * cols];
      for (int32 c = 0; c < cols; ++c) {
        products[r] += row[c] * v[c];
        sums[c] += row[c];
      }
      best[r] = static_cast<int32>(std::max_element(row, row + cols) - row);
    }
    const Framed<Real> matrix(x, cols, margins), vector(v, cols, margins);
    CuVector<Real> of_rows(rows), of_columns(cols);
    of_rows.AddMatVec(1, matrix.view, kNoTrans, vector.view.Row(0), 0);
    of_columns.AddRowSumMat(1, matrix.view, 0);
    CuArray<int32> columns;
    matrix.view.FindRowMaxId(&columns);
    columns.CopyToVec(&found);
    EXPECT_TRUE(ValuesOf(of_rows) == products);
    EXPECT_TRUE(ValuesOf(of_columns) == sums);
    EXPECT_TRUE(found == best);
    EXPECT_EQ(matrix.view.Sum(), std::accumulate(sums.begin(), sums.end(), 0.0));
  });
}

TEST_P(AwkwardShapes, TransposedOperands) {
  Shapes shapes{{5000, 1}, {4100, 2}, {2100, 13}, {300, 32}, {300, 33}, {9000, 65}, {33, 33}};
  for (const auto& [rows, cols] : Shapes(shapes)) shapes.emplace_back(cols, rows);
  ForEachShape(shapes, []<class Real>(Real, int32 rows, int32 cols, Margins margins) {
    const std::vector<Real> x = Wholes<Real>(rows, cols, 1), t = Wholes<Real>(cols, rows, 2);
    std::vector<Real> sum(x.size()), diagonal(rows);
    for (int32 r = 0; r < rows; ++r) {
      for (int32 c = 0; c < cols; ++c) {
        sum[r * cols + c] = x[r * cols + c] + 2 * t[c * rows + r];
        diagonal[r] += x[r * cols + c] * t[c * rows + r];
      }
    }
    Framed<Real> upright(x, cols, margins), turned(t, rows, margins);
    CuVector<Real> got(rows);
    got.AddDiagMatMat(1, upright.view, kNoTrans, turned.view, kNoTrans, 0);
    EXPECT_TRUE(ValuesOf(got) == diagonal);
    EXPECT_EQ(TraceMatMat(upright.view, turned.view),
              std::accumulate(diagonal.begin(), diagonal.end(), 0.0));
    upright.view.AddMat(2, turned.view, kTrans);
    EXPECT_TRUE(upright.Values() == sum);
  });
}

TEST_P(AwkwardShapes, MirroredPairs) {
  ForEachShape({{1, 1}, {31, 31}, {64, 64}, {65, 65}, {333, 333}},
               []<class Real>(Real, int32 side, int32, Margins margins) {
                 const std::vector<Real> x = Wholes<Real>(side, side, 1);
                 Framed<Real> turned(x, side, margins), mirrored(x, side, margins);
                 turned.view.Transpose();
                 mirrored.view.CopyLowerToUpper();
                 const std::vector<Real> first = turned.Values(), second = mirrored.Values();
                 for (int32 r = 0; r < side; ++r) {
                   for (int32 c = 0; c < side; ++c) {
                     ASSERT_EQ(first[r * side + c], x[c * side + r]);
                     ASSERT_EQ(second[r * side + c], x[std::max(r, c) * side + std::min(r, c)]);
                   }
                 }
               });
}

}  // namespace
}  // namespace kaldi::test
