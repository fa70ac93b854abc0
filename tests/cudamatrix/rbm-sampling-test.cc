// The model, its chains and its log Z, against brute force.
#include "tests/support/rbm-theory.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RbmSampling);

constexpr RbmUnits kGaussian = RbmUnits::kGaussian;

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
  EXPECT_GT(tempered.RoundTrips(), 1);
}

TEST_P(RbmSampling, AStateThatAlwaysSwapsMakesATripInTwiceTheLevels) {
  const Rbm flat(3, 2);
  CuMatrix<float> start(7, 3);
  start.Set(0.5F);
  for (const int32 levels : {2, 5}) {
    RbmChains chains(flat, start, 1, levels);
    chains.Sweep(flat, 2 * levels * 21);
    EXPECT_NEAR(chains.RoundTrips(), 20.5, 0.5);
  }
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
  EXPECT_LT(forward.standard_error, 0.02);
  const LogZEstimate reverse = ReverseAisLogZ(model, data, {50000, 3});
  EXPECT_NEAR(reverse.log_z, theory.LogZ(), kScoreLimit * reverse.standard_error);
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
  EXPECT_TRUE(FailsWith([] { Rbm(0, 3); }, {"a unit in each layer"}));
  EXPECT_TRUE(FailsWith([&] { model.HiddenMeans(narrow, &tall); }, {"4 visible", "3 columns"}));
  EXPECT_TRUE(FailsWith([&] { model.SampleHidden(visible, &rand, &tall); }, {"as many rows"}));
  EXPECT_TRUE(FailsWith([&] { Rbm(4, 4).HiddenMeans(visible, &visible); }, {"HiddenMeans"}));
  EXPECT_TRUE(FailsWith([&] { RbmChains(model, visible, 1, 0); }, {"0 temperatures"}));
  EXPECT_TRUE(FailsWith([&] { RbmChains(model, visible, 1).Clamp(narrow); }, {"the mask"}));
  EXPECT_TRUE(FailsWith([&] { RbmChains(model, visible, 1, 2).Sweep(Rbm(4, 5)); }, {"5 hidden"}));
  EXPECT_TRUE(FailsWith([] { ExactLogZ(Rbm(31, 40)); }, {"30 units at most", "31 bern"}));
  EXPECT_TRUE(FailsWith([&] { AisLogZ(model, grey, {1, 5}); }, {"2 runs"}));
  EXPECT_TRUE(FailsWith([&] { PseudoLogLikelihood(model, grey); }, {"binarize"}));
}

}  // namespace
}  // namespace kaldi::test
