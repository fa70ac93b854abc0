// Training, its batches, and the files of models and trainers.
#include "cudamatrix/rbm/moments.h"
#include "tests/support/rbm-theory.h"
#include "util/kaldi-io.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RbmTraining);

constexpr RbmMethod kMethods[] = {RbmMethod::kCd, RbmMethod::kPcd, RbmMethod::kPt};

CuVector<float> MeansOf(const Matrix<float>& data) {
  return CuVector<float>(internal::rbm::ColumnMeans(data));
}

void Train(RbmBatches* batches, int64 until, int64 steps, float rate, RbmTrainer* trainer) {
  for (int64 step = trainer->NumSteps(); step < until; ++step) {
    trainer->Step(batches->Batch(step),
                  rate * (1 - static_cast<float>(step) / static_cast<float>(steps)));
  }
}

TEST_P(RbmTraining, AStepFollowsTheExactGradient) {
  // With a large batch and long chains every method comes near it. The reference differentiates the
  // enumerated likelihood numerically.
  const Rbm model = RandomRbm(4, 3, 0.7F, 1);
  const Matrix<float> data = DrawRows(RbmTheory(RandomRbm(4, 3, 1.5F, 2)), 20000);
  const std::vector<double> counts = CountStates(data);
  RbmTheory theory(model);
  const auto slope = [&](double* parameter) {
    double difference = 0;
    for (const double side : {1, -1}) {
      *parameter += side * 1e-5;
      const std::vector<double> chances = theory.Chances();
      for (size_t s = 0; s < 16; ++s) difference += side * counts[s] * std::log(chances[s]);
      *parameter -= side * 1e-5;
    }
    return static_cast<float>(difference / 2e-5 / data.NumRows());
  };
  Rbm expected = model;
  expected.Weights().Scale(1 - 0.1F);
  for (int32 i = 0; i < 4; ++i) expected.VisibleBias()(i) += slope(&theory.visible_bias(i));
  for (int32 j = 0; j < 3; ++j) {
    expected.HiddenBias()(j) += slope(&theory.hidden_bias(j));
    for (int32 i = 0; i < 4; ++i) expected.Weights()(j, i) += slope(&theory.weights(j, i));
  }
  for (const RbmMethod method : kMethods) {
    RbmTrainer trainer(model, MeansOf(data), {method, 20000, 15, 3, 0.5F, 0.1F, false});
    trainer.Step(CuMatrix<float>(data), 1);
    ExpectNear(trainer.Model(), expected, 0.015F);
  }
}

TEST_P(RbmTraining, CentringIgnoresWhichValueIsCalledOn) {
  // Flipping the visible units gives the same distribution under other parameters. Only a centred
  // update keeps the two models equal.
  const auto flipped = [](Rbm model) {
    model.HiddenBias().AddColSumMat(1, model.Weights(), 1);
    model.Weights().Scale(-1);
    model.VisibleBias().Scale(-1);
    return model;
  };
  const Rbm model = RandomRbm(4, 3, 0.7F, 1);
  const Matrix<float> data = DrawRows(RbmTheory(RandomRbm(4, 3, 1.5F, 2)), 20000);
  Matrix<float> negative(data);
  negative.Scale(-1);
  negative.Add(1);
  const auto trained = [](const Rbm& start, const Matrix<float>& rows, bool centring) {
    RbmTrainer trainer(start, MeansOf(rows), {RbmMethod::kCd, 20000, 1, 2, 0.5F, 0, centring});
    for (int step = 0; step < 3; ++step) trainer.Step(CuMatrix<float>(rows), 0.5F);
    return trainer.Model();
  };
  ExpectNear(flipped(trained(flipped(model), negative, true)), trained(model, data, true), 0.025F);
  CuMatrix<float> gap(flipped(trained(flipped(model), negative, false)).Weights());
  gap.AddMat(-1, trained(model, data, false).Weights());
  EXPECT_GT(gap.LargestAbsElem(), 0.08);
}

TEST_P(RbmTraining, EachMethodLearnsAKnownDistribution) {
  // These biases leave every unit on half the time, so all that there is to learn is correlation.
  Rbm teacher = RandomRbm(8, 3, 2, 3);
  teacher.VisibleBias().AddRowSumMat(-0.5F, teacher.Weights(), 0);
  teacher.HiddenBias().AddColSumMat(-0.5F, teacher.Weights(), 0);
  const Matrix<float> data = DrawRows(RbmTheory(teacher), 3000);
  const auto score = [&](const Rbm& model) {
    return MeanLogLikelihood(model, RbmTheory(model).LogZ(), data);
  };
  Rbm start(8, 6);
  CuRand<float> rand(1);
  InitializeRbm(MeansOf(data), &rand, &start);
  const double gain = score(teacher) - score(start);
  ASSERT_GT(gain, 0.2);
  for (const RbmMethod method : kMethods) {
    RbmBatches batches(data, 50, 1);
    RbmTrainer trainer(start, MeansOf(data), {method, 50, 2, 3});
    Train(&batches, 2000, 2000, 0.5F, &trainer);
    EXPECT_GT(score(trainer.Model()), score(teacher) - 0.1 * gain);
    EXPECT_FALSE(trainer.HasDiverged(100));
    EXPECT_TRUE(trainer.HasDiverged(0.5F));
  }
}

TEST_P(RbmTraining, ASavedTrainerGoesOnAsItWouldHave) {
  Matrix<float> data(70, 9);
  CuRand<float>(1).RandUniform(&data);
  for (const RbmUnits units : {RbmUnits::kBernoulli, RbmUnits::kGaussian}) {
    for (const RbmMethod method : kMethods) {
      const Rbm model = RandomRbm(9, 5, 0.2F, 4, units, units);
      RbmBatches batches(data, 8, 1), other_batches(data, 8, 1);
      RbmTrainer unbroken(model, MeansOf(data), {method, 8}), resumed = unbroken;
      Train(&batches, 11, 30, 0.02F, &unbroken);
      const bool binary = method != RbmMethod::kPcd;
      const std::string saved = BytesOf(unbroken, binary), before = BytesOf(resumed);
      EXPECT_THROW(ReadBytes(saved.substr(0, saved.size() - 20), &resumed, binary),
                   KaldiFatalError);
      EXPECT_EQ(BytesOf(resumed), before);
      ReadBytes(saved, &resumed, binary);
      Train(&batches, 30, 30, 0.02F, &unbroken);
      Train(&other_batches, 30, 30, 0.02F, &resumed);
      EXPECT_EQ(BytesOf(resumed), BytesOf(unbroken));
      EXPECT_NE(BytesOf(resumed.Model()), BytesOf(model));
    }
  }
}

TEST_P(RbmTraining, BatchesAreShuffledAndTheSameWhenStreamed) {
  // On a GPU an epoch is two pieces, the second short.
  constexpr int32 kRows = 1305, kBatch = 100;
  Matrix<float> data(kRows, 4100);
  for (int32 r = 0; r < kRows; ++r) data.Row(r).Set(static_cast<float>(r));
  RbmBatches resident(data, kBatch, 1, INT64_MAX), streamed(data, kBatch, 1, 0);
  EXPECT_TRUE(streamed.IsStreamed() && !resident.IsStreamed());
  EXPECT_EQ(RbmBatches(data, kBatch, 1).IsStreamed(), !OnGpu());
  std::vector<float> orders[2];
  for (int32 step = 0; step < 26; ++step) {
    const CuSubMatrix<float> batch = resident.Batch(step);
    EXPECT_TRUE(batch.Equal(streamed.Batch(step)));
    for (const float row : ValuesOf(batch.ColRange(4099, 1))) orders[step / 13].push_back(row);
  }
  EXPECT_EQ(streamed.Batch(12)(7, 0), orders[0][1207]);
  EXPECT_NE(orders[0], orders[1]);
  for (std::vector<float>& order : orders) {
    EXPECT_FALSE(std::is_sorted(order.begin(), order.end()));
    std::sort(order.begin(), order.end());
    EXPECT_EQ(std::unique(order.begin(), order.end()) - order.begin(), 1300);
  }
}

Rbm FixtureRbm(const std::string& name) {
  Rbm model;
  ReadKaldiObject(FixturePath("rbm/" + name), &model);
  return model;
}

TEST_P(RbmTraining, ReadsAndWritesKaldisFiles) {
  const Rbm model = FixtureRbm("rbm.init.bin");
  EXPECT_EQ(BytesOf(model), ReadFile(FixturePath("rbm/rbm.init.bin")).substr(2));
  ExpectNear(FixtureRbm("rbm.init.txt"), model, 1e-7F);
  // Kaldi's text has seven digits, which ours repeats.
  EXPECT_EQ(BytesOf(FixtureRbm("rbm.trained.txt"), false),
            ReadFile(FixturePath("rbm/rbm.trained.txt")));
}

TEST_P(RbmTraining, OpensAScalingOfVersion1AndFoldsItIntoTheNetwork) {
  const Rbm model = FixtureRbm("scaled-v1.rbm");
  EXPECT_EQ(ValuesOf(model.DataMeans()), (std::vector<float>{10, -4}));
  EXPECT_EQ(ValuesOf(model.DataStddevs()), (std::vector<float>{2, 0.5F}));
  // Kaldi would ignore the scaling, so the component gets a name that Kaldi refuses.
  std::string text = ReadFile(FixturePath("rbm/scaled-v1.rbm"));
  EXPECT_EQ(BytesOf(model, false), text.replace(text.find("<Rbm>"), 5, "<ScaledRbm>"));
  Rbm cut;
  EXPECT_TRUE(FailsWith([&] { ReadBytes(text.substr(0, text.find("<Scaling>")), &cut, false); },
                        {"<Scaling>"}));
  std::ostringstream nnet;
  model.WriteAsNnet(nnet, false);
  EXPECT_EQ(nnet.str(), "<AffineTransform> 1 2 \n [\n  1.5 2 ]\n [ -6 ]\n");
}

TEST_P(RbmTraining, OpensColumnsOfVersion1) {
  const Rbm model = FixtureRbm("columns-v1.rbm");
  EXPECT_EQ(model.Columns().names, (std::vector<std::string>{"speed [m/s]", "\u00B5%"}));
  EXPECT_EQ(model.Columns().constants, (std::map<int32, float>{{1, 0.001F}}));
  Rbm copy;
  ReadBytes(BytesOf(model), &copy, true);
  EXPECT_EQ(BytesOf(copy, false), ReadFile(FixturePath("rbm/columns-v1.rbm")));
  EXPECT_TRUE(FailsWith([&] { copy.SetColumns({{"one"}, {}}); }, {"1 names for 2 columns"}));
}

TEST_P(RbmTraining, ABadModelFileNamesItsFault) {
  const auto refuses = [](const std::string& text, std::initializer_list<std::string> parts) {
    Rbm model(2, 2);
    EXPECT_TRUE(FailsWith([&] { ReadBytes(text, &model, false); }, parts)) << text;
    EXPECT_EQ(BytesOf(model), BytesOf(Rbm(2, 2)));
  };
  const std::string good = "<rbm> 1 2 gauss Bernoulli [ 1 2 ] [ 3 4 ] [ 5 ] ";
  Rbm model;
  ReadBytes(good, &model, false);
  EXPECT_EQ(model.HiddenBias()(0), 5);
  refuses("", {"no component"});
  refuses("[ 1 2 ]", {"nnet1"});
  refuses("<AffineTransform> 1 2 [ 1 2 ] [ 3 ]", {"converted network"});
  refuses("<Rbm> 0 2 bern bern", {"0 outputs"});
  refuses("<Rbm> 1 2 bern relu", {"'relu'"});
  refuses("<Rbm> 2 1 bern bern [ 1 2 ]", {"the weights", "2 x 1"});
  refuses("<Rbm> 1 2 bern bern [ 1 2 ] [ 3 nan ] [ 5 ]", {"visible bias", "nan"});
  refuses("<Rbm> 1 2 bern bern [ 1 2 ] [ 3 4 ]", {"hidden bias"});
  refuses(good + "<Sigmoid> 1 1", {"<Sigmoid>"});
  refuses(good + "</Nnet> <Scaling> <Version> 2", {"version 2"});
  refuses(good + "</Nnet> <Scaling> <Version> 1 [ 0 0 ] [ 1 0 ] </Scaling>", {"above 0"});
}

}  // namespace
}  // namespace kaldi::test
