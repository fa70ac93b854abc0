// Cholesky factors, inverses and determinants, by their defining identities.
#include <thread>

#include "tests/support/exact-matrix.h"
#include "tests/support/framed.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Factorisations);

template <class Body>
void ForEachPosDef(const Body& body) {
  for (const int32 n : {1, 2, 33, 130}) {
    const ExactMatrix a = ExactMatrix::PosDef(n, n);
    InBothPrecisions([&](auto real) { body(real, a); });
  }
}

TEST_P(Factorisations, PackedCholeskyAndItsInverse) {
  ForEachPosDef([]<class Real>(Real, const ExactMatrix& a) {
    const auto s = a.AsPacked<CuSpMatrix<Real>>();
    CuTpMatrix<Real> t(a.rows);
    t.Cholesky(s);
    const ExactMatrix l = t;
    EXPECT_TRUE(IsClose<Real>(l * l.Transposed(), a));
    long double log_det = 0;
    for (int32 i = 0; i < a.rows; ++i) log_det += 2 * std::log(l(i, i));
    EXPECT_TRUE(s.IsPosDef());
    EXPECT_NEAR(s.LogPosDefDet(), log_det, 1e-4);
    EXPECT_NEAR(s.LogDet(), log_det, 1e-4);
    t.InvertDouble();
    EXPECT_TRUE(IsClose<Real>(l * t, ExactMatrix::Unit(a.rows)));
  });
}

TEST_P(Factorisations, DenseOnesReadOnlyTheLowerTriangle) {
  ForEachPosDef([]<class Real>(Real, const ExactMatrix& a) {
    const int32 n = a.rows;
    const ExactMatrix spoilt(n, n, [&](int32 r, int32 c) { return c > r ? NAN : a(r, c); });
    Framed<Real> factor(spoilt.As<Real>(), n, kMargins[2]), inverse(n, n, kMargins[1]);
    factor.view.Cholesky(&inverse.view);
    const ExactMatrix l = AsMatrix(factor.Values(), n);
    EXPECT_TRUE(IsClose<Real>(l, l.Lower(), 0));
    EXPECT_TRUE(IsClose<Real>(l * l.Transposed(), a));
    EXPECT_TRUE(IsClose<Real>(l * AsMatrix(inverse.Values(), n), ExactMatrix::Unit(n)));

    factor.view.CopyFromMat(spoilt.AsDense<Real>());
    factor.view.SymInvertPosDef();
    const ExactMatrix inverted = AsMatrix(factor.Values(), n);
    EXPECT_TRUE(IsClose<Real>(inverted, inverted.Transposed(), 0));
    EXPECT_TRUE(IsClose<Real>(a * inverted, ExactMatrix::Unit(n)));
  });
}

TEST_P(Factorisations, IndefiniteMatricesHaveInverses) {
  ForEachPosDef([]<class Real>(Real, const ExactMatrix& a) {
    // The diagonal of [0 A; A 0] is zero, so every step needs a pivot.
    const int32 n = a.rows;
    const ExactMatrix crossed(
        2 * n, 2 * n, [&](int32 r, int32 c) { return (r < n) == (c < n) ? 0 : a(r % n, c % n); });
    auto s = crossed.AsPacked<CuSpMatrix<Real>>();
    EXPECT_FALSE(s.IsPosDef());
    Real log_det = 0, sign = 0;
    s.Invert(&log_det, &sign);
    EXPECT_TRUE(IsClose<Real>(crossed * s, ExactMatrix::Unit(2 * n)));
    EXPECT_EQ(sign, n % 2 == 0 ? 1 : -1);
    EXPECT_NEAR(log_det, 2 * a.AsPacked<SpMatrix<double>>().LogPosDefDet(), 1e-4);
  });
  auto scaled = FromText<CuSpMatrix<double>>("[ 1e-100 0 -1e100 ]");
  double log_det = 1, sign = 0;
  scaled.Invert(&log_det, &sign, false);
  EXPECT_NEAR(log_det, 0, 1e-12);
  EXPECT_EQ(sign, -1);
  scaled.InvertDouble();
  EXPECT_DOUBLE_EQ(scaled(0, 0), 1e100);
}

TEST_P(Factorisations, FailuresLeaveTheInput) {
  const auto fails = [](const std::string& text, const auto& call, const std::string& message) {
    auto s = FromText<CuSpMatrix<float>>(text);
    auto t = FromText<CuTpMatrix<float>>(text);
    CuMatrix<float> m(s);
    const auto state = [&] { return (std::ostringstream() << s << t << m).str(); };
    const std::string before = state();
    EXPECT_TRUE(FailsWith([&] { call(s, t, m); }, {message})) << text;
    EXPECT_EQ(state(), before);
  };
  for (const char* text : {"[ 1 2 1 ]", "[ 1 1 1 ]", "[ 1 nan 1 ]", "[ 1 0 inf ]", "[ -1 ]"}) {
    const std::string message = "is not positive definite";
    fails(
        text, [](auto& s, auto& t, auto&) { t.Cholesky(s); }, message);
    fails(
        text, [](auto& s, auto&, auto&) { s.LogPosDefDet(); }, message);
    fails(
        text, [](auto&, auto&, auto& m) { m.Cholesky(); }, message);
    fails(
        text, [](auto&, auto&, auto& m) { m.SymInvertPosDef(); }, message);
  }
  const auto invert_s = [](auto& s, auto&, auto&) { s.Invert(); };
  const auto invert_t = [](auto&, auto& t, auto&) { t.Invert(); };
  fails("[ 1 1 1 ]", invert_s, "Invert: a 2 x 2 matrix is singular");
  fails("[ 14 32 77 50 122 194 ]", invert_s, "is singular");  // Its last pivot is rounding error.
  fails("[ 1 1 0 ]", invert_t, "is singular");
  fails("[ 1 nan 1 ]", invert_s, "NaN");
  fails("[ 1 nan 1 ]", invert_t, "NaN");
  fails("[ 1e-40 ]", invert_s, "overflows");
  fails("[ 1e-40 ]", invert_t, "overflows");
  fails(
      "[ 1 0 1 ]", [](auto&, auto&, auto& m) { m.Cholesky(&m); }, "overlap");
  fails(
      "[ 1 0 1 ]", [](auto&, auto&, auto& m) { m.RowRange(0, 1).Cholesky(); }, "1 x 2");
  fails(
      "[ 1 0 1 ]", [](auto&, auto& t, auto&) { t.Cholesky(CuSpMatrix<float>(3)); }, "3 x 3");

  float sign = 1;
  EXPECT_EQ(FromText<CuSpMatrix<float>>("[ 1 1 1 ]").LogDet(&sign), kLogZeroFloat);
  EXPECT_EQ(sign, 0);
}

TEST_P(Factorisations, EmptyMatrices) {
  CuSpMatrix<float> s;
  CuTpMatrix<float> t;
  CuMatrix<float> m, inverse;
  float log_det = 1, sign = 0;
  s.Invert(&log_det, &sign);
  t.Cholesky(s);
  t.Invert();
  m.Cholesky(&inverse);
  m.SymInvertPosDef();
  EXPECT_EQ(log_det, 0);
  EXPECT_EQ(sign, 1);
}

TEST_P(Factorisations, EachThreadGetsTheSameBits) {
  const CuMatrix<double> a(ExactMatrix::PosDef(40, 1).AsDense<double>());
  const auto invert = [&](std::vector<double>* result) {
    CuMatrix<double> copy = a;
    copy.SymInvertPosDef();
    *result = ValuesOf(copy);
  };
  std::vector<double> here, there;
  SynchronizeGpu();
  std::thread other(invert, &there);
  invert(&here);
  other.join();
  EXPECT_EQ(here, there);
}

}  // namespace
}  // namespace kaldi::test
