// What the defaults make of hard data, and of models whose modes chains cannot cross.
#include <bitset>

#include "cudamatrix/rbm/balance.h"
#include "tests/support/rbm-theory.h"
#include "util/array-files.h"
#include "util/kaldi-io.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RbmModes);

Matrix<float> FixtureRows(const std::string& name) {
  return ReadArray(FixturePath("rbm/" + name)).As<float>();
}

RbmFitOptions Defaults(int32 hidden, int32 epochs, uint64 seed = 1) {
  RbmFitOptions options;
  options.num_hidden = hidden;
  options.num_epochs = epochs;
  options.seed = seed;
  return options;
}

RbmSampleOptions Samples(int32 count) {
  RbmSampleOptions options;
  options.num_samples = count;
  options.num_sweeps = 100;
  options.seed = 2;
  return options;
}

double ExactScore(const Rbm& model, const Matrix<float>& rows) {
  return MeanLogLikelihood(model, ExactLogZ(model), UnitsOfData(model, rows));
}

double ShareMostlyOn(const Matrix<float>& rows) {
  double count = 0;
  for (int32 r = 0; r < rows.NumRows(); ++r)
    count += 2 * rows.Row(r).Sum() > static_cast<float>(rows.NumCols()) ? 1 : 0;
  return count / rows.NumRows();
}

/// All off or all on, with the second e^log_odds times as likely. Its layers have unlike sizes, and
/// the barrier is far too high for a chain.
Rbm TwoPhases(float log_odds) {
  Rbm model(60, 40);
  model.Weights().Set(0.4F);
  model.VisibleBias().Set(-8 + log_odds / 60);
  model.HiddenBias().Set(-12);
  return model;
}

TEST_P(RbmModes, ALikelihoodFindsAModeThatTheDataLacks) {
  Rbm model;
  ReadKaldiObject(FixturePath("rbm/two-modes.rbm"), &model);
  RbmLikelihoodOptions options;
  options.seed = 0;
  options.num_temperatures = 500;
  for (const LogZMethod method : {LogZMethod::kAis, LogZMethod::kReverseAis}) {
    options.method = method;
    const RbmLikelihood found =
        MeasureRbmLikelihood(model, FixtureRows("two-modes-data.npy.gz"), options)
            .value_or(RbmLikelihood{});
    EXPECT_NEAR(found.log_likelihood, -21.357, method == LogZMethod::kAis ? 0.15 : 0.5);
  }
}

TEST_P(RbmModes, SamplesHaveTheModesWeights) {
  for (const float log_odds : {-1.0F, 4.0F}) {
    const RbmSamples samples = SampleRbm(TwoPhases(log_odds), Samples(5000));
    EXPECT_NEAR(ShareMostlyOn(samples.rows), 1 / (1 + std::exp(-log_odds)),
                log_odds < 0 ? 0.03 : 0.008);
    EXPECT_GT(samples.effective_samples, 2500);
    EXPECT_GT(samples.round_trips, 0.3);
  }
}

TEST_P(RbmModes, TemperedChainsCrossOrSayThatTheyDidNot) {
  RbmSampleOptions options = Samples(20);
  options.start.Resize(20, 60);
  options.num_temperatures = 4;
  EXPECT_THROW(SampleRbm(TwoPhases(0), options), RbmUnsureError);
  options.num_temperatures = 60;
  options.num_sweeps = 2500;
  const RbmSamples samples = SampleRbm(TwoPhases(0), options);
  EXPECT_GE(samples.tempered_round_trips, 1);
  EXPECT_NEAR(ShareMostlyOn(samples.rows), 0.5, 0.35);
}

TEST_P(RbmModes, TooShortAnAnnealingGivesNoFigure) {
  RbmLikelihoodOptions options;
  options.seed = 0;
  options.num_temperatures = 2;
  EXPECT_TRUE(FailsWith(
      [&] { MeasureRbmLikelihood(RandomRbm(200, 200, 0.3F, 1), Matrix<float>(1, 200), options); },
      {"unsure", "Raise the temperatures from 2"}));
}

TEST_P(RbmModes, TheIsingModelKeepsBothPhases) {
  const Matrix<float> rows = FixtureRows("ising.npy.gz");
  const RbmFit fit = FitRbm(rows, Defaults(16, 100));
  EXPECT_EQ(fit.status.num_modes, 2);
  // The two phases, with independent spins in each, score -48.
  EXPECT_GT(ExactScore(fit.model, rows), -47.5);
  EXPECT_NEAR(ShareMostlyOn(SampleRbm(fit.model, Samples(3000)).rows), ShareMostlyOn(rows), 0.04);
}

constexpr std::array kShares = {0.6, 0.25, 0.1, 0.05};
constexpr int32 kBits = 48;

/// Patterns that differ in half of their bits, with one bit in 20 flipped.
Matrix<float> NoisyPatterns(int32 count) {
  std::mt19937 random(1);
  std::discrete_distribution<uint32> pattern_of(kShares.begin(), kShares.end());
  Matrix<float> rows(count, kBits);
  for (int32 r = 0; r < count; ++r) {
    const uint32 pattern = pattern_of(random);
    for (int32 c = 0; c < kBits; ++c)
      rows(r, c) = (std::bitset<2>(pattern & c).count() % 2 == 1) != (random() % 20 == 0) ? 1 : 0;
  }
  return rows;
}

TEST(RbmBalance, AnnealsAgainWhileOneRunHasMuchOfTheWeight) {
  // Each set has one run of this weight among 99 of weight 1. It gives the sets made, and the one
  // kept.
  const auto tried = [](const std::vector<double>& outliers) {
    int32 made = 0;
    const internal::rbm::Runs kept = internal::rbm::EvenRuns([&] {
      internal::rbm::Runs runs{Matrix<float>(100, 1), std::vector<double>(100),
                               std::vector<int32>(100, made)};
      runs.log_weights[7] = std::log(outliers.at(made++));
      return runs;
    });
    return std::pair(made, kept.bases[0]);
  };
  EXPECT_EQ(tried({4}), std::pair(1, 0));
  EXPECT_EQ(tried({20, 2}), std::pair(2, 1));
  EXPECT_EQ(tried({20, 10, 30}), std::pair(3, 1));
}

TEST_P(RbmModes, UnequalModesGetTheirSharesFromAnySeed) {
  const Matrix<float> rows = NoisyPatterns(2000);
  double entropy = -kBits * (0.05 * std::log(0.05) + 0.95 * std::log(0.95));
  for (const double share : kShares) entropy -= share * std::log(share);
  for (const uint64 seed : {1, 2, 3}) {
    const RbmFit fit = FitRbm(rows, Defaults(12, 150, seed));
    EXPECT_EQ(fit.status.num_modes, 4);
    EXPECT_NEAR(ExactScore(fit.model, rows), -entropy, 0.3);
  }
}

TEST_P(RbmModes, ARunWithModesAndWeightsGoesOnToTheSameBits) {
  const TempFolder folder;
  RbmFitData data{NoisyPatterns(400)};
  data.weights.Resize(400);
  for (int32 r = 0; r < 400; ++r) data.weights(r) = static_cast<float>(r % 3);
  RbmFitOptions options = Defaults(5, 6);
  options.hidden_units = RbmUnits::kDrelu;
  const RbmFit whole = FitRbm(data, options);
  EXPECT_GT(whole.status.num_modes, 1);
  options.checkpoint.path = folder / "saved";
  FitRbm(data, options, [](const RbmFitStatus& now, const Rbm&) { return now.updates_done < 10; });
  EXPECT_EQ(BytesOf(FitRbm(data, options).model), BytesOf(whole.model));
}

TEST_P(RbmModes, CorrelatedRealsKeepTheirCorrelations) {
  constexpr int32 kWidth = 12;
  const float rest = std::sqrt(1 - 0.95F * 0.95F);
  Matrix<float> rows(2000, kWidth);
  CuRand<float>(1).RandGaussian(&rows);
  for (int32 r = 0; r < rows.NumRows(); ++r) {
    for (int32 c = 1; c < kWidth; ++c) rows(r, c) = 0.95F * rows(r, c - 1) + rest * rows(r, c);
  }
  rows.Scale(15);
  rows.Add(80);
  const double entropy =
      kWidth * std::log(15 * std::sqrt(2 * M_PI * M_E)) + (kWidth - 1) * std::log(rest);
  for (const RbmUnits hidden : {RbmUnits::kBernoulli, RbmUnits::kSpin, RbmUnits::kDrelu}) {
    SCOPED_TRACE(RbmUnitsName(hidden));
    RbmFitOptions options = Defaults(hidden == RbmUnits::kDrelu ? 12 : 150, 30);
    options.hidden_units = hidden;
    const RbmFit fit = FitRbm(rows, options);
    EXPECT_NEAR(fit.status.verdict.value_or(RbmVerdict()).log_likelihood, -entropy, 1);
    EXPECT_LT(CompareWithData(fit.model, SampleRbm(fit.model, Samples(1000)).rows, rows)
                  .pairs.rms_difference,
              0.15);
  }
}

TEST_P(RbmModes, ARunThatOverfitsKeepsAnEarlierModel) {
  RbmFitOptions options = Defaults(12, 1500);
  options.l1_penalty = 0;
  options.learn_rate = 0.03F;
  options.optimizer = RbmOptimizer::kAdam;
  const Matrix<float> all = NoisyPatterns(1040), few(all.RowRange(0, 40)),
                      rest(all.RowRange(40, 1000));
  const RbmFit best = FitRbm({few, rest}, options);
  options.keep_best = false;
  EXPECT_LT(best.status.verdict.value_or(RbmVerdict{1500}).epoch, 750);
  EXPECT_GT(ExactScore(best.model, rest), ExactScore(FitRbm({few, rest}, options).model, rest) + 1);
}

}  // namespace
}  // namespace kaldi::test
