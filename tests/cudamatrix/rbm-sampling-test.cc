// The model, its chains and its log Z, against brute force.
#include "tests/support/rbm-theory.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RbmSampling);

constexpr RbmUnits kBernoulli = RbmUnits::kBernoulli, kGaussian = RbmUnits::kGaussian;

template <class Body>
void ForEachPairOfUnits(const Body& body) {
  for (const RbmUnits visible : {kBernoulli, kGaussian}) {
    for (const RbmUnits hidden : {kBernoulli, kGaussian}) {
      SCOPED_TRACE(std::string(RbmUnitsName(visible)) + ' ' + RbmUnitsName(hidden));
      const bool has_both = visible == kGaussian && hidden == kGaussian;
      body(RandomRbm(visible == kGaussian ? 2 : 5,
                     has_both              ? 1
                     : hidden == kGaussian ? 2
                                           : 3,
                     has_both ? 0.3F : 0.7F, 1, visible, hidden));
    }
  }
}

TEST_P(RbmSampling, MeansAndFreeEnergyAreThoseOfTheJointDistribution) {
  ForEachPairOfUnits([](const Rbm& model) {
    const RbmTheory theory(model);
    CuMatrix<float> visible(7, model.NumVisible()), means(7, model.NumHidden()), back(means);
    CuRand<float>(2).RandUniform(&visible);
    CuVector<double> energies(7);
    model.FreeEnergy(visible, &energies);
    model.HiddenMeans(visible, &means);
    model.Transposed().VisibleMeans(visible, &back);
    for (int32 r = 0; r < 7; ++r) {
      const Units v = ValuesOf(Vector<double>(visible.Row(r)));
      EXPECT_NEAR(energies(r), -std::log(theory.Weight(v)), 1e-5);
      for (int32 j = 0; j < model.NumHidden(); ++j) {
        EXPECT_NEAR(means(r, j), theory.HiddenMean(v, j), 1e-5);
        EXPECT_NEAR(back(r, j), theory.HiddenMean(v, j), 1e-5);
      }
    }
  });
}

TEST_P(RbmSampling, ChainsHaveTheEnumeratedFrequencies) {
  ForEachPairOfUnits([](const Rbm& model) {
    const RbmTheory theory(model);
    const std::vector<double> chances = theory.Chances();
    for (const int32 temperatures : {1, 4}) {
      SCOPED_TRACE(temperatures);
      CuMatrix<float> start(10000, model.NumVisible());
      start.Set(0.3F);
      RbmChains chains(model, start, 3, temperatures);
      chains.Sweep(model, 30);
      const Matrix<float> rows(chains.Visible());
      if (model.VisibleUnits() == kBernoulli) {
        EXPECT_LT(ChiSquareScore(CountStates(rows), chances), kScoreLimit);
        continue;
      }
      // The mean of v0, of v0 * v0 and of v0 * v1.
      for (const int32 other : {-1, 0, 1}) {
        double mean = 0, square = 0, seen = 0;
        for (size_t s = 0; s < chances.size(); ++s) {
          const Units& v = theory.visible.states[s];
          const double x = v[0] * (other < 0 ? 1 : v[other]);
          mean += chances[s] * x;
          square += chances[s] * x * x;
        }
        for (int32 r = 0; r < 10000; ++r) seen += rows(r, 0) * (other < 0 ? 1 : rows(r, other));
        EXPECT_NEAR(seen / 10000, mean, kScoreLimit * std::sqrt((square - mean * mean) / 10000));
      }
    }
  });
}

TEST_P(RbmSampling, TemperingCrossesABarrierThatGibbsCannot) {
  // All off and all on, with the second e times as likely.
  Rbm model(4, 4);
  model.Weights().Set(6);
  model.VisibleBias().Set(-11.75F);
  model.HiddenBias().Set(-12);
  CuMatrix<float> start(2000, 4);
  start.RowRange(0, 1000).Set(1);
  RbmChains plain(model, start, 1), tempered(model, start, 2, 12);
  plain.Sweep(model, 150);
  tempered.Sweep(model, 150);
  const double all_on = RbmTheory(model).Chances().back();
  EXPECT_NEAR(all_on, 0.731, 0.001);
  EXPECT_NEAR(plain.Visible().Sum() / 8000, 0.5, 0.01);
  EXPECT_NEAR(tempered.Visible().Sum() / 8000, all_on, 0.05);
  EXPECT_TRUE(plain.SwapRates().empty());
  ASSERT_EQ(tempered.SwapRates().size(), 11U);
  for (const double rate : tempered.SwapRates()) EXPECT_TRUE(rate > 0.3 && rate <= 1) << rate;
}

TEST_P(RbmSampling, ClampedChainsHaveTheConditionalFrequencies) {
  const Rbm model = RandomRbm(5, 3, 1, 4);
  std::vector<double> chances = RbmTheory(model).Chances();
  double given = 0;
  for (size_t s = 0; s < 32; ++s) given += chances[s] *= (s & 0b10010) == 0b00010 ? 1 : 0;
  for (double& chance : chances) chance /= given;

  CuMatrix<float> start(8000, 5), mask(8000, 5), means(8000, 5);
  start.ColRange(1, 1).Set(1);
  for (const int32 col : {1, 4}) mask.ColRange(col, 1).Set(1);
  for (const auto& [temperatures, mask_rows] : {std::pair(1, 1), {3, 8000}}) {
    RbmChains chains(model, start, 3, temperatures);
    chains.Clamp(mask.RowRange(0, mask_rows));
    chains.Sweep(model, 30);
    EXPECT_LT(ChiSquareScore(CountStates(Matrix<float>(chains.Visible())), chances), kScoreLimit);
    chains.VisibleMeans(model, &means);
    EXPECT_EQ(means.ColRange(1, 1).Min(), 1);
    EXPECT_LT(means.ColRange(0, 1).Max(), 1);
    chains.Unclamp();
    chains.Sweep(model);
    EXPECT_EQ(chains.Visible().ColRange(4, 1).Max(), 1);
  }
}

TEST_P(RbmSampling, AnnealingEndsAtTheModel) {
  const Rbm model = RandomRbm(5, 3, 1, 6);
  CuMatrix<float> visible(8000, 5);
  CuVector<float> means(5);
  means.Set(0.5F);
  AnnealToModel(model, means, 300, 1, &visible);
  EXPECT_LT(ChiSquareScore(CountStates(Matrix<float>(visible)), RbmTheory(model).Chances()),
            kScoreLimit);
}

TEST_P(RbmSampling, ExactLogZIsTheSumOverAllStates) {
  ForEachPairOfUnits([](const Rbm& model) {
    if (NumUnitsToEnumerate(model) == 0) {
      EXPECT_TRUE(FailsWith([&] { ExactLogZ(model); }, {"Bernoulli layer", "2 gauss visible"}));
      return;
    }
    EXPECT_NEAR(ExactLogZ(model), RbmTheory(model).LogZ(), 1e-5);
    EXPECT_NEAR(ExactLogZ(model.Transposed()), RbmTheory(model).LogZ(), 1e-5);
  });
  EXPECT_TRUE(FailsWith([] { ExactLogZ(Rbm(31, 40)); }, {"30 units at most", "31 bern"}));
}

TEST_P(RbmSampling, LogZAddsOverIndependentBlocks) {
  // The large model takes many pieces, the last of them short.
  const int32 blocks = OnGpu() ? 7 : 4;
  Rbm whole(11 * blocks, 4 * blocks);
  double sum = 0, done = 0;
  for (int32 i = 0; i < blocks; ++i) {
    const Rbm block = RandomRbm(11, 4, 1, i);
    whole.Weights().Range(4 * i, 4, 11 * i, 11).CopyFromMat(block.Weights());
    whole.VisibleBias().Range(11 * i, 11).CopyFromVec(block.VisibleBias());
    whole.HiddenBias().Range(4 * i, 4).CopyFromVec(block.HiddenBias());
    sum += RbmTheory(block).LogZ();
  }
  EXPECT_NEAR(ExactLogZ(whole, [&](double share) { done = share; }), sum, 1e-4);
  EXPECT_EQ(done, 1);
}

TEST_P(RbmSampling, AisMatchesTheExactLogZWithinItsErrorBar) {
  const Rbm model = RandomRbm(10, 6, 1.5F, 7);
  const RbmTheory theory(model);
  const Matrix<float> data = DrawRows(theory, 200);
  for (const auto estimate_with : {AisLogZ, ReverseAisLogZ}) {
    constexpr int kRepeats = 16;
    double squared_scores = 0;
    for (uint64 seed = 0; seed < kRepeats; ++seed) {
      const LogZEstimate estimate = estimate_with(model, data, {50, 600, seed});
      EXPECT_NEAR(estimate.log_z, theory.LogZ(), 0.1);
      EXPECT_GT(estimate.effective_runs, 40);
      squared_scores += std::pow((estimate.log_z - theory.LogZ()) / estimate.standard_error, 2);
    }
    EXPECT_GT(squared_scores / kRepeats, 0.25);
    EXPECT_LT(squared_scores / kRepeats, 3);
  }
}

TEST_P(RbmSampling, AisIsUnbiasedEvenWithFewTemperatures) {
  const Rbm model = RandomRbm(6, 4, 1, 8);
  const RbmTheory theory(model);
  const Matrix<float> data = DrawRows(theory, 2000);
  const LogZEstimate forward = AisLogZ(model, data, {50000, 3});
  EXPECT_NEAR(forward.log_z, theory.LogZ(), kScoreLimit * forward.standard_error);
  EXPECT_LT(forward.standard_error, 0.01);
  const LogZEstimate reverse = ReverseAisLogZ(model, data, {50000, 3});
  EXPECT_GT(reverse.log_z, theory.LogZ() + kScoreLimit * reverse.standard_error);
}

TEST_P(RbmSampling, ScoresFollowTheirDefinitions) {
  const Rbm model = RandomRbm(3, 2, 1, 9);
  const RbmTheory theory(model), downward(model.Transposed());
  const std::vector<double> chances = theory.Chances();
  // With each state three times in a row, each of its units is flipped once.
  Matrix<float> data(24, 3);
  double likelihood = 0, pseudo = 0, error = 0;
  for (int32 s = 0; s < 8; ++s) {
    const Units& v = theory.visible.states[s];
    data.RowRange(3 * s, 3).CopyRowsFromVec(theory.visible.Rows().Row(s));
    likelihood += std::log(chances[s]) / 8;
    for (int32 i = 0; i < 3; ++i) {
      pseudo += std::log(chances[s] / (chances[s] + chances[s ^ 1 << i])) / 8;
      const Units h = {theory.HiddenMean(v, 0), theory.HiddenMean(v, 1)};
      error += std::pow(v[i] - downward.HiddenMean(h, i), 2) / 24;
    }
  }
  EXPECT_NEAR(MeanLogLikelihood(model, ExactLogZ(model), data), likelihood, 1e-5);
  EXPECT_NEAR(PseudoLogLikelihood(model, data), pseudo, 1e-5);
  EXPECT_NEAR(ReconstructionError(model, data), error, 1e-5);
}

TEST_P(RbmSampling, AScaledModelsLikelihoodIsADensityOfTheData) {
  Rbm model = RandomRbm(1, 2, 1, 10, kGaussian);
  CuVector<float> mean(1), stddev(1);
  mean.Set(100);
  stddev.Set(7);
  model.SetScaling(mean, stddev);
  double integral = 0;
  for (int x = 30; x <= 170; x += 2) {
    Matrix<float> point(1, 1);
    point(0, 0) = static_cast<float>(x);
    DataToUnits(model, &point);
    integral += 2 * std::exp(MeanLogLikelihood(model, ExactLogZ(model), point));
    UnitsToData(model, &point);
    EXPECT_NEAR(point(0, 0), x, 1e-4);
  }
  EXPECT_NEAR(integral, 1, 1e-4);
}

TEST_P(RbmSampling, MisuseNamesItsCause) {
  const Rbm model(4, 3);
  CuMatrix<float> visible(2, 4), narrow(2, 3), tall(5, 3);
  CuRand<float> rand(1);
  Matrix<float> grey(3, 4);
  grey(1, 2) = 0.5F;
  EXPECT_TRUE(FailsWith([] { Rbm(0, 3); }, {"0 visible"}));
  EXPECT_TRUE(FailsWith([&] { model.HiddenMeans(narrow, &tall); }, {"4 visible", "3 columns"}));
  EXPECT_TRUE(FailsWith([&] { model.SampleHidden(visible, &rand, &tall); }, {"as many rows"}));
  EXPECT_TRUE(FailsWith([&] { Rbm(4, 4).HiddenMeans(visible, &visible); }, {"HiddenMeans"}));
  EXPECT_TRUE(FailsWith([&] { RbmChains(model, visible, 1, 0); }, {"0 temperatures"}));
  EXPECT_TRUE(FailsWith([&] { RbmChains(model, visible, 1).Clamp(narrow); }, {"the mask"}));
  EXPECT_TRUE(FailsWith([&] { RbmChains(model, visible, 1, 2).Sweep(Rbm(4, 5)); }, {"5 hidden"}));
  EXPECT_TRUE(FailsWith([&] { AisLogZ(Rbm(4, 3, kGaussian), grey, {}); }, {"Gaussian"}));
  EXPECT_TRUE(FailsWith([&] { AisLogZ(model, grey, {1, 5}); }, {"2 runs"}));
  EXPECT_TRUE(FailsWith([&] { ReverseAisLogZ(model, grey, {}); }, {"row 2, column 3"}));
  EXPECT_TRUE(FailsWith([&] { PseudoLogLikelihood(model, grey); }, {"binarize"}));
}

}  // namespace
}  // namespace kaldi::test
