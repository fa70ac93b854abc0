// Factorisations in a repeatable scope. The ctest entry InRepeatableScope checks their values, by
// running the usual tests in one.
#include <Eigen/Core>

#include "base/repeatable.h"
#include "matrix/matrix-lib.h"
#include "tests/support/exact-matrix.h"
#include "tests/support/framed.h"
#include "tests/support/ordered-product.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RepeatableAlgebra);

using Results = std::map<std::string, std::vector<double>>;

/// While it lives, the CPU seems to be another model.
class OtherMachine {
 public:
  OtherMachine() { Eigen::setCpuCacheSizes(2 << 10, 8 << 10, 32 << 10); }
  ~OtherMachine() { Eigen::setCpuCacheSizes(sizes_[0], sizes_[1], sizes_[2]); }
  OtherMachine(const OtherMachine&) = delete;
  OtherMachine& operator=(const OtherMachine&) = delete;

 private:
  std::ptrdiff_t sizes_[3] = {Eigen::l1CacheSize(), Eigen::l2CacheSize(), Eigen::l3CacheSize()};
  CpuThreads threads_{7};
};

void ExpectSameBits(const Results& actual, const Results& expected) {
  for (const auto& [name, values] : expected)
    EXPECT_TRUE(HaveSameBits(actual.at(name), values)) << name;
}

/// On the selected device.
Results Factorise(Margins margins) {
  constexpr int32 kSide = 101;
  const auto framed = [&](const MatrixBase<double>& x) {
    return Framed<double>(ValuesOf(x), x.NumCols(), margins);
  };
  const ExactMatrix definite = ExactMatrix::PosDef(kSide, 1);
  Results found;
  auto factor = framed(definite.AsDense<double>()), inverse = framed(definite.AsDense<double>());
  factor.view.Cholesky(&inverse.view);
  found["Cholesky"] = factor.Values();
  found["its inverse"] = inverse.Values();
  inverse.view.CopyFromMat(definite.AsDense<double>());
  inverse.view.SymInvertPosDef();
  found["SymInvertPosDef"] = inverse.Values();

  auto symmetric = ExactMatrix::Random(kSide, kSide, 2).AsPacked<CuSpMatrix<double>>();
  auto triangle = definite.AsPacked<CuTpMatrix<double>>();
  found["determinants"] = {symmetric.LogDet(), triangle.Determinant(),
                           definite.AsPacked<CuSpMatrix<double>>().LogPosDefDet()};
  symmetric.Invert();
  triangle.Invert();
  found["symmetric Invert"] = ValuesOf(CuMatrix<double>(symmetric));
  found["triangular Invert"] = ValuesOf(CuMatrix<double>(triangle));

  // Square, tall, wide, nearly dependent and dependent.
  for (const auto& [rows, cols, gap] :
       {std::tuple(kSide, kSide, 1.0), {150, 70, 1}, {70, 150, 1}, {150, 70, 1e-9}, {150, 70, 0}}) {
    Matrix<double> a = SeededMatrix<double>(rows, cols, 3);
    a.ColRange(0, 1).Scale(gap);
    a.ColRange(0, 1).AddMat(1, a.ColRange(1, 1));
    const auto b = framed(SeededMatrix<double>(rows, 3, 4));
    Framed<double> y(cols, 3, margins);
    if (rows == cols) {
      y.view.SolveLinear(framed(a).view, b.view);
    } else {
      EXPECT_EQ(y.view.SolveLeastSquares(framed(a).view, b.view), gap == 0 ? 69 : 70);
    }
    found["system " + std::to_string(found.size())] = y.Values();
  }
  return found;
}

TEST_P(RepeatableAlgebra, FactorisationsDependOnTheirInputsAlone) {
  const CuRepeatable scope;
  const Results found = Factorise(kMargins[2]);
  SelectCpu();
  const OtherMachine machine;
  ExpectSameBits(Factorise(kMargins[0]), found);
}

TEST_P(RepeatableAlgebra, ASystemDoesNotDependOnTheOthers) {
  const CuMatrix<float> a(SeededMatrix<float>(90, 70, 1)), b(SeededMatrix<float>(90, 9, 2));
  CuMatrix<float> all(70, 9), one(70, 1);
  const CuRepeatable scope;
  all.SolveLinear(a.RowRange(0, 70), b.RowRange(0, 70));
  one.SolveLinear(a.RowRange(0, 70), b.Range(0, 70, 4, 1));
  EXPECT_TRUE(HaveSameBits(ValuesOf(one), ValuesOf(all.ColRange(4, 1))));
}

Results Decompose() {
  constexpr int32 kSide = 110;
  const auto definite = ExactMatrix::PosDef(kSide, 1).AsPacked<SpMatrix<double>>();
  Vector<double> values(kSide), top(3);
  Matrix<double> vectors(kSide, kSide), u(130, kSide), top_vectors(kSide, 3);
  Results found;
  definite.Eig(&values, &vectors);
  found["Eig"] = ValuesOf(vectors);
  SeededMatrix<double>(130, kSide, 2).Svd(&values, &u, &vectors);
  found["s"] = ValuesOf(values);
  found["U"] = ValuesOf(u);
  found["Vt"] = ValuesOf(vectors);
  SpMatrix<double>(definite).Tridiagonalize(&vectors);
  found["Tridiagonalize"] = ValuesOf(vectors);
  // These two would draw from the thread's generator.
  definite.TopEigs(&top, &top_vectors);
  found["TopEigs"] = ValuesOf(top_vectors);
  vectors.Set(1);
  vectors.OrthogonalizeRows();
  found["OrthogonalizeRows"] = ValuesOf(vectors);
  return found;
}

TEST(RepeatableSpectra, DependOnTheirInputsAlone) {
  const CuRepeatable scope;
  const Results found = Decompose();
  const OtherMachine machine;
  ExpectSameBits(Decompose(), found);
}

TEST(RepeatableSpectra, OnlyASymmetricMatrixHasThem) {
  const ExactMatrix definite = ExactMatrix::PosDef(9, 1);
  Matrix<double> y = definite.AsDense<double>(), p(9, 9);
  Vector<double> values(9);
  const CuRepeatable scope;
  y.Eig(&p, &values, nullptr);
  EXPECT_TRUE(std::is_sorted(values.Data(), values.Data() + 9));
  EXPECT_TRUE(IsClose<double>(definite * p, ExactMatrix(p) * ExactMatrix(values).Diag()));
  ASSERT_TRUE(y.Power(0.5));
  EXPECT_TRUE(IsClose<double>(ExactMatrix(y) * y, definite));
  y(0, 1) = 7;
  EXPECT_TRUE(
      FailsWith([&] { y.Eig(&p, &values, nullptr); }, {"Eig", "not symmetric", "repeatable"}));
  EXPECT_TRUE(FailsWith([&] { y.Power(2); }, {"Power", "not symmetric", "repeatable"}));
}

TEST(RepeatableSpectra, SurviveLowRanksAndAnyScale) {
  const CuRepeatable scope;
  for (const int32 rank : {0, 1, 5, 40}) {
    for (const long double scale : {1e-290L, 1.0L, 1e290L}) {
      const ExactMatrix part(
          40, 40, [&](int32 r, int32 c) { return c < rank ? std::sin(r * r * c + 1.0) : 0; });
      const Matrix<double> a = (part * part.Transposed() * scale).AsDense<double>();
      Vector<double> s(40);
      Matrix<double> u(40, 40), vt(40, 40);
      a.Svd(&s, &u, &vt);
      EXPECT_TRUE(IsClose<double>(ExactMatrix(u) * ExactMatrix(s).Diag() * vt, a, 256)) << rank;
      EXPECT_TRUE(IsClose<double>(ExactMatrix(u).Transposed() * u, ExactMatrix::Unit(40), 256))
          << rank;
      SpMatrix<double>(a, kTakeLower).Eig(&s, &u);
      EXPECT_TRUE(IsClose<double>(
          ExactMatrix(u) * ExactMatrix(s).Diag() * ExactMatrix(u).Transposed(), a, 256))
          << rank;
    }
  }
}

TEST(RepeatableSpectra, ComplexPowersAndDeterminantsKeepTheirDigits) {
  const CuRepeatable scope;
  double re = -3, im = 4;
  ASSERT_TRUE(AttemptComplexPower(&re, &im, 0.5));
  EXPECT_NEAR(re, 1, 1e-15);
  EXPECT_NEAR(im, 2, 1e-15);
  TpMatrix<double> t(3);
  t(0, 0) = 0x1p900;
  t(1, 1) = -0x3p900;
  t(2, 2) = 0x1p-1000;
  EXPECT_EQ(t.Determinant(), -0x3p800);
}

}  // namespace
}  // namespace kaldi::test
