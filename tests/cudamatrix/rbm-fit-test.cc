// FitRbm, SampleRbm, MeasureRbmLikelihood and FrameShuffler.
#include <numeric>

#include "tests/bin/tools.h"
#include "tests/support/rbm-theory.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RbmCalls);

/// Grey values, so that binarizing matters.
Matrix<float> GreyRows(int32 rows = 60) {
  Matrix<float> grey(rows, 6);
  CuRand<float>(1).RandUniform(&grey);
  return grey;
}

/// Of 54 rows, in 4 epochs of 5 updates.
RbmFitOptions SmallFit(const std::string& checkpoint = "") {
  RbmFitOptions options;
  options.num_hidden = 3;
  options.batch_size = 10;
  options.num_epochs = 4;
  options.held_out_share = 0.1F;
  options.seed = 5;
  options.checkpoint.path = checkpoint;
  return options;
}

RbmFitObserver CancelAfter(int64 updates) {
  return [=](const RbmFitStatus& status, const Rbm& /*model*/) {
    return status.updates_done < updates;
  };
}

std::string CurvesOf(const RbmFit& fit) {
  std::ostringstream svg;
  WriteRbmCurves(svg, fit.status.reports);
  return svg.str();
}

TEST_P(RbmCalls, FitShowsEveryUpdateAndReport) {
  std::vector<int64> updates, every(21);
  std::iota(every.begin(), every.end(), 0);
  std::string last_model;
  const RbmFit fit = FitRbm(GreyRows(), SmallFit(), [&](const RbmFitStatus& now, const Rbm& model) {
    updates.push_back(now.updates_done);
    EXPECT_EQ(now.num_updates, 20);
    EXPECT_EQ(now.reports.back().epoch, now.updates_done / 5);
    last_model = BytesOf(model);
    return true;
  });
  EXPECT_EQ(updates, every);
  RbmFitOptions to_the_last = SmallFit();
  to_the_last.keep_best = false;
  EXPECT_EQ(BytesOf(FitRbm(GreyRows(), to_the_last).model), last_model);
  EXPECT_TRUE(fit.status.IsFinished());
  EXPECT_EQ(fit.status.num_rows, 54);
  EXPECT_EQ(fit.status.num_held_out_rows, 6);
  EXPECT_EQ(fit.status.reports.size(), 5);
}

TEST_P(RbmCalls, ACancelledFitGoesOnToTheBitsOfAnUnbrokenOne) {
  for (const RbmMethod method : {RbmMethod::kCd, RbmMethod::kPcd, RbmMethod::kPt}) {
    const TempFolder folder;
    RbmFitOptions options = SmallFit();
    options.method = method;
    const RbmFit whole = FitRbm(GreyRows(), options);
    options.checkpoint.path = folder / "saved";
    for (const int64 updates : {0, 7, 10}) {
      const RbmFit part = FitRbm(GreyRows(), options, CancelAfter(updates));
      EXPECT_FALSE(part.status.IsFinished());
      EXPECT_EQ(part.status.updates_saved, updates);
      EXPECT_EQ(part.status.is_resumed, updates > 0);
      Rbm saved;
      ReadKaldiObject(folder / "saved", &saved);
      EXPECT_EQ(BytesOf(saved), BytesOf(part.model));
      options.seed.reset();  // It comes from the checkpoint.
    }
    const RbmFit rest = FitRbm(GreyRows(), options);
    EXPECT_EQ(BytesOf(rest.model), BytesOf(whole.model));
    EXPECT_EQ(CurvesOf(rest), CurvesOf(whole));
  }
}

TEST_P(RbmCalls, TheSeedIsFoundAtTheEndOfALongCheckpoint) {
  const TempFolder folder;
  for (const char* name : {"saved", "saved.gz"}) {
    RbmFitOptions options = SmallFit(folder / name);
    options.num_hidden = 4000;
    FitRbm(GreyRows(), options, CancelAfter(0));
    EXPECT_EQ(SavedSeed(options.checkpoint), options.seed) << name;
  }
}

TEST_P(RbmCalls, WithNoSeedEachCallDrawsOneAndGivesIt) {
  RbmFitOptions options = SmallFit();
  options.seed.reset();
  const RbmFit fit = FitRbm(GreyRows(), options);
  EXPECT_NE(BytesOf(FitRbm(GreyRows(), options).model), BytesOf(fit.model));
  options.seed = fit.status.seed;
  EXPECT_EQ(BytesOf(FitRbm(GreyRows(), options).model), BytesOf(fit.model));

  RbmSampleOptions sampling;
  sampling.num_sweeps = 2;
  const RbmSamples samples = SampleRbm(fit.model, sampling);
  EXPECT_NE(ValuesOf(SampleRbm(fit.model, sampling).rows), ValuesOf(samples.rows));
  sampling.seed = samples.seed;
  EXPECT_EQ(ValuesOf(SampleRbm(fit.model, sampling).rows), ValuesOf(samples.rows));
  EXPECT_NE(MeasureRbmLikelihood(fit.model, GreyRows())->seed,
            MeasureRbmLikelihood(fit.model, GreyRows())->seed);
}

TEST_P(RbmCalls, AnotherRunsCheckpointIsRefusedAndKept) {
  const TempFolder folder;
  const RbmFitOptions first = SmallFit(folder / "saved");
  FitRbm(GreyRows(), first);
  const std::string saved = ReadFile(folder / "saved");
  const auto expect = [&](const Matrix<float>& rows, const RbmFitOptions& options,
                          CheckpointError::Fault fault, const std::string& part) {
    try {
      FitRbm(rows, options);
      ADD_FAILURE() << part;
    } catch (const CheckpointError& error) {
      EXPECT_EQ(error.fault, fault);
      EXPECT_TRUE(Mentions(error.what(), {part}));
      EXPECT_FALSE(Mentions(error.what(), {" --"}));
    }
    EXPECT_TRUE(ReadFile(folder / "saved") == saved);
  };
  RbmFitOptions other = first;
  other.num_hidden = 4;
  expect(GreyRows(), other, CheckpointError::kUnreadable, "cannot go on");
  other = first;
  other.num_epochs = 6;
  expect(GreyRows(), other, CheckpointError::kChangedSetting, "with epochs=4");
  other.checkpoint.resume = Resume::kWithChanges;
  expect(GreyRows(61), other, CheckpointError::kOtherRun, "other data");
  EXPECT_TRUE(FitRbm(GreyRows(), other).status.is_resumed);
  other.checkpoint.resume = Resume::kNever;
  EXPECT_FALSE(FitRbm(GreyRows(61), other).status.is_resumed);
}

TEST_P(RbmCalls, CancellingDoesNotSaveAModelThatHasDiverged) {
  const TempFolder folder;
  RbmFitOptions options = SmallFit(folder / "saved");
  options.learn_rate = 1e6;
  try {
    FitRbm(GreyRows(), options, CancelAfter(2));
    ADD_FAILURE();
  } catch (const RbmDivergedError& error) {
    EXPECT_EQ(error.status.updates_done, 2);
    EXPECT_GT(error.largest_weight, 100);
  }
  EXPECT_EQ(FitRbm(GreyRows(), options, CancelAfter(0)).status.updates_done, 0);
}

TEST_P(RbmCalls, RefuseBadInput) {
  const auto fails = [](RbmFitData data, const RbmFitOptions& options, const std::string& part) {
    return FailsWith([&] { FitRbm(std::move(data), options); }, {part});
  };
  Matrix<float> large = GreyRows();
  large(2, 1) = 7;
  RbmFitOptions options = SmallFit();
  EXPECT_TRUE(fails({}, options, "no rows"));
  EXPECT_TRUE(fails({GreyRows(1)}, options, "one row"));
  options.visible_units = RbmUnits::kBernoulli;
  EXPECT_TRUE(fails({large}, options, "row 3, column 2"));
  EXPECT_TRUE(fails({GreyRows(), large}, options, "the held-out rows: row 3"));
  EXPECT_TRUE(fails({GreyRows()}, SmallFit("| cat"), "must be a file"));
  options.init = Rbm(6, 2);
  options.init->SetColumns({{"a", "b", "c", "d", "e", "f"}, {}});
  EXPECT_TRUE(fails({GreyRows(), {}, {"b", "a", "c", "d", "e", "f"}}, options, "names"));
  options.held_out_share = 0.9F;
  EXPECT_TRUE(fails({GreyRows()}, options, "0 to 0.5"));

  RbmSampleOptions sampling;
  sampling.clamp = GreyRows(1);
  EXPECT_TRUE(FailsWith([&] { SampleRbm(Rbm(6, 2), sampling); }, {"needs starting rows"}));
  Rbm improper(4, 4, RbmUnits::kGaussian, RbmUnits::kGaussian);
  improper.Weights().Set(0.26F);
  EXPECT_TRUE(FailsWith([&] { SampleRbm(improper); }, {"singular value"}));
  EXPECT_TRUE(FailsWith([&] { MeasureRbmLikelihood(Rbm(6, 2), large); }, {"row 3, column 2"}));
}

TEST_P(RbmCalls, CancelledSamplingGivesTheChainsAsTheyAre) {
  const Rbm model = RandomRbm(6, 3, 1, 1);
  RbmSampleOptions options;
  options.start = GreyRows();
  options.seed = 2;
  const RbmSamples part = SampleRbm(model, options, [](int32 done) { return done < 100; });
  EXPECT_EQ(part.sweeps_done, 100);
  options.num_sweeps = 100;
  EXPECT_EQ(ValuesOf(part.rows), ValuesOf(SampleRbm(model, options).rows));
}

TEST_P(RbmCalls, SamplingCanBeCancelledWhileItAnneals) {
  int calls = 0;
  const auto three_times = [&](int32 /*sweeps*/) { return ++calls < 3; };
  EXPECT_EQ(SampleRbm(RandomRbm(6, 3, 1, 1), {}, three_times).rows.NumRows(), 0);
  EXPECT_EQ(calls, 3);
}

TEST_P(RbmCalls, ALikelihoodShowsItsProgressAndCanBeCancelled) {
  const Rbm model = RandomRbm(6, 3, 1, 1);
  RbmLikelihoodOptions options;
  options.num_temperatures = 5;
  options.method = LogZMethod::kAis;
  std::vector<double> shares;
  const auto until_half = [&](double done) { return shares.emplace_back(done) < 0.5; };
  EXPECT_FALSE(MeasureRbmLikelihood(model, GreyRows(), options, until_half));
  EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
  EXPECT_NEAR(shares.back(), 0.6, 0.1);
}

TEST_P(RbmCalls, AShufflerHandsOutEachFrameOnce) {
  FrameShuffler shuffler(4, 1, 3);
  std::vector<float> numbers(12), seen;
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  for (const auto& [first, count] : {std::pair(0, 3), {3, 7}, {10, 2}}) {
    shuffler.Add(CuMatrix<float>(AsMatrix(numbers, 1).RowRange(first, count)));
    shuffler.Drain([&](const CuMatrixBase<float>& batch) {
      for (const float number : ValuesOf(batch)) seen.push_back(number);
    });
    EXPECT_EQ(shuffler.NumFrames(), (first + count) % 4);
  }
  EXPECT_NE(seen, numbers);
  std::sort(seen.begin(), seen.end());
  EXPECT_EQ(seen, numbers);
}

TEST_F(Tools, GiveWhatTheRbmCallsGive) {
  WriteKaldiObject(GreyRows(), folder / "rows", true);
  const std::string shared = " --use-gpu=no --seed=5 ";
  const RbmFit fit = FitRbm(GreyRows(), SmallFit());
  // The tool goes on from the call's checkpoint.
  FitRbm(GreyRows(), SmallFit(folder / "m.checkpoint"), CancelAfter(7));
  Printed("rbm-train" + shared +
          "--require-gain=false --hidden=3 --batch-size=10 --epochs=4 --held-out-share=0.1 "
          "--curve=c.svg rows m");
  EXPECT_TRUE(Mentions(err, {"after 7 of 20", fit.status.reports.back().Text()}));
  EXPECT_EQ(ReadFile(folder / "m").substr(2), BytesOf(fit.model));
  EXPECT_EQ(ReadFile(folder / "c.svg"), CurvesOf(fit));

  RbmSampleOptions sampling;
  sampling.num_sweeps = 9;
  sampling.seed = 5;
  Printed("rbm-sample" + shared + "--sweeps=9 m samples");
  EXPECT_EQ(Values<float>("samples"), ValuesOf(SampleRbm(fit.model, sampling).rows));

  RbmLikelihoodOptions measuring;
  measuring.seed = 5;
  const std::string key = "\"log_likelihood\": ";
  Printed("rbm-loglike" + shared + "--json m rows");
  EXPECT_EQ(std::stod(out.substr(out.find(key) + key.size())),
            MeasureRbmLikelihood(fit.model, GreyRows(), measuring)->log_likelihood);
}

}  // namespace
}  // namespace kaldi::test
