#include "tests/support/statistics.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(LinearSystems);

template <class Real>
Matrix<Real> Times(const Matrix<Real>& a, const Matrix<Real>& b) {
  Matrix<Real> c(a.NumRows(), b.NumCols());
  c.AddMatMat(1, a, kNoTrans, b, kNoTrans, 0);
  return c;
}

template <class Real>
void ExpectClose(const CuMatrixBase<Real>& found, const Matrix<Real>& expected, double roundings) {
  Matrix<Real> gap(found);
  gap.AddMat(-1, expected);
  EXPECT_LE(gap.LargestAbsElem(),
            roundings * std::numeric_limits<Real>::epsilon() * expected.LargestAbsElem());
}

template <class Real>
CuMatrix<Real> Rows(const std::vector<Real>& values, int32 cols) {
  return CuMatrix<Real>(AsMatrix(values, cols));
}

// Products of small integers are exact, so the solution is known.
TEST_P(LinearSystems, SquareOnesGiveTheirKnownSolutions) {
  InBothPrecisions([]<class Real>(Real) {
    for (const auto& [side, sides] : {std::pair(1, 1), {7, 1}, {40, 3}, {9, 50}, {300, 1}}) {
      Matrix<Real> values = RandomIntegers<Real>(side, side, 4);
      values.AddToDiag(side + 9);
      const Matrix<Real> expected = RandomIntegers<Real>(side, sides, 100);
      // The large element of each row goes off the diagonal, so rows must be exchanged.
      if (side > 1)
        std::swap_ranges(values.RowData(0), values.RowData(1), values.RowData(side - 1));
      InBothLayouts(Times(values, expected), [&](CuSubMatrix<Real>& b) {
        b.SolveLinear(CuMatrix<Real>(values), b);
        ExpectClose(b, expected, 50);
      });
    }
  });
}

TEST_P(LinearSystems, UnitsOfEquationsAndUnknownsDoNotMatter) {
  const CuMatrix<double> a = Rows<double>({2e-150, 1e-50, 1e100, 3e200}, 2);
  CuVector<double> y(2);
  y.SolveLinear(a, Rows<double>({4e-150, 7e100}, 2).Row(0));
  EXPECT_NEAR(y(0), 1, 1e-14);
  EXPECT_NEAR(y(1), 2e-100, 1e-114);
}

TEST_P(LinearSystems, FloatsThatAreNearlySingularAreSolvedInDouble) {
  const CuMatrix<float> a = Rows<float>({3001, 3000, 3000, 2999}, 2);
  const CuMatrix<float> b = Rows<float>({1, 1}, 1);
  CuMatrix<float> y(2, 1);
  y.SolveLinear(a, b);
  EXPECT_EQ(ValuesOf(y), (std::vector<float>{1, -1}));
}

TEST_P(LinearSystems, FailuresNameTheirCauseAndChangeNothing) {
  InBothPrecisions([]<class Real>(Real) {
    const CuMatrix<Real> singular = Rows<Real>({1, 2, 3, 4, 5, 6, 7, 8, 9}, 3);
    CuMatrix<Real> a(3, 3), b = Rows<Real>({1, 0, 0}, 1), y = Rows<Real>({5, 5, 5}, 1);
    const auto solve = [&] { y.SolveLinear(a, b); };
    const auto fit = [&] { y.SolveLeastSquares(a, b); };
    EXPECT_TRUE(FailsWith([&] { y.SolveLinear(singular, b); }, {"SolveLinear", "singular"}));
    EXPECT_TRUE(FailsWith(solve, {"singular"}));
    EXPECT_TRUE(FailsWith([&] { y.SolveLinear(b, b); }, {"not square"}));
    EXPECT_TRUE(FailsWith([&] { y.SolveLinear(a, a); }, {"cannot take the solution"}));
    EXPECT_TRUE(FailsWith([&] { y.SolveLeastSquares(a, b.RowRange(0, 2)); }, {"each row of A"}));
    a.AddToDiag(0.125);
    b(1, 0) = std::numeric_limits<Real>::max();
    EXPECT_TRUE(FailsWith(solve, {"overflows"}) && FailsWith(fit, {"overflows"}));
    b(1, 0) = NAN;
    EXPECT_TRUE(FailsWith(solve, {"B holds NaN"}) && FailsWith(fit, {"B holds NaN"}));
    b(1, 0) = 0;
    for (int n = 0; n < 9; ++n) {
      a.SetUnit();
      a(n / 3, n % 3) = n % 2 == 0 ? INFINITY : NAN;
      EXPECT_TRUE(FailsWith(solve, {"A holds NaN"}) && FailsWith(fit, {"A holds NaN"})) << n;
    }
    EXPECT_EQ(ValuesOf(y), (std::vector<Real>{5, 5, 5}));
  });
}

// With each equation given twice, errors of opposite signs cancel in the best fit.
TEST_P(LinearSystems, TallOnesGiveTheBestFit) {
  InBothPrecisions([]<class Real>(Real) {
    for (const auto& [half, cols, sides] :
         {std::tuple(3, 1, 1), {500, 8, 1}, {200, 70, 5}, {60, 4, 30}}) {
      const Matrix<Real> values = RandomIntegers<Real>(half, cols, 9);
      const Matrix<Real> expected = RandomIntegers<Real>(cols, sides, 50);
      const CuMatrix<Real> errors(RandomIntegers<Real>(half, sides, 20));
      CuMatrix<Real> a(2 * half, cols), b(2 * half, sides), y(cols, sides);
      for (const int32 copy : {0, 1}) {
        a.RowRange(copy * half, half).CopyFromMat(values);
        b.RowRange(copy * half, half).CopyFromMat(Times(values, expected));
        b.RowRange(copy * half, half).AddMat(2 * copy - 1, errors);
      }
      EXPECT_EQ(y.SolveLeastSquares(a, b), cols);
      ExpectClose(y, expected, 50);
    }
  });
}

// Powers of x are exact here. Their condition runs from the quick way's reach to far past it.
TEST_P(LinearSystems, PolynomialsKeepTheDigitsThatTheirConditionAllows) {
  constexpr int32 kPoints = 33;
  for (const auto& [terms, roundings] : {std::pair(3, 1e3), {5, 1e6}, {7, 1e9}, {9, 1e12}}) {
    Matrix<double> a(kPoints, terms), ones(terms, 1);
    ones.Set(1);
    for (int32 r = 0; r < kPoints; ++r) {
      for (int32 c = 0; c < terms; ++c) a(r, c) = std::pow(r / 32.0 + 1, c);
    }
    CuMatrix<double> y(terms, 1), smallest(kPoints, 1);
    EXPECT_EQ(y.SolveLeastSquares(CuMatrix<double>(a), CuMatrix<double>(Times(a, ones))), terms);
    ExpectClose(y, ones, roundings);
    const CuMatrix<double> wide(a, kTrans);
    y.CopyFromMat(Times(Matrix<double>(wide), Matrix<double>(a.ColRange(0, 1))));
    EXPECT_EQ(smallest.SolveLeastSquares(wide, y), terms);
    ExpectClose(smallest, Matrix<double>(a.ColRange(0, 1)), roundings);
  }
}

TEST_P(LinearSystems, AFitTakesAnyScale) {
  for (const double scale : {1e-300, 1e-160, 1e160, 1e300}) {
    for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
      CuMatrix<double> a(Rows<double>({3 * scale, 4 * scale}, 1), trans);
      const CuMatrix<double> expected =
          trans == kTrans ? Rows<double>({3, 4}, 1) : Rows<double>({2}, 1);
      CuMatrix<double> b(a.NumRows(), 1), y(a.NumCols(), 1);
      b.AddMatMat(1, a, kNoTrans, expected, kNoTrans, 0);
      EXPECT_EQ(y.SolveLeastSquares(a, b), 1) << scale;
      ExpectClose(y, Matrix<double>(expected), 8);
    }
  }
}

// A solution that is a sum of A's rows is the smallest.
TEST_P(LinearSystems, WideAndDependentOnesGiveTheSmallestSolution) {
  InBothPrecisions([]<class Real>(Real) {
    for (const auto& [rows, cols, rank] :
         {std::tuple(1, 5, 1), {10, 60, 10}, {30, 8, 5}, {9, 9, 3}, {6, 20, 2}}) {
      SCOPED_TRACE(rows);
      Matrix<Real> left = RandomIntegers<Real>(rows, rank, 1);
      left.AddToDiag(5);
      const Matrix<Real> a = Times(left, RandomIntegers<Real>(rank, cols, 3));
      const Matrix<Real> expected =
          Times(Matrix<Real>(a, kTrans), RandomIntegers<Real>(rows, 2, 2));
      CuMatrix<Real> y(cols, 2);
      EXPECT_EQ(y.SolveLeastSquares(CuMatrix<Real>(a), CuMatrix<Real>(Times(a, expected))), rank);
      ExpectClose(y, expected, 200);
    }
  });
}

TEST_P(LinearSystems, AFitKeepsASmallColumnBesideARepeatedOne) {
  const CuMatrix<double> a = Rows<double>({1, 1, 0, 1, 1, 1e-30, 1, 1, 2e-30, 1, 1, 3e-30}, 3);
  const CuMatrix<double> b = Rows<double>({2, 5, 8, 11}, 4);
  CuVector<double> y(3);
  EXPECT_EQ(y.SolveLeastSquares(a, b.Row(0)), 2);
  EXPECT_NEAR(y(0) + y(1), 2, 1e-13);
  EXPECT_NEAR(y(2) * 1e-30, 3, 1e-13);
  EXPECT_EQ(y.SolveLeastSquares(CuMatrix<double>(4, 3), b.Row(0)), 0);
  EXPECT_TRUE(y.IsZero(0));
}

}  // namespace
}  // namespace kaldi::test
