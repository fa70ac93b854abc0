// Products with packed factors or results, against plain loops in long double.
#include "tests/support/exact-matrix.h"
#include "tests/support/framed.h"

namespace kaldi::test {
namespace {

using internal::Flipped;

CUMATRIX_DEVICE_SUITE(PackedProducts);

constexpr MatrixTransposeType kBothWays[] = {kNoTrans, kTrans};
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// n x n packed factors and an n x k dense one. Panels are 256 wide.
template <class Real>
struct Factors {
  Factors(int32 side, int32 width) : n(side), k(width) {}

  /// M, or the matrix whose transpose is M, in an unaligned view.
  const CuSubMatrix<Real>& M(MatrixTransposeType trans) const {
    return trans == kTrans ? flipped.view : upright.view;
  }

  /// Runs product(y, beta) with alpha = 2, on old values and then on NaN with beta = 0.
  static void ExpectDense(const ExactMatrix& expected,
                          const std::function<void(CuMatrixBase<Real>&, Real)>& product) {
    const ExactMatrix old = ExactMatrix::Random(expected.rows, expected.cols, 9);
    Framed<Real> y(old.As<Real>(), old.cols, kMargins[2]);
    product(y.view, 0.5);
    EXPECT_TRUE(IsClose<Real>(AsMatrix(y.Values(), old.cols), expected * 2 + old * 0.5));
    y.view.Set(kNan);
    product(y.view, 0);
    EXPECT_TRUE(IsClose<Real>(y.view, expected * 2));
  }
  static void ExpectPacked(const ExactMatrix& expected,
                           const std::function<void(CuSpMatrix<Real>&, Real)>& product) {
    const ExactMatrix old = ExactMatrix::Random(expected.rows, expected.cols, 9).Mirrored();
    auto y = old.AsPacked<CuSpMatrix<Real>>();
    product(y, 0.5);
    EXPECT_TRUE(IsClose<Real>(y, expected * 2 + old * 0.5));
    y.Scale(kNan);
    product(y, 0);
    EXPECT_TRUE(IsClose<Real>(y, expected * 2));
  }

  int32 n, k;
  ExactMatrix exact_s = ExactMatrix::Random(n, n, 1).Mirrored();
  ExactMatrix exact_t = ExactMatrix::Random(n, n, 2).Lower();
  ExactMatrix exact_m = ExactMatrix::Random(n, k, 3), exact_v = ExactMatrix::Random(n, 1, 4);
  CuSpMatrix<Real> s = exact_s.AsPacked<CuSpMatrix<Real>>();
  CuTpMatrix<Real> t = exact_t.AsPacked<CuTpMatrix<Real>>();
  CuVector<Real> v{exact_v.AsVector<Real>()};
  Framed<Real> upright{exact_m.As<Real>(), k, kMargins[2]};
  Framed<Real> flipped{exact_m.Transposed().As<Real>(), n, kMargins[2]};
};

template <class Body>
void ForEachSize(const Body& body) {
  for (const auto& [n, k] : {std::pair{1, 1}, {2, 5}, {33, 257}}) {
    SCOPED_TRACE(Describe(n, k, {}));
    body(Factors<float>(n, k));
    body(Factors<double>(n, k));
  }
  SCOPED_TRACE("more than a panel");
  body(Factors<double>(259, 3));
}

TEST_P(PackedProducts, OnePackedFactor) {
  ForEachSize([]<class Real>(const Factors<Real>& f) {
    for (const auto m : kBothWays) {
      f.ExpectDense(f.exact_s * f.exact_m,
                    [&](auto& y, Real beta) { y.AddSpMat(2, f.s, f.M(m), m, beta); });
      f.ExpectDense(f.exact_m.Transposed() * f.exact_s,
                    [&](auto& y, Real beta) { y.AddMatSp(2, f.M(m), Flipped(m), f.s, beta); });
      for (const auto t : kBothWays) {
        f.ExpectDense(f.exact_t.Transposed(t) * f.exact_m,
                      [&](auto& y, Real beta) { y.AddTpMat(2, f.t, t, f.M(m), m, beta); });
        f.ExpectDense(f.exact_m.Transposed() * f.exact_t.Transposed(t),
                      [&](auto& y, Real beta) { y.AddMatTp(2, f.M(m), Flipped(m), f.t, t, beta); });
      }
    }
  });
}

TEST_P(PackedProducts, TwoPackedFactors) {
  ForEachSize([]<class Real>(const Factors<Real>& f) {
    const auto other_s = f.exact_t.template AsPacked<CuSpMatrix<Real>>();
    const auto other_t = f.exact_s.template AsPacked<CuTpMatrix<Real>>();
    const auto last = ExactMatrix::Random(f.k, f.k, 5).template AsPacked<CuSpMatrix<Real>>();
    f.ExpectDense(f.exact_s * other_s,
                  [&](auto& y, Real beta) { y.AddSpSp(2, f.s, other_s, beta); });
    for (const auto a : kBothWays) {
      f.ExpectDense(f.exact_t.Transposed(a) * f.exact_s.Lower().Transposed(Flipped(a)),
                    [&](auto& y, Real beta) { y.AddTpTp(2, f.t, a, other_t, Flipped(a), beta); });
      f.ExpectDense(f.exact_s * f.exact_m * last,
                    [&](auto& y, Real beta) { y.AddSpMatSp(2, f.s, f.M(a), a, last, beta); });
    }
  });
}

TEST_P(PackedProducts, SymmetricResultsOfDenseFactors) {
  ForEachSize([]<class Real>(const Factors<Real>& f) {
    const ExactMatrix &m = f.exact_m, mt = m.Transposed();
    const CuVector<Real> weights(ExactMatrix::Random(f.k, 1, 6).template AsVector<Real>());
    for (const auto trans : kBothWays) {
      const auto& x = f.M(trans);
      f.ExpectPacked(m * mt, [&](auto& y, Real beta) { y.AddMat2(2, x, trans, beta); });
      f.ExpectPacked(m * ExactMatrix(weights).Diag() * mt,
                     [&](auto& y, Real beta) { y.AddMat2Vec(2, x, trans, weights, beta); });
      f.ExpectPacked(mt * f.exact_s * m,
                     [&](auto& y, Real beta) { y.AddSmat2Sp(2, x, Flipped(trans), f.s, beta); });
    }
  });
}

TEST_P(PackedProducts, SymmetricResultsOfTriangularFactors) {
  ForEachSize([]<class Real>(const Factors<Real>& f) {
    for (const auto trans : kBothWays) {
      const ExactMatrix t = f.exact_t.Transposed(trans);
      const ExactMatrix sandwich = t * f.exact_s * t.Transposed();
      f.ExpectPacked(t * t.Transposed(),
                     [&](auto& y, Real beta) { y.AddTp2(2, f.t, trans, beta); });
      f.ExpectPacked(sandwich, [&](auto& y, Real beta) { y.AddTp2Sp(2, f.t, trans, f.s, beta); });
      CuSpMatrix<Real> in_place = f.s;
      in_place.AddMat2Sp(1, CuMatrix<Real>(f.t), trans, in_place, 1);
      EXPECT_TRUE(IsClose<Real>(in_place, sandwich + f.exact_s));
    }
  });
}

TEST_P(PackedProducts, SumsAndOuterProducts) {
  ForEachSize([]<class Real>(const Factors<Real>& f) {
    const ExactMatrix &v = f.exact_v, w = ExactMatrix::Random(f.n, 1, 7);
    CuSpMatrix<Real> y = f.s;
    y.AddSp(2, y);
    y.AddVec2(-1, CuVector<typename OtherReal<Real>::Real>(f.v));
    y.AddVecVec(4, f.v, CuVector<Real>(w.AsVector<Real>()));
    EXPECT_TRUE(IsClose<Real>(y, f.exact_s * 3 + v * v.Transposed() * -1 +
                                     (v * w.Transposed() + w * v.Transposed()) * 4));
    const ExactMatrix scaled(f.n, f.n,
                             [&](int32 r, int32 c) { return v(r, 0) * f.exact_s(r, c) * v(c, 0); });
    f.ExpectPacked(scaled, [&](auto& z, Real beta) { z.AddVec2Sp(2, f.v, f.s, beta); });
    y = f.s;
    y.AddVec2Sp(1, f.v, y, 0);
    EXPECT_TRUE(IsClose<Real>(y, scaled));
    CuTpMatrix<Real> t(f.n);
    t.AddTp(-2, f.t);
    EXPECT_TRUE(IsClose<Real>(t, f.exact_t * -2, 0));
  });
}

TEST_P(PackedProducts, TimesVectors) {
  ForEachSize([]<class Real>(const Factors<Real>& f) {
    CuVector<Real> y(f.n);
    y.Set(kNan);
    y.AddSpVec(2, f.s, f.v, 0);
    EXPECT_TRUE(IsClose<Real>(y, f.exact_s * f.exact_v * 2));
    for (const auto trans : kBothWays) {
      const ExactMatrix product = f.exact_t.Transposed(trans) * f.exact_v;
      y = f.v;
      y.AddTpVec(2, f.t, trans, f.v, 0.5);
      EXPECT_TRUE(IsClose<Real>(y, product * 2 + f.exact_v * 0.5));
      y = f.v;
      y.MulTp(f.t, trans);
      EXPECT_TRUE(IsClose<Real>(y, product));
      const auto stable = ExactMatrix::PosDef(f.n, 8).template AsPacked<CuTpMatrix<Real>>();
      y = f.v;
      y.Solve(stable, trans);
      EXPECT_TRUE(IsClose<Real>(ExactMatrix(stable).Transposed(trans) * y, f.exact_v));
    }
  });
  auto y = FromText<CuVector<float>>("[ 1 inf ]");
  y.MulTp(FromText<CuTpMatrix<float>>("[ 2 3 4 ]"), kNoTrans);
  EXPECT_EQ(y(0), 2) << "the missing half was multiplied";
}

TEST_P(PackedProducts, EmptyOperands) {
  CuSpMatrix<float> s;
  CuTpMatrix<float> t;
  CuMatrix<float> m(s);
  CuVector<float> v;
  m.AddSpMatSp(1, s, m, kTrans, s, 0);
  m.AddTpMat(1, t, kTrans, m, kNoTrans, 0);
  s.AddMat2Vec(1, m, kNoTrans, v);
  s.AddTp2Sp(1, t, kNoTrans, s);
  s.AddVec2(1, v);
  s.CopyFromMat(m, kTakeMeanAndCheck);
  v.MulTp(t, kNoTrans);
  v.Solve(t, kTrans);
  EXPECT_EQ(s.Trace() + s.FrobeniusNorm(), 0);
  EXPECT_EQ(t.Determinant(), 1);
}

TEST_P(PackedProducts, WrongShapesAndOverlapsChangeNothing) {
  Factors<float> f(3, 2);
  CuMatrix<float> y(3, 3);
  const CuVector<float> two(2);
  const auto& m = f.M(kNoTrans);
  EXPECT_TRUE(FailsWith([&] { y.AddSpMat(1, f.s, m, kNoTrans, 0); },
                        {"AddSpMat: a 3 x 3 matrix times a 3 x 2 matrix does not give a 3 x 3"}));
  EXPECT_TRUE(FailsWith([&] { y.AddSpMatSp(1, f.s, m, kNoTrans, f.s, 0); }, {"3 x 2"}));
  EXPECT_TRUE(FailsWith([&] { y.AddMatTp(1, y, kNoTrans, f.t, kNoTrans, 0); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { y.ColRange(0, 2).CopyFromSp(f.s); }, {"CopyFromSp", "3 x 2"}));
  EXPECT_TRUE(FailsWith([&] { f.s.AddMat2(1, m, kTrans, 0); }, {"AddMat2", "transpose"}));
  EXPECT_TRUE(FailsWith([&] { f.s.AddMat2Sp(1, m, kNoTrans, f.s); }, {"AddMat2Sp"}));
  EXPECT_TRUE(FailsWith([&] { f.s.AddMat2Vec(1, m, kNoTrans, f.v); }, {"length 3"}));
  EXPECT_TRUE(FailsWith([&] { f.s.AddVec2(1, two); }, {"AddVec2", "3 x 3", "length 2"}));
  EXPECT_TRUE(FailsWith([&] { f.s.AddVec2(1, CuSubVector<float>(f.s.Data(), 3)); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { f.s.AddSp(1, CuSpMatrix<float>(2)); }, {"3 x 3", "2 x 2"}));
  EXPECT_TRUE(FailsWith([&] { f.s.CopyFromMat(m); }, {"CopyFromMat", "3 x 2"}));
  EXPECT_TRUE(FailsWith([&] { f.v.AddSpVec(1, f.s, two, 0); }, {"AddSpVec", "length 2"}));
  EXPECT_TRUE(IsClose<float>(f.s, f.exact_s, 0));
  EXPECT_TRUE(IsClose<float>(f.v, f.exact_v, 0));
  EXPECT_EQ(ValuesOf(y), std::vector<float>(9));
}

using PackedOnGpu = GpuTest;

TEST_F(PackedOnGpu, OnlyCopiesMixDevices) {
  SelectCpu();
  auto on_cpu = FromText<CuSpMatrix<float>>("[ 4 2 2 ]");
  SelectGpuOrSkip();
  CuSpMatrix<float> on_gpu(2);
  CuMatrix<float> y(2, 2);
  EXPECT_TRUE(FailsWith([&] { on_gpu.AddSp(1, on_cpu); }, {"mixed devices"}));
  EXPECT_TRUE(FailsWith([&] { y.AddSpSp(1, on_gpu, on_cpu, 0); }, {"mixed devices"}));
  EXPECT_TRUE(FailsWith([&] { CuTpMatrix<float>(2).Cholesky(on_cpu); }, {"mixed devices"}));
  on_cpu.Invert();
  y.CopyFromSp(on_cpu);
  EXPECT_EQ(ValuesOf(y), std::vector<float>({0.5, -0.5, -0.5, 1}));
}

TEST_F(PackedOnGpu, TheLargestSize) {
  constexpr int32 kRows = 65535;
  CuSpMatrix<float> s;
  try {
    s.Resize(kRows);
  } catch (const OutOfMemoryError&) {
    GTEST_SKIP() << "it needs 8 GiB";
  }
  CuVector<float> ones(kRows), sums(kRows);
  ones.Set(1);
  s.AddVec2(2, ones);
  s.AddToDiag(1);
  EXPECT_EQ(s(kRows - 1, kRows - 1), 3);
  sums.AddSpVec(1, s, ones, 0);
  EXPECT_EQ(ValuesOf(sums), std::vector<float>(kRows, 2 * kRows + 1));
}

}  // namespace
}  // namespace kaldi::test
