// Every pair of kinds of unit, against enumeration and quadrature.
#include "cudamatrix/rbm/kinds.h"
#include "tests/support/rbm-theory.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

using internal::rbm::AreReal;
using internal::rbm::kAllUnits;

CUMATRIX_DEVICE_SUITE(RbmKinds);

RbmLayer SmallLayer(RbmUnits units, int32 discrete_size, int32 gaussian_size) {
  if (units == RbmUnits::kCategorical) return RbmLayer(std::vector{3, 1, discrete_size});
  if (!AreReal(units)) return {discrete_size, units};
  RbmLayer layer(units == RbmUnits::kGaussian ? gaussian_size : 1, units);
  layer.Precisions().Set(0.8F);
  layer.Precisions()(0) = 1.6F;
  if (units == RbmUnits::kGaussian) return layer;
  layer.NegativePrecisions().Set(0.7F);
  layer.Kinks().Set(discrete_size % 2 == 0 ? 0.9F : -0.6F);
  return layer;
}

template <class Body>
void ForEachPair(const Body& body) {
  for (const RbmUnits visible : kAllUnits) {
    for (const RbmUnits hidden : kAllUnits) {
      SCOPED_TRACE(std::string(RbmUnitsName(visible)) + ' ' + RbmUnitsName(hidden));
      const bool are_real = AreReal(visible) && AreReal(hidden);
      body(RandomRbm(SmallLayer(visible, 4, hidden == RbmUnits::kDrelu ? 1 : 2),
                     SmallLayer(hidden, 3, are_real ? 1 : 2), are_real ? 0.3F : 0.5F, 1));
    }
  }
}

/// How far the rows are from the theory's frequencies. For real units those are the means of
/// waves.
double ScoreOfRows(const Rbm& model, const RbmTheory& theory, const Matrix<float>& rows) {
  const std::vector<Units>& states = theory.visible.states;
  const std::vector<double> chances = theory.Chances();
  if (!AreReal(model.VisibleUnits())) {
    std::vector<double> counts(states.size());
    for (int32 r = 0; r < rows.NumRows(); ++r) {
      const Units row = ValuesOf(Vector<double>(rows.Row(r)));
      ++counts.at(std::find(states.begin(), states.end(), row) - states.begin());
    }
    return ChiSquareScore(counts, chances);
  }
  double worst = 0;
  for (int32 wave = 0; wave < 12; ++wave) {
    const auto value = [&](const auto& v) {
      return std::sin((0.3 + 0.15 * wave) * (v[0] - 0.6 * v[model.NumVisible() - 1] * (wave % 3)) +
                      wave);
    };
    double mean = 0, square = 0, seen = 0;
    for (size_t s = 0; s < states.size(); ++s) {
      mean += chances[s] * value(states[s]);
      square += chances[s] * value(states[s]) * value(states[s]);
    }
    for (int32 r = 0; r < rows.NumRows(); ++r) seen += value(rows.RowData(r)) / rows.NumRows();
    worst =
        std::max(worst, std::abs(seen - mean) / std::sqrt((square - mean * mean) / rows.NumRows()));
  }
  return worst;
}

TEST_P(RbmKinds, MeansAndFreeEnergyAreThoseOfTheJointDistribution) {
  ForEachPair([](const Rbm& model) {
    const RbmTheory theory(model);
    CuMatrix<float> visible(7, model.NumVisible()), means(7, model.NumHidden()), back(means);
    CuRand<float>(2).RandGaussian(&visible);
    CuVector<double> energies(7);
    model.FreeEnergy(visible, &energies);
    model.HiddenMeans(visible, &means);
    model.Transposed().VisibleMeans(visible, &back);
    for (int32 r = 0; r < 7; ++r) {
      const Units v = ValuesOf(Vector<double>(visible.Row(r)));
      EXPECT_NEAR(energies(r), -std::log(theory.Weight(v)), 3e-5);
      for (int32 j = 0; j < model.NumHidden(); ++j) {
        EXPECT_NEAR(means(r, j), theory.HiddenMean(v, j), 3e-5);
        EXPECT_EQ(back(r, j), means(r, j));
      }
    }
  });
}

TEST_P(RbmKinds, LogZIsTheSumOverAllStates) {
  ForEachPair([](const Rbm& model) {
    const double log_z = RbmTheory(model).LogZ();
    EXPECT_NEAR(ExactLogZ(model), log_z, 3e-5);
    EXPECT_NEAR(ExactLogZ(model.Transposed()), log_z, 3e-5);
    const LogZEstimate forward = AisLogZ(model, Matrix<float>(), {4000, 10, 1});
    EXPECT_NEAR(forward.log_z, log_z, kScoreLimit * forward.standard_error);
    EXPECT_LT(forward.standard_error, 0.03);
    EXPECT_NEAR(ReverseAisLogZ(model, Matrix<float>(), {200, 200, 1}).log_z, log_z, 0.1);
  });
}

TEST_P(RbmKinds, SamplesHaveTheTheorysFrequencies) {
  ForEachPair([](const Rbm& model) {
    const RbmTheory theory(model);
    for (const int32 temperatures : {1, 3}) {
      RbmChains chains(model, CuMatrix<float>(8000, model.NumVisible()), 3, temperatures);
      chains.Sweep(model, 25);
      EXPECT_LT(ScoreOfRows(model, theory, Matrix<float>(chains.Visible())), kScoreLimit)
          << temperatures;
    }
    RbmSampleOptions options;
    options.num_samples = 3000;
    options.num_sweeps = 20;
    options.seed = 4;
    EXPECT_LT(ScoreOfRows(model, theory, SampleRbm(model, options).rows), kScoreLimit);
  });
}

/// The log mass, the mean and the distribution of one dReLU unit, by a sum about each side's peak.
struct DreluTheory {
  DreluTheory(double activation, double above, double below, double kink) {
    for (const double side : {-1, 1}) {
      const double precision = side > 0 ? above : below, slope = side * activation + kink;
      const double peak = std::max(0.0, slope / precision), spread = 9 / std::sqrt(precision);
      const double from = std::max(0.0, peak - spread);
      const double step =
          (peak + (slope < 0 ? std::min(spread, -30 / slope) : spread) - from) / 20000;
      for (int i = 0; i < 20000; ++i) {
        const double x = from + (i + 0.5) * step;
        points.emplace_back(side * x, slope * x - precision * x * x / 2 + std::log(step));
      }
    }
    std::sort(points.begin(), points.end());
    double largest = -HUGE_VAL, total = 0;
    for (const auto& [x, weight] : points) largest = std::max(largest, weight);
    for (auto& [x, weight] : points) total += weight = std::exp(weight - largest);
    for (auto& [x, weight] : points) mean += x * (weight /= total);
    log_mass = largest + std::log(total);
  }

  std::vector<std::pair<double, double>> points;
  double log_mass, mean = 0;
};

TEST_P(RbmKinds, ADreluIsRightFarIntoItsTails) {
  constexpr int32 kDraws = 20000;
  for (const float activation : {-300.0F, -9.5F, 0.0F, 0.4F, 14.0F}) {
    for (const auto& [above, below, kink] : {std::array{1.0F, 1.0F, 0.0F},
                                             {0.5F, 400.0F, -3.0F},
                                             {3.0F, 0.7F, 6.0F},
                                             {1.0F, 2.0F, -40.0F}}) {
      SCOPED_TRACE(testing::PrintToString(std::array{activation, above, below, kink}));
      RbmLayer unit(1, RbmUnits::kDrelu);
      unit.Bias().Set(activation);
      unit.Precisions().Set(above);
      unit.NegativePrecisions().Set(below);
      unit.Kinks().Set(kink);
      const Rbm model(RbmLayer(1, RbmUnits::kBernoulli), unit);
      const DreluTheory theory(activation, above, below, kink);
      CuMatrix<float> states(kDraws, 1), means(kDraws, 1);
      CuRand<float> rand(1);
      model.SampleHidden(CuMatrix<float>(kDraws, 1), &rand, &states, &means);
      EXPECT_NEAR(ExactLogZ(model) - std::log(2), theory.log_mass,
                  1e-5 + 1e-6 * std::abs(theory.log_mass));
      EXPECT_NEAR(means(0, 0), theory.mean, 1e-5 * (1 + std::abs(theory.mean)));

      std::vector<float> draws = ValuesOf(states);
      std::sort(draws.begin(), draws.end());
      double below_point = 0, farthest = 0;
      for (const auto& [x, weight] : theory.points) {
        const auto seen =
            static_cast<double>(std::upper_bound(draws.begin(), draws.end(), x) - draws.begin());
        farthest = std::max(farthest, std::abs(seen / kDraws - (below_point += weight)));
      }
      EXPECT_LT(farthest, 2.2 / std::sqrt(kDraws));  // Kolmogorov's test, at one in 10,000.
    }
  }
}

/// Samples of a model with larger weights.
Matrix<float> OtherData(Rbm model, int32 rows) {
  model.Weights().Scale(AreReal(model.VisibleUnits()) && AreReal(model.HiddenUnits()) ? -1.5F : -3);
  RbmChains chains(model, CuMatrix<float>(rows, model.NumVisible()), 5);
  chains.Sweep(model, 20);
  return Matrix<float>(chains.Visible());
}

// The reference differentiates the likelihood numerically, along the direction of each parameter.
TEST_P(RbmKinds, AStepFollowsTheGradientOfEachParameter) {
  constexpr float kRate = 1.0F / 1024, kProbe = 0.01F;
  ForEachPair([&](const Rbm& model) {
    if (model.VisibleUnits() == RbmUnits::kDrelu) return;
    const Matrix<float> data = OtherData(model, 20000);
    RbmTrainOptions options{RbmMethod::kPcd, data.NumRows(), 12, 2, 0, 0, false};
    options.learn_variance = true;
    RbmTrainer trainer(model, CuVector<float>(model.NumVisible()), options);
    trainer.Step(CuMatrix<float>(data), kRate);
    const Rbm& after = trainer.Model();
    const auto expect_slope = [&](float moved, const auto& change) {
      double rise = 0;
      for (const float side : {1.0F, -1.0F}) {
        Rbm probe = model;
        change(probe, side * kProbe);
        rise += side * MeanLogLikelihood(probe, ExactLogZ(probe), data);
      }
      EXPECT_NEAR(moved / kRate, rise / (2 * kProbe), 0.06);
    };
    const float factor =
        after.VisibleLayer().Precisions()(0) / model.VisibleLayer().Precisions()(0);
    expect_slope(after.Weights()(0, 0) / factor - model.Weights()(0, 0),
                 [](Rbm& m, float by) { m.Weights()(0, 0) += by; });
    expect_slope(after.HiddenBias()(0) - model.HiddenBias()(0),
                 [](Rbm& m, float by) { m.HiddenBias()(0) += by; });
    if (model.VisibleUnits() == RbmUnits::kGaussian) {
      expect_slope(std::log(factor), [](Rbm& m, float by) {
        m.Weights().ColRange(0, 1).Scale(std::exp(by));
        m.VisibleBias().Range(0, 1).Scale(std::exp(by));
        m.VisibleShapes().Range(0, 1, 0, 1).Scale(std::exp(by));
      });
    }
    if (model.HiddenUnits() != RbmUnits::kDrelu) return;
    const Matrix<float> before(model.HiddenLayer().Shapes()), now(after.HiddenLayer().Shapes());
    expect_slope(now(2, 0) - before(2, 0), [](Rbm& m, float by) { m.HiddenShapes()(2, 0) += by; });
    const float ratio = before(0, 0) / before(1, 0),
                variances = 1 / before(0, 0) + 1 / before(1, 0);
    expect_slope(std::log(now(0, 0) / now(1, 0) / ratio), [&](Rbm& m, float by) {
      m.HiddenShapes()(0, 0) = (1 + ratio * std::exp(by)) / variances;
      m.HiddenShapes()(1, 0) = (1 + std::exp(-by) / ratio) / variances;
    });
  });
}

TEST_P(RbmKinds, TheTrackedLikelihoodIsTheExactOne) {
  // The discrete layers are too large for training to sum over, so it anneals.
  const auto layer_of = [](RbmUnits units) {
    return units == RbmUnits::kCategorical ? RbmLayer(std::vector<int32>(10, 3))
                                           : RbmLayer(AreReal(units) ? 2 : 15, units);
  };
  for (const RbmUnits visible : kAllUnits) {
    for (const RbmUnits hidden : kAllUnits) {
      if (visible == RbmUnits::kDrelu) continue;
      SCOPED_TRACE(std::string(RbmUnitsName(visible)) + ' ' + RbmUnitsName(hidden));
      RbmFitOptions options;
      options.init = RandomRbm(layer_of(visible), layer_of(hidden), 0.15F, 2);
      options.num_epochs = 2;
      options.seed = 1;
      const Matrix<float> data = OtherData(*options.init, 300);
      const RbmFit fit = FitRbm({data, data}, options);
      EXPECT_NEAR(fit.status.verdict.value_or(RbmVerdict()).log_likelihood,
                  MeanLogLikelihood(fit.model, ExactLogZ(fit.model), data), 0.15);
      if (fit.status.num_modes > 1) continue;  // Their weights are set before the first score.
      EXPECT_NEAR(fit.status.reports[0].held_out_log_likelihood,
                  MeanLogLikelihood(*options.init, ExactLogZ(*options.init), data), 0.3);
    }
  }
}

TEST_P(RbmKinds, AFileKeepsEveryKindAndKaldiGetsOnlyItsOwn) {
  ForEachPair([](const Rbm& model) {
    for (const bool binary : {false, true}) {
      Rbm read;
      ReadBytes(BytesOf(model, binary), &read, binary);
      EXPECT_TRUE(read.HiddenLayer().HasFormOf(model.HiddenLayer()) &&
                  read.VisibleLayer().HasFormOf(model.VisibleLayer()));
      EXPECT_EQ(ExactLogZ(read), ExactLogZ(model));
    }
    EXPECT_TRUE(Mentions(BytesOf(model, false), {model.IsBinary() ? "<Rbm>" : "<GeneralRbm>"}));
    if (!model.IsBinary()) {
      EXPECT_TRUE(FailsWith([&] { KaldiCd1Trainer(model, {}, 1); }, {"Kaldi's rule"}));
    }
  });
}

TEST_P(RbmKinds, AdamAndTheL1PenaltyFollowTheirFormulas) {
  // Data and chains that are all 0 leave a weight no gradient but its penalties.
  Rbm model(2, 1);
  model.VisibleBias().Set(-80);
  model.Weights()(0, 0) = 3;
  model.Weights()(0, 1) = -1;
  RbmTrainOptions options{RbmMethod::kCd, 4, 1, 2, 0.9F, 0.25F, false};
  options.optimizer = RbmOptimizer::kAdam;
  options.l1_penalty = 0.5F;
  RbmTrainer trainer(model, CuVector<float>(2), options);
  std::array<double, 2> weights = {3, -1}, means{}, squares{};
  for (int step = 1; step <= 6; ++step) {
    const double pull = 0.5 * (std::abs(weights[0]) + std::abs(weights[1])) / 2;
    trainer.Step(CuMatrix<float>(4, 2), 0.3F);
    for (int32 i = 0; i < 2; ++i) {
      const double gradient = -0.25 * weights[i] - std::copysign(pull, weights[i]);
      means[i] = 0.9 * means[i] + 0.1 * gradient;
      squares[i] = 0.999 * squares[i] + 0.001 * gradient * gradient;
      weights[i] += 0.3 * means[i] / (1 - std::pow(0.9, step)) /
                    std::sqrt(squares[i] / (1 - std::pow(0.999, step)));
      EXPECT_NEAR(trainer.Model().Weights()(0, i), weights[i], 1e-4);
    }
  }
}

}  // namespace
}  // namespace kaldi::test
