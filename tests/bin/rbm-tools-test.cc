#include <png.h>

#include "tests/bin/rbm-tools.h"
#include "tests/support/theory.h"
#include "util/images/curves.h"

namespace kaldi::test {
namespace {

class RbmTools : public RbmToolsOnDevice {
 protected:
  /// Most of these runs are too short to learn anything.
  const std::string train = RbmToolsOnDevice::train + "--require-gain=false ";
};
INSTANTIATE_TEST_SUITE_P(, RbmTools, testing::Values("Cpu", "Gpu"),
                         [](const auto& named) { return named.param; });

TEST_P(RbmTools, TrainSampleAndScoreInThreeCommands) {
  Printed(train + "--hidden=8 --epochs=150 --learn-rate=0.3 --json --curve=c.svg ark:bern.txt m");
  EXPECT_TRUE(Mentions(err, {"Epoch 150 of 150", "held out"}));
  EXPECT_LT(Key("held_out_reconstruction_error"), 0.07);
  EXPECT_TRUE(Mentions(ReadFile(folder / "c.svg"), {"<polyline", "held out", "</svg>"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "m.checkpoint"));

  Printed(loglike + "m ark:bern.txt");
  const double log_z = Key("log_z");
  EXPECT_NEAR(log_z, ExactLogZ(Model("m")), 1e-4);
  EXPECT_GT(Key("log_likelihood"), -5.5);
  for (const std::string method : {"ais", "reverse-ais"}) {
    Printed(loglike + "--temperatures=1000 --method=" + method + " m ark:bern.txt");
    EXPECT_NEAR(Key("log_z"), log_z, 0.15) << method;
    EXPECT_GT(Key("standard_error"), 0);
  }

  for (const std::string option : {"--samples=8", "--filters"}) {
    Printed(sample + option + " --sweeps=5 m tiles.png");
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    ASSERT_TRUE(png_image_begin_read_from_file(&image, (folder / "tiles.png").c_str()));
    EXPECT_EQ(image.width, image.height);
    png_image_free(&image);
  }
  Printed(sample + "--filters m filters.npy");
  EXPECT_EQ(Values<float>("filters.npy"), ValuesOf(Model("m").Weights()));
}

TEST_P(RbmTools, SamplesFollowTheModelAndItsClamp) {
  const Rbm model = RandomRbm(4, 3, 1, 1);
  WriteKaldiObject(model, folder / "m", true);
  Printed(sample + "--samples=5000 --sweeps=20 --temperatures=3 m s.npy");
  EXPECT_LT(ChiSquareScore(CountStates(Rows("s.npy")), RbmTheory(model).Chances()), kScoreLimit);

  WriteFile(folder / "mask.csv", "1,0,0,1\n");
  Printed(sample + "--init=s.npy --clamp=mask.csv --sweeps=3 --means m filled.csv");
  const Matrix<float> given = Rows("s.npy"), filled = Rows("filled.csv");
  ASSERT_EQ(filled.NumRows(), 5000);
  for (const int32 col : {0, 3}) EXPECT_TRUE(filled.ColRange(col, 1).Equal(given.ColRange(col, 1)));
  EXPECT_TRUE(filled.ColRange(1, 2).Min() > 0 && filled.ColRange(1, 2).Max() < 1);
}

TEST_P(RbmTools, ImagesAreScaledAndBinarized) {
  Rbm model(2, 1);
  model.VisibleBias().Set(1);
  WriteKaldiObject(model, folder / "m", true);
  // 4,096 images of 1 x 2, at 0.2 and 0.8.
  std::string idx("\0\0\x08\x03\0\0\x10\0\0\0\0\x01\0\0\0\x02", 16);
  for (int i = 0; i < 4096; ++i) idx += "\x33\xCC";
  WriteFile(folder / "images", idx);
  const double expected = 1 - 2 * std::log(1 + std::exp(1));
  Printed(loglike + "--binarize=threshold m images");
  EXPECT_NEAR(Key("log_likelihood"), expected, 1e-6);
  Printed(loglike + "m images");
  EXPECT_NEAR(Key("log_likelihood"), expected, 0.04);
  Printed(loglike + "--divide-by=510 m images");
  EXPECT_NEAR(Key("log_likelihood"), expected - 0.5, 0.04);
}

TEST_P(RbmTools, AKilledRunEndsWithTheModelOfAnUnbrokenOne) {
  const std::string command = train + "--hidden=5 --method=pt --temperatures=3 --epochs=4 " +
                              "--batch-size=10 --checkpoint-seconds=0 ";
  Printed(command + "--curve=whole.svg ark:bern.txt whole");
  // Its first report kills it. It cannot end before that, since its output never closes.
  WriteFile(folder / "kill-at-report",
            "mkfifo log; \"$@\" '| cat >/dev/null; sleep 5' 2>log & pid=$!\n"
            "grep -q 'Epoch 2 ' <log; kill -9 $pid; wait $pid");
  ASSERT_EQ(Run("sh kill-at-report " + command + "--checkpoint=broken.checkpoint ark:bern.txt"),
            137);
  ExpectFailure(command + "--seed=1 ark:bern.txt broken", {"--seed=0", "--resume=false"});
  ExpectFailure(command + "--momentum=0 ark:bern.txt broken", {"--momentum=0.5", "Pass --resume"});
  ExpectFailure(command + "--held-out-share=0 ark:bern.txt broken", {"other data"});
  const std::string unseeded = std::string(command).erase(command.find("--seed=0"), 8);
  Printed(unseeded + "--max-gpu-megabytes=0 --curve=broken.svg ark:bern.txt broken");
  EXPECT_GT(NumberIn(err, "broken.checkpoint', after "), 0);
  EXPECT_EQ(ReadFile(folder / "broken"), ReadFile(folder / "whole"));
  EXPECT_EQ(ReadFile(folder / "broken.svg"), ReadFile(folder / "whole.svg"));
}

TEST_P(RbmTools, ResumesACheckpointOfVersion1) {
  const std::string command = train + "--hidden=3 --method=pt --temperatures=2 --batch-size=4 " +
                              "--checkpoint=checkpoint-v1 --epochs=3 ";
  const std::string saved = BytesOf(Model("checkpoint-v1"));
  Printed(command + "ark:steep.ark m");
  EXPECT_TRUE(Mentions(err, {"after 6 of 6 updates"}));
  EXPECT_EQ(BytesOf(Model("m")), saved);
  Printed(command + "--epochs=4 --resume ark:steep.ark m");
  EXPECT_TRUE(Mentions(err, {"after 6 of 8 updates"}));
  EXPECT_NE(BytesOf(Model("m")), saved);
}

TEST_P(RbmTools, ResumesACheckpointOfVersion2) {
  const std::string command = train + "--hidden=2 --epochs=3 --hidden-type=drelu --batch-size=4 ";
  Printed(command + "--checkpoint=checkpoint-v2 ark:steep.ark m");
  EXPECT_TRUE(Mentions(err, {"after 6 of 6 updates", "Keeping the model of epoch"}));
  Printed(command + "--checkpoint=checkpoint-v2 --epochs=4 --resume ark:steep.ark m");
  EXPECT_TRUE(Mentions(err, {"after 6 of 8 updates"}));
}

TEST_P(RbmTools, DivergenceKeepsTheLastGoodCheckpoint) {
  const std::string command =
      train + "--visible-type=gaussian --hidden-type=gaussian --method=pcd --hidden=4 --epochs=40 ";
  EXPECT_EQ(Run(command + "--learn-rate=3 ark:wide.ark m"), 255);
  EXPECT_TRUE(Mentions(err, {"diverged", "Lower --learn-rate", "m.checkpoint"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "m"));
  const float largest = Model("m.checkpoint").Weights().LargestAbsElem();
  EXPECT_TRUE(largest > 0.1 && largest <= 100) << largest;
  Printed(command + "--resume=false --learn-rate=0.005 ark:wide.ark m");
  EXPECT_TRUE(Model("m").HasScaling());
}

TEST_P(RbmTools, BadInputNamesTheRowAndTheRemedy) {
  WriteFile(folder / "big.csv", "0,1\n1,0\n0,255\n");
  WriteFile(folder / "nan.ark", "a [ 0 1 ]\nb [ 0 1\n nan 0 ]\n");
  WriteFile(folder / "ragged.ark", "a [ 0 1 ]\nb [ 0 1 1 ]\n");
  ExpectFailure(train + "--visible-type=bernoulli big.csv old",
                {"row 3, column 2", "--divide-by", "--visible-type"});
  ExpectFailure(train + "--visible-type=gauss ark:nan.ark old", {"'b'", "row 2, column 1", "fill"});
  ExpectFailure(train + "ark:ragged.ark old", {"'b'", "3 values"});
  ExpectFailure(train + "ark:bern.txt model.npy", {"model.npy"});
  ExpectFailure(train + "--checkpoint=new ark:bern.txt ./new", {"two outputs"});
  ExpectFailure(train + "--checkpoint=old ark:bern.txt m", {"damaged", "--resume=false"});
  ExpectFailure(loglike + "rbm.init.bin big.csv", {"2 values", "16 visible"});
  ExpectFailure(sample + "steep.rbm old.png", {"--tile-size"});
  ExpectFailure(sample + "rbm.nnet.bin old", {"rbm.nnet.bin", "converted"});
  ExpectFailure(kaldi_train + "steep.rbm ark:wide.ark old", {"'u'", "row 1, column 1"});
  ExpectFailure(kaldi_train + "--feature-transform=transform.txt steep.rbm ark:wide.ark old",
                {"gives 4 values"});
  ExpectFailure(kaldi_train + "steep.rbm ark:steep.ark old", {"--minibatch-size"}, 1);
}

TEST_P(RbmTools, NoInputIsOverwrittenByAnotherKindOfFile) {
  const std::string model = ReadFile(folder / "rbm.init.bin");
  for (const std::string& command :
       {train + "ark:old old",
        train + "--init=rbm.init.bin --checkpoint=rbm.init.bin --resume=false ark:bern.txt m",
        train + "--init=checkpoint-v1 --epochs=1 ark:steep.ark checkpoint-v1",
        kaldi_train + "rbm.init.bin ark,t:old old", sample + "rbm.init.bin rbm.init.bin",
        sample + "--samples=1 --init=old rbm.init.bin old",
        std::string("rbm-convert-to-nnet rbm.init.bin ./rbm.init.bin")}) {
    ExpectFailure(command, {"would replace"});
  }
  EXPECT_TRUE(ReadFile(folder / "rbm.init.bin") == model);
  Printed("cat steep.ark | " + train + "--hidden=2 --epochs=1 ark:/dev/stdin m");
  EXPECT_EQ(Model("m").NumVisible(), 6);
}

TEST_P(RbmTools, LabelsAreNoData) {
  WriteFile(folder / "digits", std::string("\0\0\x08\x01\0\0\0\3\7\2\1", 11));
  WriteFile(folder / "flags", std::string("\0\0\x08\x01\0\0\0\3\1\0\1", 11));
  for (const char* data : {"digits", "flags", "--visible-type=gaussian digits"})
    ExpectFailure(train + data + " old", {"one row"});
}

TEST_P(RbmTools, AConstantColumnStaysConstantUntilOtherDataMovesIt) {
  std::string still, moving;
  for (int i = 0; i < 37; ++i) {
    still += "0.001," + std::to_string(i % 7) + '\n';
    moving += std::to_string(i % 3) + ".5," + std::to_string(i % 7) + '\n';
  }
  WriteFile(folder / "still", still);
  WriteFile(folder / "moving", moving);
  const auto sampled_range = [&](const std::string& rest) {
    Printed(sample + "--sweeps=3 " + rest + " s.npy");
    const Matrix<float> column(Rows("s.npy").ColRange(0, 1));
    return std::pair(column.Min(), column.Max());
  };
  for (const char* option : {"--standardize=false", ""}) {
    Printed(train + option + " --visible-type=gaussian --hidden=2 --epochs=2 still m");
    EXPECT_EQ(sampled_range("m"), std::pair(0.001F, 0.001F));
  }
  EXPECT_EQ(sampled_range("--means m"), std::pair(0.001F, 0.001F));
  EXPECT_NEAR(sampled_range("--init=moving --clamp='echo 1,0 |' m").second, 2.5, 1e-6);
  Printed(train + "--init=m --epochs=2 moving m2 && " + kaldi_train +
          "--learn-rate=0.01 --minibatch-size=5 m moving m3");
  for (const char* model : {"m2", "m3"}) EXPECT_GT(sampled_range(model).second, 1);
}

TEST_P(RbmTools, OptionsThatCannotWorkAreRefused) {
  ExpectFailure(train + "--temperatures=5 ark:bern.txt old", {"--method=pt"});
  ExpectFailure(train + "--curve=- --json ark:bern.txt old", {"standard output"});
  ExpectFailure(sample + "rbm.init.bin m.jpg", {".png"});
  ExpectFailure(kaldi_train + "--num-iters=2 rbm.init.bin ark:- old <bern.txt", {"only once"});
}

TEST_P(RbmTools, ACheckpointKnowsItsScalingAndHeldOutRows) {
  const std::string command = train + "--visible-type=gaussian --hidden=2 --epochs=1 " +
                              "--checkpoint=kept --held-out=ark:wide.ark ";
  Printed(command + "--resume ark:wide.ark m");
  EXPECT_TRUE(Mentions(err, {"no checkpoint 'kept'"}));
  ExpectFailure(command + "--divide-by=4 ark:wide.ark old", {"other data"});
  ExpectFailure(command + "--held-out=ark:steep.ark ark:wide.ark old", {"other held-out-data"});
}

TEST_P(RbmTools, AFewHeldOutRowsGetTheirWholePseudoLikelihood) {
  Rbm model(3, 1);
  model.VisibleBias().Set(1);
  WriteKaldiObject(model, folder / "first", true);
  WriteFile(folder / "row.csv", "1,0,0\n");
  Printed(
      train +
      "--init=first --learn-rate=0 --epochs=1 --json --held-out=row.csv 'cat row.csv row.csv |' m");
  EXPECT_NEAR(Key("held_out_pseudo_log_likelihood"), 1 - 3 * std::log(1 + std::exp(1)), 1e-5);
}

TEST_P(RbmTools, TwoGaussianLayersAreSampledOnlyIfTheyAreADistribution) {
  Rbm model(4, 4, RbmUnits::kGaussian, RbmUnits::kGaussian);
  model.Weights().Set(0.24F);
  WriteKaldiObject(model, folder / "m", true);
  Printed(sample + "--sweeps=5 m s.npy");
  model.Weights().Set(0.26F);
  WriteKaldiObject(model, folder / "m", true);
  ExpectFailure(sample + "--sweeps=5 m old", {"singular value of 1.04"});
}

TEST_P(RbmTools, KaldisTrainerGivesKaldisModels) {
  std::istringstream cases(ReadFile(folder / "cases.txt"));
  int count = 0;
  for (std::string name, rest; cases >> name && std::getline(cases, rest); ++count) {
    SCOPED_TRACE(name);
    Printed(kaldi_train + "--minibatch-size=8" + rest + " m");
    ExpectNear(Model("m"), Model("kaldi-" + name + ".rbm"), 2e-4F);
  }
  EXPECT_EQ(count, 6);
  Printed("rbm-convert-to-nnet rbm.trained.txt nnet");
  EXPECT_EQ(ReadFile(folder / "nnet"), ReadFile(folder / "rbm.nnet.bin"));
}

TEST_P(RbmTools, KaldisTrainerRepeatsAndReachesKaldisLoss) {
  const std::string command = kaldi_train + "--num-iters=20 ",
                    files = " rbm.init.txt ark:bern.txt -";
  const std::string first = Printed(command + files);
  EXPECT_NEAR(NumberIn(err, "AvgLoss: "), 0.303, 0.03);  // Kaldi gave 0.299 and 0.308.
  EXPECT_EQ(Printed(command + files), first);
  EXPECT_NE(Printed(command + "--randomizer-seed=1" + files), first);
  // The frames that fill no minibatch wait for the next ones.
  Printed(kaldi_train +
          "--minibatch-size=3 --randomizer-size=2 --num-iters=5 steep.rbm ark:steep.ark m");
  EXPECT_EQ(NumberIn(err, ", frames "), 39);
}

TEST_P(RbmTools, AGaussianModelLearnsSpeechFeatures) {
  const std::string path = TestDataPath("kaldi-io-for-python/feats.ark");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  const std::string data = ParseOptions::Escape("ark:" + path);
  Printed(train + "--visible-type=gaussian --hidden=16 " + data + " m");
  Printed(loglike + "m " + data);
  // Independent Gaussians of the same means and variances.
  const double baseline =
      -Vector<double>(Model("m").DataStddevs()).SumLog() - 6.5 * (1 + std::log(2 * M_PI));
  EXPECT_GT(Key("log_likelihood"), baseline + 0.2);
}

TEST_P(RbmTools, ScoresThePublishedMnistModel) {
  const std::string model = TestDataPath("mnist/cd25-500.rbm");
  if (!std::filesystem::exists(model)) GTEST_SKIP() << model << " is absent";
  Printed(loglike + (GetParam() == "Gpu" ? "--runs=1024 " : "--runs=40 ") +
          ParseOptions::Escape(model) + ' ' +
          ParseOptions::Escape(TestDataPath("mnist/t10k-images-idx3-ubyte.gz")));
  // The CPU has time for few runs.
  const double noise = GetParam() == "Gpu" ? 0 : 3 * Key("standard_error");
  EXPECT_LT(Key("standard_error"), 0.4);
  EXPECT_NEAR(Key("log_z"), 451.3, 0.3 + noise);
  EXPECT_NEAR(Key("log_likelihood"), -86.34, 0.4 + noise);
}

TEST_F(GpuTools, RbmsHaveTheSameBytesOnBothDevices) {
  std::filesystem::copy(FixturePath("rbm"), folder / "");
  for (const std::string kind :
       {"--method=pt", "--visible-type=gaussian",
        "--hidden-type=drelu --visible-type=categorical --optimizer=adam"}) {
    const std::string train =
        "rbm-train --require-gain=false --seed=1 --hidden=20 --batch-size=10 " + kind;
    ExpectSameOnBothDevices(train, "--epochs=3 ark:bern.txt -");
    // A constant rate lets a finished run go on.
    const std::string resume =
        train + " --learn-rate=0.01 --final-learn-rate=0.01 --resume --checkpoint=kept --use-gpu=";
    const auto model_from = [&](const char* first, const char* second) {
      std::filesystem::remove(folder / "kept");
      Printed(resume + first + " --epochs=1 ark:bern.txt m");
      Printed(resume + second + " --epochs=3 ark:bern.txt m");
      return ReadFile(folder / "m");
    };
    EXPECT_TRUE(model_from("yes", "no") == model_from("no", "yes")) << kind;
    ExpectSameOnBothDevices("rbm-sample", "--seed=2 --sweeps=30 --temperatures=3 m -");
  }
  ExpectSameOnBothDevices("rbm-loglike",
                          "--seed=3 --method=ais --temperatures=50 rbm.init.bin ark:bern.txt");
}

TEST(Charts, KeepTextAsTextAndLeaveOutWhatIsNotFinite) {
  std::ostringstream svg;
  internal::WriteCharts(svg, "x", {0, 3, 6}, {{"a<b>&\x01", {{"c", {0, NAN, 6}}}}, {"none", {}}});
  EXPECT_TRUE(Mentions(svg.str(), {">a&#60;b&#62;&#38; <", "points='80,235 600,40 '"}));
  EXPECT_EQ(svg.str().find("nan"), std::string::npos);
}

}  // namespace
}  // namespace kaldi::test
