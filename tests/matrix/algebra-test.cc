// The decompositions of host matrices, by their defining identities.
#include <complex>
#include <numbers>

#include "matrix/matrix-functions.h"
#include "tests/support/exact-matrix.h"

namespace kaldi::test {
namespace {

testing::AssertionResult HasOrthonormalRows(const ExactMatrix& q) {
  return IsClose<double>(q * q.Transposed(), ExactMatrix::Unit(q.rows), 1000);
}

template <class Real>
bool Falls(const Vector<Real>& v) {
  return std::is_sorted(v.Data(), v.Data() + v.Dim(), std::greater<>());
}

TEST(Algebra, InvertAndLogDet) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 n : {1, 2, 70}) {
      // Reversing the rows of a triangle needs pivots, and keeps the determinant easy.
      const ExactMatrix l = ExactMatrix::PosDef(n, 1).Lower();
      const ExactMatrix a(n, n, [&](int32 r, int32 c) { return l(n - 1 - r, c); });
      long double expected = 0;
      for (int32 i = 0; i < n; ++i) expected += std::log(l(i, i));
      Matrix<Real> whole(n, n + 3);
      SubMatrix<Real> m = whole.ColRange(1, n);
      m.CopyFromMat(a.AsDense<Real>());
      Real log_det = 0, sign = 0;
      EXPECT_NEAR(m.LogDet(), expected, 1e-4);
      m.Invert(&log_det, &sign, false);
      EXPECT_EQ(sign, n / 2 % 2 == 0 ? 1 : -1);
      m.InvertDouble(&log_det);
      EXPECT_NEAR(log_det, expected, 1e-4);
      EXPECT_TRUE(IsClose<Real>(a * m, ExactMatrix::Unit(n)));
    }
  });
  auto singular = FromText<Matrix<double>>("[ 1 2 3; 4 5 6; 7 8 9 ]");
  EXPECT_TRUE(FailsWith([&] { singular.Invert(); }, {"Invert", "3 x 3", "singular"}));
  EXPECT_EQ(singular.Sum(), 45);
  EXPECT_TRUE(FailsWith([&] { singular.RowRange(0, 2).LogDet(); }, {"LogDet", "2 x 3"}));
  const ExactMatrix hilbert(10, 10, [](int32 r, int32 c) { return 1.0L / (r + c + 1); });
  Matrix<double> barely_regular = hilbert.AsDense<double>();
  barely_regular.Invert();
  EXPECT_NEAR(barely_regular(0, 0), 100, 0.1);
}

void ExpectSvd(const ExactMatrix& a) {
  const int32 count = std::min(a.rows, a.cols);
  const Matrix<double> m = a.AsDense<double>();
  Vector<double> s(count), alone(count);
  Matrix<double> u(a.rows, count), vt(count, a.cols);
  m.Svd(&s, &u, &vt);
  EXPECT_TRUE(IsClose<double>(ExactMatrix(u) * ExactMatrix(s).Diag() * vt, a, 2000));
  EXPECT_TRUE(HasOrthonormalRows(ExactMatrix(u).Transposed()));
  EXPECT_TRUE(HasOrthonormalRows(vt));
  EXPECT_TRUE(Falls(s) && s(count - 1) >= 0);
  m.Svd(&alone);
  EXPECT_TRUE(IsClose<double>(alone, s));
}

TEST(Algebra, Svd) {
  for (const auto& [rows, cols] : {std::pair{1, 1}, {1, 5}, {5, 1}, {68, 69}, {57, 34}}) {
    const ExactMatrix random = ExactMatrix::Random(rows, cols, 2);
    for (const long double scale : {1.0L, 0.0L, 1e200L, 1e-200L}) ExpectSvd(random * scale);
    ExpectSvd({rows, cols, [](int32, int32) { return 1; }});
    ExpectSvd({rows, cols, [](int32 r, int32 c) { return r * r % 7 == c; }});
    ExpectSvd({rows, cols, [](int32 r, int32 c) { return 1.0L / (r + c + 1); }});
  }
  auto m = FromText<Matrix<float>>("[ 0 3 0; -4 0 0 ]");
  EXPECT_FLOAT_EQ(m.MinSingularValue(), 3);
  EXPECT_FLOAT_EQ(m.Cond(), 4.0F / 3);
  EXPECT_EQ(Matrix<float>(2, 2).Cond(), INFINITY);
  Vector<float> s(2);
  Matrix<float> u(2, 2), vt(2, 3);
  m.DestructiveSvd(&s, &u, nullptr);
  m.LapackGesvd(&s, nullptr, &vt);
  EXPECT_TRUE(IsClose<float>(ExactMatrix(u) * ExactMatrix(s).Diag() * vt, m));
  EXPECT_TRUE(FailsWith([&] { m.Svd(&s, &vt, &u); }, {"Svd", "needs a 2 x 2", "not a 2 x 3"}));
  m(0, 0) = NAN;
  EXPECT_TRUE(FailsWith([&] { m.Svd(&s); }, {"Svd", "NaN"}));
}

TEST(Algebra, SortSvd) {
  auto s = FromText<Vector<float>>("[ 1 nan -3 2 ]");
  auto u = FromText<Matrix<float>>("[ 0 1 2 3 ]");
  Matrix<float> vt(u, kTrans);
  SortSvd(&s, &u, &vt);
  EXPECT_EQ(ValuesOf(u), std::vector<float>({2, 3, 0, 1}));
  EXPECT_EQ(ValuesOf(vt), ValuesOf(u));
  SortSvd<float>(&s, &u, nullptr, false);
  EXPECT_EQ(ValuesOf(u), std::vector<float>({3, 0, 2, 1}));
  EXPECT_EQ(ValuesOf(s.Range(0, 3)), std::vector<float>({2, 1, -3}));
  EXPECT_TRUE(FailsWith([&] { SortSvd(&s, &vt); }, {"SortSvd", "4 x 1"}));
}

TEST(Algebra, Eig) {
  for (const int32 n : {1, 2, 40}) {
    const ExactMatrix random = ExactMatrix::Random(n, n, 3);
    for (const ExactMatrix& a : {random, random * 1e200L, random.Mirrored()}) {
      Matrix<double> p(n, n), d(n, n);
      Vector<double> real(n), imag(n);
      a.AsDense<double>().Eig(&p, &real, &imag);
      CreateEigenvalueMatrix(real, imag, &d);
      EXPECT_TRUE(IsClose<double>(a * p, ExactMatrix(p) * d, 1000));
      EXPECT_LT(p.Cond(), a.values == a.Transposed().values ? 1.000001 : 1e5);
    }
  }
  Vector<float> real(2), imag(2);
  FromText<Matrix<float>>("[ 1 2; 2 1 ]").Eig(nullptr, &real, nullptr);
  EXPECT_EQ(ValuesOf(real), std::vector<float>({-1, 3}));
  auto turn = FromText<Matrix<float>>("[ 1 2; -2 1 ]");
  turn.Eig(nullptr, &real, &imag);
  EXPECT_EQ(ValuesOf(imag), std::vector<float>({2, -2}));
  imag(1) = 2;
  EXPECT_TRUE(FailsWith([&] { CreateEigenvalueMatrix(real, imag, &turn); }, {"conjugate"}));
}

TEST(Algebra, Power) {
  const ExactMatrix a = ExactMatrix::Random(12, 12, 4) + ExactMatrix::Unit(12) * 4;
  Matrix<double> root = a.AsDense<double>();
  ASSERT_TRUE(root.Power(0.5));
  EXPECT_TRUE(IsClose<double>(ExactMatrix(root) * root, a, 1e4));
  for (const char* text : {"[ -1 0; 0 1 ]", "[ 0 0; 0 1 ]", "[ 1 1; 0 1 ]"}) {
    auto m = FromText<Matrix<float>>(text);
    EXPECT_FALSE(m.Power(-2)) << text;
    EXPECT_EQ(ValuesOf(m), ValuesOf(FromText<Matrix<float>>(text)));
  }
  double re = -3, im = 4;
  ASSERT_TRUE(AttemptComplexPower(&re, &im, 0.5));
  EXPECT_LT(std::hypot(re - 1, im - 2), 1e-15);
}

int warnings = 0;

TEST(Algebra, SymPosSemiDefEig) {
  const LogHandler previous =
      SetLogHandler([](const LogMessageEnvelope&, const char*) { ++warnings; });
  const ExactMatrix half = ExactMatrix::Random(9, 4, 5), a = half * half.Transposed();
  Vector<float> s(9), two(2);
  Matrix<float> p(9, 9), small(2, 2);
  a.AsDense<float>().SymPosSemiDefEig(&s, &p);
  EXPECT_TRUE(
      IsClose<float>(ExactMatrix(p) * ExactMatrix(s).Diag() * ExactMatrix(p).Transposed(), a));
  EXPECT_TRUE(Falls(s) && s(8) == 0);
  EXPECT_EQ(warnings, 0);
  FromText<Matrix<float>>("[ 1 2; 2 1 ]").SymPosSemiDefEig(&two, &small);
  EXPECT_EQ(ValuesOf(two), std::vector<float>({3, 0}));
  EXPECT_EQ(std::exchange(warnings, 0), 1);
  SetLogHandler(previous);
  const auto lopsided = FromText<Matrix<float>>("[ 1 0; 1 1 ]");
  EXPECT_TRUE(FailsWith([&] { lopsided.SymPosSemiDefEig(&two, &small); }, {"not symmetric"}));
}

TEST(Algebra, OrthogonalizeRows) {
  const ExactMatrix a = ExactMatrix::Random(20, 30, 6);
  Matrix<double> q = (a * 1e-200L).AsDense<double>();
  q.OrthogonalizeRows();
  EXPECT_TRUE(HasOrthonormalRows(q));
  const ExactMatrix weights = a * ExactMatrix(q).Transposed();
  EXPECT_TRUE(IsClose<double>(weights.Lower() * q, a));
  for (int32 r = 0; r < 20; ++r) EXPECT_GT(weights(r, r), 0);

  auto deficient = FromText<Matrix<double>>("[ 0 0 0 0; 1 2 3 4; 1 2 3 4; 1 nan 0 0 ]");
  const LogHandler previous = SetLogHandler([](const LogMessageEnvelope&, const char*) {});
  deficient.OrthogonalizeRows();
  SetLogHandler(previous);
  EXPECT_TRUE(HasOrthonormalRows(deficient));
  EXPECT_TRUE(FailsWith([] { Matrix<float>(3, 2).OrthogonalizeRows(); }, {"3 x 2"}));
}

TEST(Algebra, EmptyMatrices) {
  Matrix<float> m, p;
  Vector<float> s;
  m.Svd(&s, &p, &p);
  m.Eig(&p, &s, &s);
  m.SymPosSemiDefEig(&s, &p);
  m.OrthogonalizeRows();
  SortSvd(&s, &p);
  EXPECT_TRUE(m.Power(2));
  EXPECT_EQ(m.LogDet(), 0);
  EXPECT_TRUE(FailsWith([&] { m.Cond(); }, {"Cond", "empty"}));
}

TEST(MatrixFunctions, Dct) {
  Matrix<double> dct(13, 23);
  ComputeDctMatrix(&dct);
  EXPECT_TRUE(HasOrthonormalRows(dct));
  EXPECT_NEAR(dct(0, 5), std::sqrt(1.0 / 23), 1e-15);
  EXPECT_NEAR(dct(3, 1), std::sqrt(2.0 / 23) * std::cos(std::numbers::pi * 4.5 / 23), 1e-15);
}

TEST(MatrixFunctions, PcaFindsTheLeadingRightSingularVectors) {
  for (const auto& [points, dim] : {std::pair{30, 8}, {8, 30}}) {
    const Matrix<double> x = ExactMatrix::Random(points, dim, 7).AsDense<double>();
    Vector<double> s(8);
    Matrix<double> vt(8, dim), u(3, dim), a(points, 3);
    x.Svd(&s, nullptr, &vt);
    for (const bool exact : {true, false}) {
      ComputePca(x, &u, &a, false, exact);
      for (int32 i = 0; i < 3; ++i) EXPECT_NEAR(std::abs(VecVec(u.Row(i), vt.Row(i))), 1, 1e-12);
      EXPECT_TRUE(IsClose<double>(a, ExactMatrix(x) * ExactMatrix(u).Transposed()));
    }
    Matrix<double> too_many(9, dim);
    EXPECT_TRUE(FailsWith([&] { ComputePca<double>(x, &too_many, nullptr); }, {"ComputePca"}));
  }
}

TEST(MatrixFunctions, SmallHelpers) {
  auto plus = FromText<Matrix<float>>("[ 1 1; 1 1 ]"), minus = plus;
  const auto a = FromText<Vector<float>>("[ 1 -2 ]"), b = FromText<Vector<float>>("[ 3 -4 ]");
  AddOuterProductPlusMinus(-1.0F, a, b, &plus, &minus);
  EXPECT_EQ(ValuesOf(plus), std::vector<float>({1, 5, 7, 1}));
  EXPECT_EQ(ValuesOf(minus), std::vector<float>({4, 1, 1, 9}));
  AssertSameDim(plus, Matrix<double>(2, 2));
  EXPECT_TRUE(FailsWith([&] { AssertSameDim(plus, Matrix<double>(2, 3)); }, {"2 x 3"}));

  double re = 1, im = 2;
  ComplexMul(re, im, &re, &im);
  ComplexAddProduct(2.0, 3.0, 5.0, 7.0, &re, &im);
  EXPECT_EQ(std::complex(re, im), std::complex(-14.0, 33.0));
  ComplexImExp(0.5, &re, &im);
  EXPECT_LT(std::abs(std::complex(re, im) - std::polar(1.0, 0.5)), 1e-15);
}

}  // namespace
}  // namespace kaldi::test
