// The RBM tools on sequences, tables of text, spins and weighted rows.
#include <random>

#include "tests/bin/rbm-tools.h"

namespace kaldi::test {
namespace {

class RbmData : public RbmToolsOnDevice {};
INSTANTIATE_TEST_SUITE_P(, RbmData, testing::Values("Cpu", "Gpu"),
                         [](const auto& named) { return named.param; });

/// Hairpins: the last two bases pair with the first two, and the middle one is mostly a gap.
std::vector<std::string> Hairpins(int32 count) {
  std::mt19937 random(1);
  std::vector<std::string> sequences;
  for (int32 n = 0; n < count; ++n) {
    const size_t a = random() % 4, b = random() % 4;
    sequences.push_back({"ACGT"[a], "ACGT"[b], n % 4 == 0 ? 'A' : '-', "TGCA"[b], "TGCA"[a]});
  }
  return sequences;
}

std::string AsFasta(const std::vector<std::string>& sequences) {
  std::string text;
  for (const std::string& sequence : sequences) text += ">some name\n" + sequence + '\n';
  return text;
}

std::vector<std::string> LinesOf(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

TEST_P(RbmData, AnAlignmentComesBackAsSequences) {
  const std::vector<std::string> data = Hairpins(1000);
  WriteFile(folder / "a.fasta", AsFasta(data));
  Printed(train + "--hidden=10 --epochs=300 --json a.fasta m");
  EXPECT_TRUE(Mentions(out, {R"("visible_type": "categorical")", R"("hidden_type": "drelu")"}));
  Printed(loglike + "m a.fasta");
  EXPECT_NEAR(Key("log_likelihood"),
              -2 * std::log(4) + 0.25 * std::log(0.25) + 0.75 * std::log(0.75), 0.3);

  const std::vector<std::string> lines = LinesOf(Printed(sample + "--samples=400 --sweeps=50 m -"));
  ASSERT_EQ(lines.size(), 800);
  int32 known = 0;
  for (size_t n = 1; n < lines.size(); n += 2)
    known += std::count(data.begin(), data.end(), lines[n]) > 0 ? 1 : 0;
  EXPECT_GT(known, 300);

  Printed(sample + "--sweeps=50 --compare=a.fasta --plot=c.svg --json m s.npy");
  EXPECT_GT(NumberIn(out.substr(out.find("\"pairs\"")), "\"correlation\": "), 0.95);
  EXPECT_TRUE(Mentions(ReadFile(folder / "c.svg"), {"<circle", "</svg>"}));
  Printed(loglike + "m s.npy");  // The indexes of the symbols.
  EXPECT_GT(Key("log_likelihood"), -5);

  WriteFile(folder / "start.fa", ">x\nGG-AA\n");
  WriteFile(folder / "mask.csv", "1,1,1,0,0\n");
  EXPECT_EQ(Printed(sample + "--init=start.fa --clamp=mask.csv m -"), ">1\nGG-CC\n");
  WriteFile(folder / "other.fa", ">x\nGG-CN\n");
  ExpectFailure(loglike + "m other.fa", {"other.fa", "'N'"});
  ExpectFailure(train + "--visible-type=gaussian --checkpoint= a.fasta old",
                {"text", "categorical"});
  ExpectFailure("rbm-convert-to-nnet m old", {"rbm-transform"});
}

TEST_P(RbmData, ATableKeepsItsNamesAndEachColumnsOwnCategories) {
  std::string table = "size,\"pet, kind\"\n", turned = "\"pet, kind\",size\n";
  const std::array<std::string, 3> pets = {"cat", "dog", "horse"};
  for (size_t n = 0; n < 300; ++n) {
    const std::string size = n % 3 == 2 ? "large" : "small";
    table += size + ',' + pets[n % 3] + '\n';
    turned += pets[n % 3] + ',' + size + '\n';
  }
  WriteFile(folder / "t.csv", table);
  WriteFile(folder / "turned.csv", turned);
  Printed(train + "--hidden=3 --hidden-type=bernoulli --epochs=300 t.csv m");
  EXPECT_EQ(Model("m").VisibleLayer().NumStates(), (std::vector{2, 3}));
  const std::vector<std::string> lines = LinesOf(Printed(sample + "--samples=300 --sweeps=30 m -"));
  EXPECT_EQ(lines.at(0), "size,\"pet, kind\"");
  EXPECT_NEAR(std::count(lines.begin(), lines.end(), "large,horse"), 100, 30);
  EXPECT_EQ(Printed(loglike + "m t.csv"), Printed(loglike + "m turned.csv"));
}

TEST_P(RbmData, TheKindOfUnitFollowsTheData) {
  const auto trained_on = [&](const std::string& two_rows, const std::string& options = "") {
    std::string rows;
    for (int n = 0; n < 50; ++n) rows += two_rows;
    WriteFile(folder / "rows.csv", rows);
    Printed(train + options + " --csv-header=false --hidden=2 --epochs=300 rows.csv m");
    const std::vector<std::string> samples =
        LinesOf(Printed(sample + "--sweeps=20 --output-format=csv m -"));
    const auto known = std::count_if(
        samples.begin() + 1, samples.end(),
        [&](const std::string& row) { return two_rows.find(row + '\n') != std::string::npos; });
    return std::pair(Model("m").VisibleUnits(), known > 80);
  };
  EXPECT_EQ(trained_on("0,0,0\n1,1,1\n"), std::pair(RbmUnits::kBernoulli, true));
  EXPECT_EQ(trained_on("-1,1,-1\n1,-1,1\n"), std::pair(RbmUnits::kSpin, true));
  EXPECT_EQ(trained_on("0,1,0,0,0,1\n1,0,0,0,1,0\n"), std::pair(RbmUnits::kCategorical, true));
  EXPECT_EQ(Model("m").VisibleLayer().NumStates(), (std::vector{3, 3}));
  WriteFile(folder / "two-on.csv", "0,1,0,0,1,1\n");
  ExpectFailure(loglike + "m two-on.csv", {"row 1", "columns 4 to 6"});
  EXPECT_EQ(trained_on("7,-2.5\n3,40\n").first, RbmUnits::kGaussian);
  EXPECT_EQ(trained_on("7,-2.5\n3,40\n", "--visible-type=categorical"),
            std::pair(RbmUnits::kCategorical, true));
  WriteFile(folder / "new.csv", "7,41\n");
  ExpectFailure(loglike + "m new.csv", {"row 1, column 2 is 41"});
}

TEST_P(RbmData, RowsCountByTheirWeights) {
  std::vector<std::string> family(180, "AAAAAAAAAC");
  family.resize(270, "AAAAAAAAAG");
  family.resize(300, "CCCCCCCCCC");
  WriteFile(folder / "a.fa", AsFasta(family));
  std::string weights;
  for (size_t n = 0; n < family.size(); ++n) weights += n < 270 ? "0.5\n" : "13.5\n";
  WriteFile(folder / "w.csv", weights);
  for (const auto& [option, share] :
       {std::pair("", 0.1), {"--identity=0.9", 0.5}, {"--weights=w.csv", 0.75}}) {
    Printed(train + option +
            " --hidden=3 --hidden-type=bernoulli --epochs=300 --held-out-share=0 a.fa m");
    const std::vector<std::string> lines =
        LinesOf(Printed(sample + "--samples=1000 --sweeps=20 m -"));
    const auto of_c = std::count_if(lines.begin(), lines.end(), [](const std::string& line) {
      return std::count(line.begin(), line.end(), 'C') > 5;
    });
    EXPECT_NEAR(of_c, 1000 * share, 60) << option;
  }
  Printed(loglike + "--weights=w.csv m a.fa");
  EXPECT_NEAR(Key("log_likelihood"),
              0.75 * std::log(0.75) + std::log(1.0 / 6) / 6 + std::log(1.0 / 12) / 12, 0.3);
  WriteFile(folder / "short.csv", "1.5\n2\n");
  ExpectFailure(train + "--weights=short.csv a.fa old", {"--weights", "2 weights for 300 rows"});
  for (const char* share : {"--identity=0", "--identity=80"})
    ExpectFailure(train + share + " a.fa old", {"--identity", "above 0 and up to 1"});
}

TEST_P(RbmData, NoiseIsNoBetterThanIndependentUnits) {
  for (const std::string distribution : {"--dist=bernoulli", "--dist=normal"}) {
    Printed("rand-matrix --seed=1 --rows=2000 --cols=16 " + distribution + " noise.npy");
    ExpectFailure(train + "--hidden=8 --epochs=20 --checkpoint= noise.npy old",
                  {"no better than independent units", "--require-gain=false"});
  }
}

TEST_P(RbmData, TransformGivesFeaturesAndFreeEnergiesUnderTheSameKeys) {
  const Rbm model = RandomRbm(2, 3, 1, 1, RbmUnits::kSpin, RbmUnits::kDrelu);
  WriteKaldiObject(model, folder / "m", true);
  WriteFile(folder / "rows.ark", "a [ 1 -1\n 1 1 ]\nb [ -1 -1 ]\n");
  const std::string transform = Tool("rbm-transform");
  Printed(transform + "m ark:rows.ark ark:h.ark && " + transform +
          "--free-energy m ark:rows.ark ark:f.ark");
  RandomAccessBaseFloatMatrixReader means("ark:" + folder / "h.ark");
  RandomAccessDoubleVectorReader energies("ark:" + folder / "f.ark");
  EXPECT_EQ(means.Value("a").NumRows(), 2);
  double energy = model.VisibleBias().Sum();
  for (int32 j = 0; j < 3; ++j) {
    // With no kink and equal sides, a dReLU is a normal.
    const double activation = model.HiddenBias()(j) - model.Weights().Row(j).Sum();
    EXPECT_NEAR(means.Value("b")(0, j), activation, 1e-5);
    energy -= activation * activation / 2 + std::log(2 * M_PI) / 2;
  }
  EXPECT_NEAR(energies.Value("b")(0), energy, 1e-5);
  WriteFile(folder / "bits.csv", "1,0\n");
  ExpectFailure(transform + "m bits.csv old", {"bits.csv", "row 1, column 2", "-1 and 1"});
}

TEST_P(RbmData, OpensAGeneralModelOfVersion1) {
  const Rbm model = Model("general-v1.rbm");
  EXPECT_EQ(BytesOf(model, false), ReadFile(folder / "general-v1.rbm"));
  EXPECT_EQ(model.Columns().alphabets.at(1), (std::vector<std::string>{"a b", "c", "d"}));
  EXPECT_EQ(ValuesOf(model.HiddenLayer().Shapes()), (std::vector<float>{2, 0.75F, -0.5F}));
  EXPECT_EQ(model.Landmarks().NumRows(), 1);
  Printed("head -n 12 general-v1.rbm >cut");
  ExpectFailure(sample + "cut old", {"cut off before its <Columns>"});
}

TEST_P(RbmData, LearnsLatticeProteinsAsWellAsThePublishedModel) {
  const std::string path = TestDataPath("proteins/Lattice_Proteins_MSA.fasta.gz");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  if (GetParam() == "Cpu") GTEST_SKIP() << "it takes a minute, and gives the GPU's bits";
  const std::string all = "gzip -dc " + ParseOptions::Escape(path);
  Printed(all + " | head -n -20000 | " + train + "--hidden=100 - m && " + all +
          " | tail -n 20000 | " + loglike + "m -");
  EXPECT_GT(Key("log_likelihood") / 27, -1.810);
}

}  // namespace
}  // namespace kaldi::test
