// The tools, run as a user would.
#include <sys/wait.h>

#include <cstdlib>

#include "tests/support/reference-rand.h"
#include "tests/support/support.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

class Tools : public testing::Test {
 protected:
  /// Runs a shell command in the test's folder with the tools on the path, and returns its status.
  int Run(const std::string& command) {
    const std::string bin = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    const TempFolder logs;
    const std::string line = "cd " + ParseOptions::Escape(folder / "") +
                             " && export PATH=" + ParseOptions::Escape(bin) + ":\"$PATH\" && (" +
                             command + ") >" + ParseOptions::Escape(logs / "out") + " 2>" +
                             ParseOptions::Escape(logs / "err");
    const int status = std::system(line.c_str());
    out = ReadFile(logs / "out");
    err = ReadFile(logs / "err");
    return WEXITSTATUS(status);
  }

  /// The command fails with one error line, and leaves the file "old" and its folder as they were.
  void ExpectFailure(const std::string& command, std::initializer_list<std::string> parts,
                     int status = 255) {
    SCOPED_TRACE(command);
    WriteFile(folder / "old", "precious");
    const std::vector<std::string> names = folder.Names();
    EXPECT_EQ(Run(command), status);
    const size_t error = err.find("ERROR (");
    ASSERT_NE(error, std::string::npos) << err;
    EXPECT_EQ(err.find('\n', error), err.size() - 1) << err;
    EXPECT_TRUE(Mentions(err.substr(error), parts));
    EXPECT_EQ(ReadFile(folder / "old"), "precious");
    EXPECT_EQ(folder.Names(), names);
  }

  template <class Real>
  std::vector<Real> Values(const std::string& name) const {
    Matrix<Real> matrix;
    ReadKaldiObject(folder / name, &matrix);
    return ValuesOf(matrix);
  }

  TempFolder folder;
  std::string out, err;
  const std::string features = ParseOptions::Escape("ark:" + FixturePath("fm.ark"));
};

TEST_F(Tools, RandMatrixWritesTheSeedsStream) {
  ASSERT_EQ(
      Run("rand-matrix --use-gpu=no --rows=3 --cols=5 a && rand-matrix --use-gpu=no --rows=3 "
          "--cols=5 --seed=18446744073709551615 --engine=philox --double --binary=false - >b"),
      0);
  EXPECT_EQ(Values<float>("a"), ReferenceRand({0}).Uniform<float>(15));
  EXPECT_EQ(Values<double>("b"), ReferenceRand({~0ULL, RandEngine::kPhilox}).Uniform<double>(15));
  EXPECT_TRUE(Mentions(err, {"Using the CPU"}));
  ASSERT_EQ(Run("rand-matrix --dist=bernoulli --p=1 --rows=1 --cols=2 --key=k ark,t:-"), 0);
  EXPECT_EQ(out, "k  [\n  1 1 ]\n");
}

TEST_F(Tools, RandMatrixAppliesItsParameters) {
  const std::string start = "rand-matrix --use-gpu=no --rows=1 --cols=9 --double ";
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

TEST_F(Tools, BinarizeProbsSamplesAndWarnsOnce) {
  ASSERT_EQ(Run("echo '[ 0 .5 .5 1 ; .5 7 -1 nan ]' | binarize-probs --seed=2 - states"), 0);
  EXPECT_EQ(Values<float>("states"),
            ReferenceRand({2}).Bernoulli<float>({0, 0.5, 0.5, 1, 0.5, 7, -1, NAN}));
  EXPECT_TRUE(Mentions(err, {"row 2, column 2: 7 is not a probability"}));
  EXPECT_EQ(err.find("WARNING"), err.rfind("WARNING"));
}

TEST_F(Tools, BadOptionsAreExplained) {
  const std::string start = "rand-matrix --rows=2 --cols=2 ";
  ExpectFailure(start + "--dist=cauchy old", {"--dist", "'cauchy'"});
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
  ExpectFailure(start + "out.npy", {".npy"});
  ExpectFailure("rand-matrix old", {"--rows=R --cols=C"});
  ExpectFailure("rand-matrix", {"expected 1 argument"}, 1);
  ExpectFailure("add-gauss-noise old --binary=false", {"before the arguments"}, 1);
  ExpectFailure("CUDA_VISIBLE_DEVICES=-1 " + start + "--use-gpu=yes old", {"no GPU is usable"});
}

TEST_F(Tools, BadFilesAreExplained) {
  WriteFile(folder / "cut", ReadFile(FixturePath("fm.ark")).substr(0, 1500));
  WriteFile(folder / "two", "[ 1 ]\n[ 2 ]\n");
  WriteFile(folder / "utf16", std::string("\xff\xfe[\0", 4));
  ExpectFailure("add-gauss-noise absent old", {"'absent'", "No such file"});
  ExpectFailure("add-gauss-noise ark:cut ark:old", {"'cut', entry", "cut off"});
  ExpectFailure("add-gauss-noise cut old", {"'cut'", "put ark:"});
  ExpectFailure("add-gauss-noise ark:cut old", {"both be tables"});
  ExpectFailure("add-gauss-noise ark:/dev/null ark:old", {"no entries"}, 1);
  ExpectFailure("binarize-probs two old", {"followed by '[ 2 ]"});
  ExpectFailure("binarize-probs utf16 old", {"UTF-16"});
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

TEST_F(Tools, HelpAndProbes) {
  for (const std::string tool :
       {"rand-matrix", "add-gauss-noise", "binarize-probs", "cuda-gpu-available"}) {
    EXPECT_EQ(Run(tool + " --help"), 0);
    EXPECT_TRUE(Mentions(err, {"Usage: " + tool, "--verbose"}));
  }
  const bool compiled = CuDevice::CompiledWithCuda();
  EXPECT_EQ(Run("cuda-compiled"), compiled ? 0 : 1);
  EXPECT_EQ(Run("CUDA_VISIBLE_DEVICES=-1 cuda-gpu-available"), compiled ? 255 : 1);
}

class GpuTools : public Tools {
 protected:
  void SetUp() override { SelectGpuOrSkip(); }
  void TearDown() override { SelectCpu(); }

  /// This process holds the GPU too, so the tools also show that two can share a card.
  void ExpectSameOnBothDevices(const std::string& tool, const std::string& rest) {
    ASSERT_EQ(Run(tool + " --use-gpu=no " + rest), 0) << err;
    const std::string from_cpu = out;
    ASSERT_EQ(Run(tool + " --use-gpu=yes " + rest), 0) << err;
    EXPECT_TRUE(Mentions(err, {"Using GPU"}));
    EXPECT_TRUE(!out.empty() && out == from_cpu) << tool << ' ' << rest;
  }
};

TEST_F(GpuTools, WriteTheBytesOfTheCpu) {
  EXPECT_EQ(Run("cuda-gpu-available"), 0);
  ExpectSameOnBothDevices("rand-matrix", "--dist=normal --double --rows=1001 --cols=777 -");
  ExpectSameOnBothDevices("binarize-probs", "--engine=philox " + features + " ark:-");
  ExpectSameOnBothDevices("add-gauss-noise", features + " ark:-");
}

TEST_F(GpuTools, AddTheSameNoiseToSpeechFeatures) {
  const char* folder_setting = std::getenv("CUMATRIX_TEST_DATA");
  const std::string path =
      (folder_setting != nullptr ? folder_setting : CUMATRIX_SOURCE_DIR "/../shared/data") +
      std::string("/kaldi-io-for-python/feats.ark");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  for (const std::string engine : {"tausworthe", "philox"}) {
    ExpectSameOnBothDevices("add-gauss-noise", "--engine=" + engine + " " +
                                                   ParseOptions::Escape("ark:" + path) + " ark:-");
  }
}

}  // namespace
}  // namespace kaldi::test
