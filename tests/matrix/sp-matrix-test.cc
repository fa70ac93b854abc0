// The members and functions that only the host's symmetric matrices have.
#include "tests/support/exact-matrix.h"

namespace kaldi::test {
namespace {

using Sp = SpMatrix<double>;

// Q' * diag(values) * Q, for a reflection Q that depends only on the size.
ExactMatrix WithEigenvalues(const std::vector<double>& values) {
  const auto n = static_cast<int32>(values.size());
  const ExactMatrix v = ExactMatrix::Random(n, 1, 1);
  const ExactMatrix q =
      ExactMatrix::Unit(n) + v * v.Transposed() * (-2 / (v.Transposed() * v)(0, 0));
  return q * ExactMatrix(AsMatrix(values, 1)).Diag() * q;
}

Sp SpWithEigenvalues(const std::vector<double>& values) {
  return WithEigenvalues(values).AsPacked<Sp>();
}

TEST(SpMatrix, Predicates) {
  const auto s = FromText<Sp>("[ 1 0.1 1 ]");
  EXPECT_TRUE(s.IsUnit(0.101) && s.IsDiagonal(0.051) && s.IsZero(1));
  EXPECT_FALSE(s.IsUnit(0.099) || s.IsDiagonal(0.049) || s.IsZero(0.99));
  const auto wide = FromText<Sp>("[ 1 -2 1 -0.1 1 1 ]");
  EXPECT_TRUE(wide.IsTridiagonal(0.051));
  EXPECT_FALSE(wide.IsTridiagonal(0.049));
  const auto nan = FromText<Sp>("[ nan ]");
  EXPECT_FALSE(nan.IsUnit() || nan.IsZero() || nan.IsDiagonal() || nan.IsTridiagonal());
}

TEST(SpMatrix, TracesOfProducts) {
  for (const auto& [n, k] : {std::pair{1, 1}, {4, 7}, {259, 3}, {3, 259}}) {
    const ExactMatrix a = ExactMatrix::Random(k, n, 1), c = ExactMatrix::Random(n, k, 2);
    const ExactMatrix v = ExactMatrix::Random(n, 1, 3), w = ExactMatrix::Random(n, 1, 4);
    const auto b = ExactMatrix::Random(n, n, 5).AsPacked<Sp>();
    const auto d = ExactMatrix::Random(k, k, 6).AsPacked<Sp>();
    const long double trace = (a * b * c).Trace();
    EXPECT_NEAR(VecSpVec(v.AsVector<double>(), b, w.AsVector<double>()),
                (v.Transposed() * b * w)(0, 0), 1e-11);
    EXPECT_NEAR(TraceSpMat(b, (c * a).AsDense<double>()), trace, 1e-11);
    for (const auto& [ta, tc] : {std::pair{kNoTrans, kTrans}, {kTrans, kNoTrans}}) {
      const auto left = a.Transposed(ta).AsDense<double>();
      const auto right = c.Transposed(tc).AsDense<double>();
      EXPECT_NEAR(TraceMatSpMat(left, ta, b, right, tc), trace, 1e-11);
      EXPECT_NEAR(TraceMatSpMatSp(left, ta, b, right, tc, d), (c * d * a * b).Trace(), 1e-11);
    }
  }
  const Matrix<double> m(2, 3);
  EXPECT_TRUE(FailsWith([&] { TraceMatSpMat(m, kNoTrans, Sp(3), m, kNoTrans); }, {"2 x 3"}));
  EXPECT_TRUE(FailsWith([&] { TraceSpMat(Sp(3), m); }, {"TraceSpMat", "2 x 3"}));
  EXPECT_TRUE(FailsWith([&] { VecSpVec(m.Row(0), Sp(2), m.Row(1)); }, {"VecSpVec", "length 3"}));
}

TEST(SpMatrix, Eig) {
  InBothPrecisions([]<class Real>(Real) {
    const ExactMatrix a = WithEigenvalues({2, -8, 0.5, 2, 5});
    const auto s = a.AsPacked<SpMatrix<Real>>();
    Vector<Real> values(5);
    Matrix<Real> p(5, 5);
    s.Eig(&values);
    EXPECT_TRUE(IsClose<Real>(values, FromText<Vector<Real>>("[ 5 2 2 0.5 -8 ]")));
    s.Eig(&values, &p);
    EXPECT_TRUE(IsClose<Real>(
        ExactMatrix(p) * ExactMatrix(values).Diag() * ExactMatrix(p).Transposed(), a));
    EXPECT_NEAR(s.MaxAbsEig(), 8, 1e-5);
    EXPECT_NEAR(s.Cond(), 16, 1e-4);
    EXPECT_TRUE(FailsWith([&] { s.SymPosSemiDefEig(&values, &p); }, {"not positive semidefinite"}));
    s.SymPosSemiDefEig(&values, &p, 2);
    EXPECT_EQ(values(4), 0);
    EXPECT_TRUE(FailsWith([&] { SpMatrix<Real>(4).Eig(&values); }, {"4 x 4", "length 5"}));
  });
  Vector<double> one(1), none;
  EXPECT_TRUE(FailsWith([&] { FromText<Sp>("[ nan ]").Eig(&one); }, {"Eig", "NaN"}));
  Sp().Eig(&none);
  EXPECT_EQ(Sp().MaxAbsEig(), 0);

  static std::string logged;
  const LogHandler previous =
      SetLogHandler([](const LogMessageEnvelope&, const char* text) { logged = text; });
  FromText<Sp>("[ 2 0 3 ]").PrintEigs("name");
  SetLogHandler(previous);
  EXPECT_TRUE(Mentions(logged, {"name", "[ 3 2 ]"}));
}

TEST(SpMatrix, TopEigs) {
  std::vector<double> spread(120);
  for (size_t i = 0; i < spread.size(); ++i) spread[i] = std::sin(i);
  spread[7] = 4, spread[30] = -6, spread[99] = 3;
  // With the second, Lanczos's method soon has to start afresh.
  for (const ExactMatrix& a : {WithEigenvalues(spread), WithEigenvalues({0, 3, 0, -6, 0, 4, 0})}) {
    Vector<double> s(3);
    Matrix<double> p(a.rows, 3);
    a.AsPacked<Sp>().TopEigs(&s, &p);
    EXPECT_TRUE(IsClose<double>(s, FromText<Vector<double>>("[ -6 4 3 ]")));
    EXPECT_TRUE(IsClose<double>(a * p, ExactMatrix(p) * ExactMatrix(s).Diag(), 1000));
    EXPECT_TRUE(IsClose<double>(ExactMatrix(p).Transposed() * p, ExactMatrix::Unit(3)));
    EXPECT_TRUE(FailsWith([&] { a.AsPacked<Sp>().TopEigs(&s, &p, 2); }, {"lanczos_dim 2"}));
  }
}

TEST(SpMatrix, FunctionsOfEigenvalues) {
  Sp s = SpWithEigenvalues({4, 9, 0.25});
  s.ApplyPow(-0.5);
  EXPECT_TRUE(IsClose<double>(s, WithEigenvalues({0.5, 1.0 / 3, 2})));
  EXPECT_TRUE(FailsWith([] { Sp(2).ApplyPow(-1); }, {"ApplyPow", "singular"}));

  s = SpWithEigenvalues({4, -1, 0.25});
  EXPECT_TRUE(FailsWith([&] { s.ApplyPow(0.5); }, {"ApplyPow", "semidefinite"}));
  EXPECT_TRUE(FailsWith([&] { s.LimitCond(); }, {"LimitCond", "semidefinite"}));
  EXPECT_EQ(s.ApplyFloor(0.5), 2);
  EXPECT_TRUE(IsClose<double>(s, WithEigenvalues({4, 0.5, 0.5})));

  s = SpWithEigenvalues({8, 0, 4});
  EXPECT_EQ(s.LimitCond(8), 1);
  EXPECT_TRUE(IsClose<double>(s, WithEigenvalues({8, 1, 4})));
  EXPECT_EQ(s.LimitCondDouble(1.6, true), 2);
  EXPECT_TRUE(IsClose<double>(s, WithEigenvalues({0.125, 0.2, 0.2})));
}

TEST(SpMatrix, ApplyFloorToAMatrix) {
  // Flooring commutes with a change of coordinates.
  const ExactMatrix t = ExactMatrix::PosDef(3, 2).Lower();
  const auto moved = [&](const std::vector<double>& values) {
    return (t * WithEigenvalues(values) * t.Transposed()).AsPacked<Sp>();
  };
  Sp s = moved({5, -1, 3});
  EXPECT_EQ(s.ApplyFloor(moved({1, 1, 2}), 2), 2);
  EXPECT_TRUE(IsClose<double>(s, moved({5, 2, 4})));
  EXPECT_TRUE(FailsWith([&] { s.ApplyFloor(Sp(3)); }, {"ApplyFloor", "not positive definite"}));
}

TEST(SpMatrix, TridiagonalizeAndQr) {
  for (const int32 n : {0, 1, 2, 20}) {
    const ExactMatrix a = ExactMatrix::Random(n, n, 7).Mirrored();
    auto s = a.AsPacked<Sp>();
    Matrix<double> q(n, n);
    s.Tridiagonalize(&q);
    EXPECT_TRUE(s.IsTridiagonal(0));
    EXPECT_TRUE(IsClose<double>(ExactMatrix(q).Transposed() * s * q, a));
    s.Qr(&q);
    EXPECT_TRUE(s.IsDiagonal(0));
    EXPECT_TRUE(IsClose<double>(ExactMatrix(q).Transposed() * s * q, a));
    EXPECT_TRUE(IsClose<double>(ExactMatrix(q).Transposed() * q, ExactMatrix::Unit(n)));
  }
}

}  // namespace
}  // namespace kaldi::test
