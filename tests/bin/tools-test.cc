// The tools that draw, and what all tools share.
#include "tests/bin/tools.h"

#include "tests/support/reference-rand.h"

namespace kaldi::test {
namespace {

TEST_F(Tools, RandMatrixWritesTheSeedsStream) {
  ASSERT_EQ(
      Run("rand-matrix --use-gpu=no --seed=0 --rows=3 --cols=5 a && rand-matrix --use-gpu=no "
          "--rows=3 "
          "--cols=5 --seed=18446744073709551615 --engine=philox --double --binary=false - >b"),
      0);
  EXPECT_EQ(Values<float>("a"), ReferenceRand({0}).Uniform<float>(15));
  EXPECT_EQ(Values<double>("b"), ReferenceRand({~0ULL, RandEngine::kPhilox}).Uniform<double>(15));
  EXPECT_TRUE(Mentions(err, {"Using the CPU"}));
  ASSERT_EQ(Run("rand-matrix --dist=bernoulli --p=1 --rows=1 --cols=2 --key=k ark,t:-"), 0);
  EXPECT_EQ(out, "k  [\n  1 1 ]\n");
}

TEST_F(Tools, RandMatrixAppliesItsParameters) {
  const std::string start = "rand-matrix --use-gpu=no --seed=0 --rows=1 --cols=9 --double ";
  ASSERT_EQ(Run(start + "--low=-2 --high=6 u && " + start +
                "--dist=normal --mean=5 --stddev=3 n && " + start + "--dist=bernoulli --p=0.4 b"),
            0);
  for (int i = 0; i < 9; ++i) {
    EXPECT_NEAR(Values<double>("u")[i], -2 + 8 * ReferenceRand({0}).Uniform<double>(9)[i], 1e-13);
    EXPECT_NEAR(Values<double>("n")[i], 5 + 3 * ReferenceRand({0}).Normal<double>(9)[i], 1e-13);
  }
  EXPECT_EQ(Values<double>("b"), ReferenceRand({0}).Bernoulli(std::vector<double>(9, 0.4)));
}

TEST_F(Tools, AddGaussNoiseRunsOneStreamThroughATableInPlace) {
  WriteFile(folder / "table", ReadFile(FixturePath("fm.ark")));
  ASSERT_EQ(Run("add-gauss-noise --stddev=0.5 --seed=3 ark:table ark:table"), 0);
  ReferenceRand reference({3});
  SequentialBaseFloatMatrixReader clean("ark:" + FixturePath("fm.ark")),
      noisy("ark:" + folder / "table");
  ASSERT_FALSE(clean.Done());
  for (; !clean.Done(); clean.Next(), noisy.Next()) {
    EXPECT_EQ(noisy.Key(), clean.Key());
    const std::vector<float> before = ValuesOf(clean.Value()), after = ValuesOf(noisy.Value());
    const std::vector<double> noise = reference.Normal<float>(before.size());
    ASSERT_EQ(after.size(), before.size());
    for (size_t i = 0; i < after.size(); ++i) EXPECT_NEAR(after[i], before[i] + noise[i] / 2, 1e-4);
  }
  EXPECT_TRUE(noisy.Done());
}

TEST_F(Tools, DoublesStayDoubles) {
  ASSERT_EQ(Run("add-gauss-noise --stddev=0 " +
                ParseOptions::Escape("ark:" + FixturePath("dm.ark")) + " ark:-"),
            0);
  EXPECT_EQ(out, ReadFile(FixturePath("dm.ark")));
}

TEST_F(Tools, BinarizeProbsSamplesOnlyProbabilities) {
  Printed("echo '[ 0 .5 .5 1 ; .5 1.0000001 0 .2 ]' | binarize-probs --seed=2 - states");
  EXPECT_EQ(Values<float>("states"),
            ReferenceRand({2}).Bernoulli<float>({0, 0.5, 0.5, 1, 0.5, 1, 0, 0.2F}));
  for (const std::string bad : {"7", "-0.1", "nan"}) {
    ExpectFailure("echo '[ 0 1 ; 1 " + bad + " ]' | binarize-probs - old",
                  {"row 2, column 2: " + bad + " is not a probability"});
  }
}

TEST_F(Tools, BadOptionsAreExplained) {
  const std::string start = "rand-matrix --rows=2 --cols=2 ";
  ExpectFailure(start + "--dist=levy old", {"--dist", "'levy'"});
  ExpectFailure(start + "--mean=1 old", {"--mean goes with --dist=normal"});
  ExpectFailure(start + "--dist=normal --stddev=-1 old", {"--stddev"});
  ExpectFailure(start + "--dist=normal --mean=1e39 old", {"--mean", "float"});
  ExpectFailure(start + "--dist=bernoulli --p=nan old", {"--p"});
  ExpectFailure(start + "--low=2 old", {"low (2)", "high (1)"});
  ExpectFailure(start + "--engine=xorwow old", {"'xorwow'"});
  ExpectFailure(start + "--seed=-1 old", {"--seed"});
  ExpectFailure(start + "--use-gpu=true old", {"yes, no, optional or wait"});
  ExpectFailure(start + "--rows=0 old", {"0 x 2"});
  ExpectFailure(start + "--rows=2000000000 --cols=2000000000 old", {"2000000000 x 2000000000"});
  ExpectFailure(start + "out.npz", {".npz"});
  ExpectFailure("rand-matrix old", {"--rows=R --cols=C"});
  ExpectFailure("rand-matrix", {"expected 1 argument"}, 1);
  ExpectFailure("add-gauss-noise old --binary=false", {"before the arguments"}, 1);
  ExpectFailure("CUDA_VISIBLE_DEVICES=-1 " + start + "--use-gpu=yes old", {"no GPU is usable"});
}

TEST_F(Tools, BadFilesAreExplained) {
  WriteFile(folder / "cut", ReadFile(FixturePath("fm.ark")).substr(0, 1500));
  WriteFile(folder / "two", "[ 1 ]\n[ 2 ]\n");
  ExpectFailure("add-gauss-noise absent old", {"'absent'", "No such file"});
  ExpectFailure("add-gauss-noise ark:cut ark:old", {"'cut', entry", "cut off"});
  ExpectFailure("add-gauss-noise cut old", {"'cut'", "put ark:"});
  ExpectFailure("add-gauss-noise ark:cut old", {"both be tables"});
  ExpectFailure("add-gauss-noise ark:/dev/null ark:old", {"no entries"}, 1);
  ExpectFailure("binarize-probs two old", {"followed by '[ 2 ]"});
  ExpectFailure("add-gauss-noise " + features + " ark:/dev/full", {"No space left"});
  ExpectFailure("add-gauss-noise " + features + " ark:absent/x", {"'absent/x'", "No such file"});
  ExpectFailure("ulimit -f 8; rand-matrix --use-gpu=no --rows=999 --cols=99 old",
                {"File too large"});
}

TEST_F(Tools, ARedirectedDescriptorIsAppendedTo) {
  ASSERT_EQ(
      Run("echo old >log; printf '\\n [ 1 ]' | binarize-probs --binary=false - /dev/fd/3 3>>log"),
      0);
  EXPECT_EQ(ReadFile(folder / "log"), "old\n [\n  1 ]\n");
}

TEST_F(Tools, AClosedPipeIsAnErrorAndNotASignal) {
  Run("{ rand-matrix --use-gpu=no --rows=999 --cols=999 -; echo status $? >&2; } | true");
  EXPECT_TRUE(Mentions(err, {"Broken pipe", "status 255"}));
}

TEST_F(Tools, EachHelpHasAnExampleThatWorks) {
  for (const auto& file : std::filesystem::directory_iterator(CUMATRIX_SOURCE_DIR "/bin")) {
    const std::string tool = file.path().stem();
    if (file.path().extension() != ".cc" || tool.starts_with("cuda-")) continue;
    EXPECT_EQ(Run(tool + " --help"), 0);
    ASSERT_TRUE(Mentions(err, {"Usage: " + tool, "--allow-pipes", "  e.g. "}));
    const size_t start = err.find("e.g. ") + 5;
    const std::string example = err.substr(start, err.find("\n\n", start) - start);
    EXPECT_TRUE(Mentions(example, {tool}));
    EXPECT_EQ(Run("set -e; " + example), 0) << example << '\n' << err;
  }
}

TEST_F(Tools, AllShareTheirStandardOptionsAndStatuses) {
  for (const auto& file : std::filesystem::directory_iterator(CUMATRIX_SOURCE_DIR "/bin")) {
    const std::string tool = file.path().stem();
    if (file.path().extension() != ".cc") continue;
    EXPECT_EQ(Printed(tool + " --version"), std::string("cumatrix ") + CumatrixVersion() + '\n');
    if (tool.starts_with("cuda-")) continue;
    EXPECT_EQ(Run(tool), 1) << tool;
    EXPECT_EQ(Run(tool + " -h"), 0) << tool;
    EXPECT_TRUE(Mentions(err, {"Usage: " + tool, "--version"}));
    ExpectFailure(tool + " --nonesuch", {"unknown option"});
  }
}

TEST_F(Tools, ProbesGiveTheirStatus) {
  const bool compiled = CuDevice::CompiledWithCuda();
  EXPECT_EQ(Run("cuda-compiled"), compiled ? 0 : 1);
  EXPECT_EQ(Run("CUDA_VISIBLE_DEVICES=-1 cuda-gpu-available"), compiled ? 255 : 1);
}

TEST_F(GpuTools, WriteTheBytesOfTheCpu) {
  EXPECT_EQ(Run("cuda-gpu-available"), 0);
  ExpectSameOnBothDevices("rand-matrix --seed=0",
                          "--dist=normal --double --rows=1001 --cols=777 -");
  Printed("rand-matrix --seed=1 --rows=301 --cols=77 probs");
  ExpectSameOnBothDevices("binarize-probs --seed=0", "--engine=philox probs -");
  ExpectSameOnBothDevices("add-gauss-noise --seed=0", features + " ark:-");
}

TEST_F(GpuTools, AddTheSameNoiseToSpeechFeatures) {
  const std::string path = TestDataPath("kaldi-io-for-python/feats.ark");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  for (const std::string engine : {"tausworthe", "philox"}) {
    ExpectSameOnBothDevices(
        "add-gauss-noise --seed=0",
        "--engine=" + engine + " " + ParseOptions::Escape("ark:" + path) + " ark:-");
  }
}

}  // namespace
}  // namespace kaldi::test
