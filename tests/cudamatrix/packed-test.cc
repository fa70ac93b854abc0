// Packed matrices as objects: elements, copies, diagonals, comparisons and files.
#include <sstream>

#include "tests/support/exact-matrix.h"
#include "tests/support/framed.h"

namespace kaldi::test {
namespace {

using namespace std::string_literals;

CUMATRIX_DEVICE_SUITE(Packed);

constexpr int32 kSides[] = {1, 2, 33, 300};
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

template <class Object>
std::string Written(const Object& object, bool binary = false) {
  std::ostringstream output;
  object.Write(output, binary);
  return output.str();
}

TEST_P(Packed, ElementsAreStoredByRow) {
  auto s = FromText<CuSpMatrix<float>>("[ 1 2 3 4 5 6 ]");
  EXPECT_EQ(s.IsOnGpu(), OnGpu());
  EXPECT_EQ(s.NumCols(), 3);
  EXPECT_EQ(s.SizeInBytes(), 24U);
  s(0, 2) += 10;
  EXPECT_EQ(std::as_const(s)(2, 0), 14);
  EXPECT_EQ(s.Max(), 14);
  EXPECT_EQ(s.Min(), 1);
  EXPECT_TRUE(FailsWith([&] { s(0, 3) = 1; }, {"index 3", "3 columns"}));

  auto t = FromText<CuTpMatrix<double>>("[ 1 2 3 ]");
  EXPECT_EQ(t(1, 0), 2);
  EXPECT_EQ(t(0, 1), 0);
  TpMatrix<double> host(t);
  host(1, 0) = 7;
  EXPECT_EQ(host.Data()[1], 7);
  EXPECT_EQ(std::as_const(host)(0, 1), 0);
  EXPECT_TRUE(FailsWith([&] { host(0, 1) = 1; }, {"(0, 1)", "not stored"}));
}

TEST_P(Packed, ResizeSwapAndMove) {
  auto s = FromText<CuSpMatrix<float>>("[ 1 2 3 ]");
  s.Resize(3, kCopyData);
  EXPECT_EQ(Written(s), "[\n1 \n2 3 \n0 0 0 ]\n");
  EXPECT_TRUE(FailsWith([&] { s.Resize(65536); }, {"65535 rows, not 65536"}));
  EXPECT_TRUE(FailsWith([&] { s.Resize(-1); }, {"not -1"}));

  auto host = FromText<SpMatrix<float>>("[ 9 ]");
  s.Swap(&host);
  EXPECT_EQ(Written(s), "[\n9 ]\n");
  EXPECT_EQ(host.NumRows(), 3);
  CuSpMatrix<float> copy = s, moved = std::move(s);
  EXPECT_EQ(s.NumRows(), 0);  // NOLINT(bugprone-use-after-move)
  copy.Scale(2);
  s = copy;
  copy.Destroy();
  EXPECT_EQ(Written(moved) + Written(s) + Written(copy), "[\n9 ]\n[\n18 ]\n[ ]\n");

  PackedMatrix<float> triangle(host);
  auto dense = FromText<Matrix<float>>("[ 5 6; 7 8 ]");
  triangle.Swap(&dense);
  EXPECT_EQ(Written(triangle), "[\n5 \n7 8 ]\n");
  EXPECT_EQ(ValuesOf(dense), std::vector<float>({1, 0, 0, 2, 3, 0, 0, 0, 0}));
}

template <class Real>
void CheckDenseCopies(int32 n, Margins margins) {
  using Other = typename OtherReal<Real>::Real;
  SCOPED_TRACE(Describe(n, n, margins));
  const ExactMatrix x = ExactMatrix::Random(n, n, 1), upper = x.Transposed();
  Framed<Real> dense(x.As<Real>(), n, margins);
  const ExactMatrix mean = (x + upper) * 0.5;
  EXPECT_TRUE(IsClose<Real>(CuSpMatrix<Real>(dense.view), x.Mirrored(), 0));
  EXPECT_TRUE(IsClose<Real>(CuSpMatrix<Real>(dense.view, kTakeUpper), upper.Mirrored(), 0));
  EXPECT_TRUE(IsClose<Real>(CuSpMatrix<Real>(x.AsDense<Real>(), kTakeMean), mean, 1));
  EXPECT_TRUE(IsClose<Real>(SpMatrix<Real>(dense.view), mean, 1));
  const CuTpMatrix<Real> t(dense.view);
  EXPECT_TRUE(IsClose<Real>(t, x.Lower(), 0));
  EXPECT_TRUE(IsClose<Real>(CuTpMatrix<Real>(dense.view, kTrans), upper.Lower(), 0));

  const auto s = x.AsPacked<CuSpMatrix<Other>>();
  dense.view.CopyFromSp(s);
  EXPECT_EQ(dense.Values(), x.Mirrored().As<Real>());
  dense.view.CopyFromTp(TpMatrix<Other>(t), kTrans);
  EXPECT_EQ(dense.Values(), x.Lower().Transposed().As<Real>());
  dense.view.AddSp(2, s);
  EXPECT_TRUE(IsClose<Real>(dense.view, x.Lower().Transposed() + x.Mirrored() * 2, 1));
  EXPECT_EQ(ValuesOf(CuMatrix<Real>(t)), x.Lower().As<Real>());
  EXPECT_EQ(ValuesOf(Matrix<Real>(s)), x.Mirrored().As<Real>());
}

TEST_P(Packed, CopiesToAndFromDenseMatrices) {
  for (const int32 n : kSides) {
    for (const Margins margins : kMargins) {
      CheckDenseCopies<float>(n, margins);
      CheckDenseCopies<double>(n, margins);
    }
  }
  SpMatrix<float> s(2);
  s.CopyFromMat(FromText<Matrix<float>>("[ 1 1.05; 1 1 ]"), kTakeMeanAndCheck);
  const auto lopsided = FromText<CuMatrix<float>>("[ 1 1.07; 1 1 ]");
  EXPECT_TRUE(FailsWith([&] { s.CopyFromMat(lopsided, kTakeMeanAndCheck); }, {"not symmetric"}));
  EXPECT_FLOAT_EQ(s(1, 0), 1.025F);
}

TEST_P(Packed, CopiesBetweenClassesAndToVectors) {
  const auto s = FromText<CuSpMatrix<float>>("[ 1 2 3 4 5 6 ]");
  SpMatrix<double> host(3);
  s.CopyToSp(&host);
  CuTpMatrix<float> t(3);
  t.CopyFromPacked(host);
  TpMatrix<float> host_t(3);
  host_t.CopyFromMat(t);
  CuTpMatrix<double> last(3);
  last.CopyFromTp(host_t);
  PackedMatrix<float> plain(3);
  last.CopyToPacked(&plain);
  CuVector<double> all(6), row(3);
  all.CopyFromPacked(plain);
  EXPECT_EQ(ValuesOf(all), std::vector<double>({1, 2, 3, 4, 5, 6}));
  row.CopyRowFromSp(s, 1);
  EXPECT_EQ(ValuesOf(row), std::vector<double>({2, 3, 5}));
  row.CopyRowFromSp(host, 0);
  EXPECT_EQ(ValuesOf(row), std::vector<double>({1, 2, 4}));
  row.CopyDiagFromTp(last);
  EXPECT_EQ(ValuesOf(row), std::vector<double>({1, 3, 6}));
  EXPECT_TRUE(FailsWith([&] { row.CopyRowFromSp(s, 3); }, {"CopyRowFromSp", "offset 3 of 3"}));
  EXPECT_TRUE(FailsWith([&] { all.CopyRowFromSp(s, 0); }, {"3 x 3", "length 6"}));
  EXPECT_TRUE(FailsWith([&] { row.CopyFromPacked(s); }, {"CopyFromPacked", "length 6"}));
}

TEST_P(Packed, Diagonals) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 n : kSides) {
      const ExactMatrix x = ExactMatrix::Random(n, n, 2), v = ExactMatrix::Random(n, 1, 3);
      auto s = x.AsPacked<CuSpMatrix<Real>>();
      EXPECT_EQ(s.Trace(), static_cast<Real>(x.Trace()));
      s.ScaleDiag(3);
      s.AddToDiag(-2);
      s.AddDiagVec(0.5, CuVector<float>(v.AsVector<float>()));
      const ExactMatrix changed(
          n, n, [&](int32 r, int32 c) { return r == c ? 3 * x(r, r) - 2 + v(r, 0) / 2 : x(r, c); });
      EXPECT_TRUE(IsClose<Real>(s, changed.Mirrored(), 4));
      s.SetDiag(7);
      CuVector<Real> diagonal(n);
      diagonal.CopyDiagFromSp(s);
      EXPECT_EQ(ValuesOf(diagonal), std::vector<Real>(n, 7));
      s.Scale(kNan);
      s.SetUnit();
      EXPECT_TRUE(IsClose<Real>(s, ExactMatrix::Unit(n), 0));
    }
  });
  EXPECT_EQ(FromText<CuTpMatrix<float>>("[ 2 9 -3 9 9 4 ]").Determinant(), -24);
  EXPECT_FLOAT_EQ(FromText<CuTpMatrix<float>>("[ 1e30 0 1e30 0 0 1e-30 ]").Determinant(), 1e30F);
}

TEST_P(Packed, SetRandnFillsEveryElement) {
  CuSpMatrix<float> s(300);
  CuRand<float>().Seed(1);
  s.SetRandn();
  EXPECT_NEAR(TraceSpSpLower(s, s) / (300 * 301 / 2.0), 1, 0.04);
}

TEST_P(Packed, TracesNormsAndComparisons) {
  for (const int32 n : kSides) {
    const ExactMatrix x = ExactMatrix::Random(n, n, 4), y = ExactMatrix::Random(n, n, 5);
    long double whole = 0, lower = 0, squares = 0;
    for (int32 r = 0; r < n; ++r) {
      for (int32 c = 0; c <= r; ++c) {
        lower += x(r, c) * y(r, c);
        whole += (r == c ? 1 : 2) * x(r, c) * y(r, c);
        squares += (r == c ? 1 : 2) * x(r, c) * x(r, c);
      }
    }
    const auto a = x.AsPacked<CuSpMatrix<double>>(), b = y.AsPacked<CuSpMatrix<double>>();
    EXPECT_NEAR(TraceSpSp(a, b), whole, 1e-11);
    EXPECT_NEAR(TraceSpSp(a, CuSpMatrix<float>(b)), whole, 1e-11);
    EXPECT_NEAR(TraceSpSpLower(a, b), lower, 1e-11);
    EXPECT_NEAR(a.FrobeniusNorm(), std::sqrt(squares), 1e-11);
  }
  const auto unit = FromText<CuSpMatrix<float>>("[ 1 0 1 ]");
  const auto near = FromText<CuSpMatrix<float>>("[ 1 0.1 1 ]");
  EXPECT_TRUE(near.IsUnit(0.0101));
  EXPECT_FALSE(near.IsUnit(0.0099));
  EXPECT_TRUE(ApproxEqual(unit, near, 0.0996));  // The gap is 0.0995 of the larger norm.
  EXPECT_FALSE(near.ApproxEqual(unit, 0.0994));
  EXPECT_FALSE(unit.ApproxEqual(FromText<CuSpMatrix<float>>("[ 1 inf 1 ]")));
  EXPECT_FALSE(FromText<CuSpMatrix<float>>("[ 1 nan 1 ]").IsUnit());
  // The host's default tolerance is ten times as wide.
  const auto close = FromText<CuSpMatrix<float>>("[ 1 0.005 1 ]");
  AssertEqual(SpMatrix<float>(unit), SpMatrix<float>(close));
  EXPECT_TRUE(FailsWith([&] { AssertEqual(unit, close); }, {"AssertEqual", "0.001"}));
}

TEST_P(Packed, FilesAreKaldisAndReadBackExactly) {
  EXPECT_EQ(Written(FromText<CuSpMatrix<float>>("[ 1 ]"), true), "FP \4\1\0\0\0\0\0\x80\x3f"s);
  EXPECT_EQ(Written(CuTpMatrix<double>(), true), "DP \4\0\0\0\0"s);
  EXPECT_EQ(Written(FromText<CuTpMatrix<double>>("FP 2 -inf nan .5")), "[\n-inf \nnan 0.5 ]\n");
  const auto s = (ExactMatrix::Random(40, 40, 6) * (1.0 / 3)).AsPacked<CuSpMatrix<double>>();
  for (const bool binary : {false, true}) {
    std::istringstream input(Written(s, binary) + Written(s, binary) + Written(s, binary));
    CuSpMatrix<double> sum;
    sum.Read(input, binary, true);
    sum.Read(input, binary, true);
    EXPECT_TRUE(IsClose<double>(sum, ExactMatrix(s) * 2, 0));
    SpMatrix<float> narrowed(1);
    narrowed.Read(input, binary);
    EXPECT_TRUE(IsClose<float>(narrowed, s, 1));
    EXPECT_EQ(input.peek(), EOF);
  }
  std::stringstream stream;
  CuSpMatrix<double> streamed;
  stream << s;
  stream >> streamed;
  EXPECT_TRUE(IsClose<double>(streamed, s, 0));
}

TEST_P(Packed, DamagedFilesChangeNothing) {
  auto s = FromText<CuSpMatrix<float>>("[ 7 ]");
  const auto fails = [&](const std::string& bytes, bool binary, const std::string& message) {
    std::istringstream input(bytes);
    return FailsWith([&] { s.Read(input, binary, true); }, {message});
  };
  EXPECT_TRUE(fails("[ 1 2 ]", false, "row 2 of a packed matrix needs 2 values, not 1"));
  EXPECT_TRUE(fails("[ 1 2\n 3 4\n 5 6 ]", false, "row 2"));
  EXPECT_TRUE(fails("[ 1 2 3", false, "cut off"));
  EXPECT_TRUE(fails("[ 1 x 3 ]", false, "value 2"));
  EXPECT_TRUE(fails("FP 60000 1 2", false, "cut off"));
  EXPECT_TRUE(fails("[ 1 2 3 ]", false, "a 1 x 1 matrix and a 2 x 2 matrix"));
  EXPECT_TRUE(fails("FM \4\1\0\0\0"s, true, "expected a packed matrix"));
  EXPECT_TRUE(fails("DP \4\xff\xff\0\0"s, true, "cut off"));
  EXPECT_TRUE(fails("FP \4\xff\xff\xff\x7f"s, true, "bad header"));
  EXPECT_TRUE(fails(Written(FromText<SpMatrix<double>>("[ 1e300 ]"), true), true, "too large"));
  EXPECT_EQ(Written(s), "[\n7 ]\n");
}

}  // namespace
}  // namespace kaldi::test
