#include <set>

#include "tests/bin/tools.h"
#include "tests/support/further-distributions.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(FillsByName);

TEST_P(FillsByName, GiveTheValuesOfTheGeneratorsOwnCalls) {
  InBothPrecisions([]<class Real>(Real) {
    std::set<std::string> untested;
    for (const Distribution& listed : kaldi::Distributions()) untested.insert(listed.name);
    CuMatrix<Real> each(5, 3), want(5, 3);
    CuRand<Real>(1).RandUniform(&each);
    const auto expect = [&](const char* name, const NamedParameters<Real>& parameters, auto call) {
      CuRand<Real> rand(7), other(7);
      CuMatrix<Real> wider(5, 4);
      CuSubMatrix<Real> view = wider.ColRange(1, 3);
      FillByName(name, parameters, &rand, &view);
      call(other);
      EXPECT_EQ(ValuesOf(view), ValuesOf(want)) << name;
      untested.erase(name);
    };
    using R = CuRand<Real>&;
    expect("uniform", {{"high", 3}}, [&](R r) { r.RandUniform(&want, 0, 3); });
    expect("normal", {}, [&](R r) { r.RandGaussian(&want); });
    expect("bernoulli", {{"p", each}}, [&](R r) { r.BinarizeProbs(each, &want); });
    expect("binomial", {{"n", 40}}, [&](R r) { r.RandBinomial(&want, 40, 0.5); });
    expect("poisson", {{"mean", each}}, [&](R r) { r.RandPoisson(&want, each); });
    expect("integer", {{"high", 9}, {"low", -2}}, [&](R r) { r.RandInteger(&want, -2, 9); });
    expect("exponential", {}, [&](R r) { r.RandExponential(&want); });
    expect("gamma", {{"shape", 2}, {"scale", each}}, [&](R r) { r.RandGamma(&want, 2, each); });
    expect("beta", {{"alpha", 2}, {"beta", 5}}, [&](R r) { r.RandBeta(&want, 2, 5); });
    expect("log-normal", {{"sigma", 2}}, [&](R r) { r.RandLogNormal(&want, 0, 2); });
    expect("truncated-normal", {{"low", 1}},
           [&](R r) { r.RandTruncatedNormal(&want, 0, 1, 1, HUGE_VAL); });
    expect("dropout", {{"p", 0.2}}, [&](R r) { r.RandDropoutMask(&want, 0.2); });
    expect("permutation", {}, [&](R r) { r.RandPermutation(&want); });
    expect("multinomial", {{"weights", each}, {"n", 9}},
           [&](R r) { r.RandMultinomial(&want, 9, each); });
    expect("dirichlet", {{"alpha", each}}, [&](R r) { r.RandDirichlet(&want, each); });
    CuMatrix<Real> square(3, 3);
    square.Set(2);
    expect("multivariate-normal", {{"mean", each}, {"cov", square}},
           [&](R r) { r.RandMultivariateNormal(&want, each, square); });
    expect("choice", {{"a", 9}, {"replace", 0}}, [&](R r) { r.RandChoice(&want, 9, false); });
    expect("choice", {{"a", 3}, {"p", each.Row(0)}},
           [&](R r) { r.RandChoice(&want, each.Row(0)); });
    expect("shuffle", {{"source", each}}, [&](R r) { r.RandShuffleRows(&want, each); });
    for (const FurtherDistribution& tested_elsewhere : kFurtherDistributions)
      untested.erase(tested_elsewhere.name);
    EXPECT_EQ(untested, (std::set<std::string>{"categorical", "categorical-logits"}));
  });
}

TEST_P(FillsByName, PickAlikeForHostAndCuTargets) {
  const std::vector<float> row = {1, 0, 2, 7};
  std::vector<int32> picks;
  CuRand<float>(7).RandCategorical(&picks, SubMatrix<float>(row.data(), 50, 4, 0));
  const std::vector<float> want(picks.begin(), picks.end());

  CuRand<float> rand(7);
  Vector<float> on_host(50);
  FillByName("categorical", {{"weights", AsMatrix(row, 4)}}, &rand, &on_host);
  EXPECT_EQ(ValuesOf(on_host), want);
  rand.Seed(7);
  CuMatrix<float> column(50, 1);
  FillByName("categorical", {{"weights", CuMatrix<float>(AsMatrix(row, 4))}}, &rand, &column);
  EXPECT_EQ(ValuesOf(column), want);
}

TEST_P(FillsByName, RefuseWhatDoesNotFitAndChangeNothing) {
  CuMatrix<float> y(3, 2), two_rows(2, 2);
  y.Set(9);
  CuRand<float> rand(1);
  const auto fails = [&](const char* name, const NamedParameters<float>& parameters,
                         const std::string& part) {
    return FailsWith([&] { FillByName(name, parameters, &rand, &y); }, {part});
  };
  EXPECT_TRUE(fails("gauss", {}, "uniform, normal"));
  EXPECT_TRUE(fails("gamma", {}, "needs a value for shape"));
  EXPECT_TRUE(fails("poisson", {{"lambda", 2}}, "no parameter 'lambda'"));
  EXPECT_TRUE(fails("normal", {{"stddev", -1}}, "stddev must be finite and 0 or more"));
  EXPECT_TRUE(fails("normal", {{"mean", y}}, "mean must be a number"));
  EXPECT_TRUE(fails("bernoulli", {{"p", 2}}, "from 0 to 1"));
  EXPECT_TRUE(fails("categorical", {{"weights", 1}}, "a matrix or a vector"));
  EXPECT_TRUE(fails("categorical", {{"weights", y}}, "one column"));
  EXPECT_TRUE(fails("multinomial", {{"weights", two_rows}, {"n", 1}}, "each of 3 draws"));
  EXPECT_EQ(ValuesOf(y), std::vector<float>(6, 9));
}

TEST(ParameterValues, AreCheckedByPlace) {
  const std::vector<double> numbers = {1, 2, 3, 1e9};
  const SubMatrix<double> counts = AsMatrix(numbers, 2);
  const auto fails = [](const char* name, const std::vector<HostParameter>& given,
                        const std::string& part) {
    return FailsWith([&] { CheckParameterValues<float>(DistributionNamed(name), given); }, {part});
  };
  EXPECT_NO_THROW(
      CheckParameterValues<double>(DistributionNamed("binomial"), {{"N", counts}, {"P", 0.5}}));
  EXPECT_TRUE(fails("binomial", {{"N", counts}, {"P", 0.5}}, "N, row 2, column 2: n must be"));
  EXPECT_TRUE(fails("binomial", {{"N", 1e9}, {"P", 0.5}}, "; use double"));
  EXPECT_TRUE(fails("binomial", {{"N", 1}}, "is 2, not 1"));
  const SubMatrix<double> first = counts.RowRange(0, 1), left = counts.ColRange(0, 1);
  EXPECT_TRUE(fails("integer", {{"L", first}, {"H", 1}}, "L, row 1, column 2: high (1) is below"));
  EXPECT_TRUE(fails("integer", {{"L", first}, {"H", left}}, "sizes of L and H"));
  EXPECT_TRUE(fails("categorical", {{"W", Matrix<float>(1, 2)}}, "W, row 1: every weight is 0"));
}

TEST_F(Tools, DrawWhatAFillByNameDraws) {
  Printed("rand-matrix --use-gpu=no --seed=7 --dist=gamma --shape=2 --rows=4 --cols=3 draws");
  Matrix<float> want(4, 3);
  CuRand<float> rand(7);
  FillByName("gamma", {{"shape", 2}}, &rand, &want);
  EXPECT_EQ(Values<float>("draws"), ValuesOf(want));
}

}  // namespace
}  // namespace kaldi::test
