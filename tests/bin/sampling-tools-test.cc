// rand-matrix's distributions, sample-binomial, and the epidemic example.
#include "tests/bin/tools.h"
#include "tests/support/reference-rand.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

TEST_F(Tools, EachDistributionIsTheLibrarysFill) {
  WriteFile(folder / "x", "[ 1 2 3\n 40 50 600 ]\n");
  const std::vector<float> numbers = {1, 2, 3, 40, 50, 600};
  const Matrix<float> x(AsMatrix(numbers, 3));
  using Rand = CuRand<float>;
  const std::pair<std::string, std::function<void(Rand&, Matrix<float>*)>> cases[] = {
      {"binomial --n=x --p=0.3", [&](Rand& r, auto* y) { r.RandBinomial(y, x, 0.3); }},
      {"poisson --mean=x", [&](Rand& r, auto* y) { r.RandPoisson(y, x); }},
      {"integer --low=-5 --high=x", [&](Rand& r, auto* y) { r.RandInteger(y, -5, x); }},
      {"exponential --mean=7", [&](Rand& r, auto* y) { r.RandExponential(y, 7); }},
      {"gamma --shape=x --scale=2", [&](Rand& r, auto* y) { r.RandGamma(y, x, 2); }},
      {"beta --alpha=2 --beta=x", [&](Rand& r, auto* y) { r.RandBeta(y, 2, x); }},
      {"log-normal --mu=1 --sigma=2", [&](Rand& r, auto* y) { r.RandLogNormal(y, 1, 2); }},
      {"truncated-normal --stddev=3 --low=x",
       [&](Rand& r, auto* y) { r.RandTruncatedNormal(y, 0, 3, x, INFINITY); }},
      {"dropout --p=0.25", [&](Rand& r, auto* y) { r.RandDropoutMask(y, 0.25); }},
      {"permutation", [&](Rand& r, auto* y) { r.RandPermutation(y); }},
      {"gumbel --loc=x", [&](Rand& r, auto* y) { r.RandGumbel(y, x); }},
      {"hypergeometric --ngood=x --nbad=9 --nsample=8",
       [&](Rand& r, auto* y) { r.RandHypergeometric(y, x, 9, 8); }},
      {"dirichlet --alpha=1,2,3", [&](Rand& r, auto* y) { r.RandDirichlet(y, x.Row(0)); }},
      {"choice --a=9 --replace=false", [&](Rand& r, auto* y) { r.RandChoice(y, 9, false); }},
      {"choice --a=3 --p=1,2,3", [&](Rand& r, auto* y) { r.RandChoice(y, x.Row(0)); }},
      {"shuffle --source=x", [&](Rand& r, auto* y) { r.RandShuffleRows(y, x); }},
      {"multinomial --n=99 --weights=x", [&](Rand& r, auto* y) { r.RandMultinomial(y, 99, x); }}};
  for (const auto& [options, fill] : cases) {
    Printed("rand-matrix --use-gpu=no --seed=8 --rows=2 --cols=3 --dist=" + options + " y");
    Rand rand(8);
    Matrix<float> expected(2, 3);
    fill(rand, &expected);
    EXPECT_EQ(Values<float>("y"), ValuesOf(expected)) << options;
  }
}

TEST_F(Tools, WeightsComeFromAListOrAFile) {
  const std::string start = "rand-matrix --use-gpu=no --output-format=csv ";
  EXPECT_EQ(Printed(start + "--dist=categorical --weights=0,0,7 --rows=3 -"), "2\n2\n2\n");
  WriteFile(folder / "w.csv", "red,green\n0,1\n5,0\n");
  WriteFile(folder / "n.csv", "voters\n4\n9\n");
  EXPECT_EQ(Printed(start + "--dist=categorical --weights=w.csv -"), "1\n0\n");
  EXPECT_EQ(Printed(start + "--dist=multinomial --weights=w.csv --n=n.csv -"), "0,4\n9,0\n");
  EXPECT_EQ(Printed(start + "--dist=multinomial --weights=1,0 --n=n.csv -"), "4,0\n9,0\n");
  EXPECT_EQ(Printed(start + "--dist=multinomial --weights=0,1 --n=1e5 --rows=2 -"),
            "0,100000\n0,100000\n");
  WriteFile(folder / "p.csv", "0,1\n1,0\n");
  EXPECT_EQ(Printed(start + "--dist=bernoulli --p=p.csv -"), "0,1\n1,0\n");
}

TEST_F(Tools, EveryParameterOfADistributionIsAnOption) {
  Run("rand-matrix --help");
  for (const Distribution& distribution : kaldi::Distributions()) {
    for (const DistributionParameter& parameter : distribution.parameters)
      EXPECT_TRUE(Mentions(out + err, {"  --" + parameter.name + ' '}));
  }
}

TEST_F(Tools, WarnOfCountsThatAreRounded) {
  const std::string command = "rand-matrix --seed=1 --rows=2 --cols=9 --dist=geometric --p=1e-9 y";
  Printed(command);
  EXPECT_TRUE(Mentions(err, {"above 2^24, and so are rounded; --double"}));
  Printed("rand-matrix --double" + command.substr(command.find(' ')));
  EXPECT_FALSE(Mentions(err, {"rounded"}));
}

TEST_F(Tools, RowDrawsTakeListsAndNameWhatIsWrong) {
  const std::string start = "rand-matrix --use-gpu=no --output-format=csv --dist=";
  WriteFile(folder / "x.csv", "1,2\n3,9\n");
  EXPECT_EQ(Printed(start + "categorical-logits --logits=-inf,-900 --rows=2 -"), "1\n1\n");
  EXPECT_EQ(Printed(start + "multivariate-normal --mean=x.csv --cov='0,0;0,0' -"), "1,2\n3,9\n");
  EXPECT_EQ(Printed(start + "multivariate-normal --mean=4 --cov=0 --rows=2 -"), "4\n4\n");
  const std::string normal = start + "multivariate-normal --mean=0,0 ",
                    sized = " --rows=2 --cols=2 old";
  ExpectFailure(normal + "--cov=x.csv old", {"not symmetric: row 2, column 1 is 3"});
  ExpectFailure(normal + "--cov=1,0 old", {"a covariance is a square matrix"});
  ExpectFailure(normal + "--cov='1,0;1' old", {"the rows of --cov differ in length"});
  ExpectFailure(normal + "--cov=1 old", {"means in rows of 1"});
  ExpectFailure(start + "categorical-logits --logits=-inf,-inf old", {"every logit is -inf"});
  ExpectFailure(start + "dirichlet --alpha=1,-1 old", {"row 1, column 2: alpha must be"});
  ExpectFailure(start + "choice --a=3 --replace=false --p=0,1,0" + sized, {"fewer than 2 weights"});
  ExpectFailure(start + "choice --a=3 --p=1,1" + sized, {"one row of 3 weights"});
  ExpectFailure(start + "choice --a=3 --replace=2" + sized, {"--replace", "true or false"});
  ExpectFailure(start + "hypergeometric --ngood=2 --nbad=2 --nsample=x.csv old",
                {"'x.csv', row 2, column 2: ngood + nbad must be"});
}

TEST_F(Tools, BadParametersAreNamedWithTheirPlace) {
  WriteFile(folder / "n", "[ 1 2\n 3 16777217 ]\n");
  WriteFile(folder / "p.csv", "0.5,1\n1.5,0\n");
  WriteFile(folder / "w.csv", "1,2\n0,0\n");
  WriteFile(folder / "row.csv", "1,nan,1\n");
  const std::string start = "rand-matrix --dist=", sized = "rand-matrix --rows=2 --cols=2 --dist=";
  ExpectFailure(sized + "binomial old", {"needs a value for --n"});
  ExpectFailure(sized + "binomial --n=1e9 old", {"--n", "2^24 in float", "use --double"});
  ExpectFailure(sized + "binomial --double --n=9007199254740993 old",
                {"2^53, not 9007199254740993"});
  ExpectFailure(sized + "binomial --n=5 --p=0,5 old", {"--p is not a number", "'0,5'"});
  ExpectFailure(sized + "gamma --mean=2 old", {"--mean goes with", "which takes --shape, --scale"});
  ExpectFailure(sized + "normal --mean=w.csv old", {"--mean must be a number"});
  ExpectFailure(sized + "integer --low=3 --high=2 old", {"high (2) is below low (3)"});
  ExpectFailure(start + "binomial --n=5 --p=p.csv old",
                {"'p.csv', row 2, column 1: p must be from 0 to 1, not 1.5"});
  ExpectFailure(start + "integer --low=w.csv --high=1 old",
                {"'w.csv', row 1, column 2: high (1) is below low (2)"});
  ExpectFailure(start + "poisson --mean=w.csv --rows=3 old", {"--rows is 3", "makes it 2"});
  ExpectFailure(start + "categorical --weights=w.csv old", {"'w.csv', row 2: every weight is 0"});
  ExpectFailure(start + "categorical --weights=row.csv old", {"row 1, column 2", "nan"});
  ExpectFailure(start + "multinomial --weights=p.csv --n=row.csv old", {"one number for each row"});
  ExpectFailure("sample-binomial n 0.5 old",
                {"'n', row 2, column 2", "not 16777217; use --double"});
  ExpectFailure("sample-binomial w.csv p.csv old", {"'p.csv', row 2, column 1"});
  ExpectFailure("sample-binomial p.csv 0.5 old",
                {"'p.csv', row 1, column 1: n must be a whole number"});
  ExpectFailure("sample-binomial w.csv row.csv old", {"'w.csv' is 2 x 2", "'row.csv' is 1 x 3"});
  ExpectFailure("sample-binomial w.csv 2 old", {"PROBS must be from 0 to 1"});
  ExpectFailure("sample-binomial w.csv -0.5 old", {"PROBS must be from 0 to 1, not -0.5"});
  ExpectFailure("sample-binomial - - old <w.csv", {"only one of the inputs"});
  StoredArray cube = ReadArray(folder / "w.csv");
  cube.shape = {2, 1, 2};
  WriteArray(cube, folder / "cube.npy");
  ExpectFailure(start + "categorical --weights=cube.npy old", {"2 x 1 x 2", "two axes"});
  ExpectFailure("seq 3 | rand-matrix --dist=categorical --weights=- old", {"is one column"});
  ExpectFailure("sample-binomial 2 0.5 old", {"both numbers"});
}

TEST_F(Tools, SampleBinomialTakesFilesTablesAndNumbers) {
  WriteFile(folder / "n.csv", "1000000000,9007199254740992\n");
  WriteFile(folder / "p.csv", "0.3,1\n");
  Printed("sample-binomial --use-gpu=no --seed=4 --engine=philox n.csv p.csv y");
  Vector<double> first(1);
  CuRand<double>(4, RandEngine::kPhilox).RandBinomial(&first, 1e9, 0.3);
  EXPECT_EQ(Values<double>("y"), (std::vector<double>{first(0), 0x1p53}));

  WriteFile(folder / "n", "a [\n 5 6 ]\nb [\n 7 8 ]\n");
  WriteFile(folder / "p", "b [\n 0 1 ]\na [\n 1 0 ]\n");
  const std::string start = "sample-binomial --use-gpu=no --seed=0 ";
  EXPECT_EQ(Printed(start + "ark:n ark:p ark,t:-"), "a  [\n  5 0 ]\nb  [\n  0 8 ]\n");
  EXPECT_EQ(Printed(start + "ark:n 1 ark,t:-"), "a  [\n  5 6 ]\nb  [\n  7 8 ]\n");
  EXPECT_EQ(Printed(start + "3 ark:p ark,t:-"), "b  [\n  0 3 ]\na  [\n  3 0 ]\n");
  ExpectFailure(start + "ark:p ark:n ark:old", {"'ark:n', entry 'b', row 1, column 1"});
}

TEST_F(Tools, RawWritesTheEnginesWordsUntilTheReaderStops) {
  for (const RandEngine engine : kEngines) {
    const std::string start =
        "rand-matrix --use-gpu=no --raw --seed=3 --engine=" + std::string(RandEngineName(engine));
    ReferenceRand reference({3, engine});
    std::string expected;
    for (int fill = 0; fill < 3; ++fill)
      expected.append(reinterpret_cast<const char*>(reference.Words(6, 1).data()), 24);
    EXPECT_EQ(Printed(start + " --rows=2 --cols=3 --fills=3 -"), expected);
    EXPECT_EQ(Printed(start + " --rows=2 --cols=3 a && cat a"), expected.substr(0, 24));
    EXPECT_EQ(
        Printed("{ " + start + " --rows=1 --cols=6 --fills=0; echo status $? >&2; } | head -c 72"),
        expected);
    EXPECT_TRUE(Mentions(err, {"status 0"}));
    EXPECT_EQ(Printed(start + " - | head -c 9000000 | wc -c"), "9000000\n");
  }
  ExpectFailure("rand-matrix --raw --fills=1 a.npy", {"bare bytes"});
  ExpectFailure("rand-matrix --raw old", {"never end"});
  ExpectFailure("rand-matrix --raw --dist=normal --fills=1 old", {"--dist does not go with --raw"});
}

struct Moments {
  long double mean = 0, square = 0;
};

/// The moments of the susceptible and the infected on each day, from the exact Markov chain.
std::vector<std::array<Moments, 2>> ExactEpidemic(int people, int days) {
  using Chances = std::map<std::pair<int, int>, long double>;
  Chances today = {{{people - 2, 2}, 1}};
  std::vector<std::array<Moments, 2>> moments(days);
  for (auto& day : moments) {
    Chances next;
    for (const auto& [state, chance] : today) {
      const auto [s, i] = state;
      const CountTheory caught = CountTheory::Binomial(s, -std::expm1(-0.6 * i / people));
      const CountTheory recovered = CountTheory::Binomial(i, 0.25);
      for (int c = 0; c <= s; ++c) {
        for (int r = 0; r <= i; ++r)
          next[{s - c, i + c - r}] += chance * caught.Mass(c) * recovered.Mass(r);
      }
    }
    today = next;
    for (const auto& [state, chance] : today) {
      day[0] = {day[0].mean + chance * state.first,
                day[0].square + chance * state.first * state.first};
      day[1] = {day[1].mean + chance * state.second,
                day[1].square + chance * state.second * state.second};
    }
  }
  return moments;
}

TEST_F(Tools, TheEpidemicsMeanIsThatOfItsMarkovChain) {
  constexpr int kDays = 10;
  Printed("example-epidemic --people=40 --days=10 >days.csv");
  StoredArray printed = ReadArray(folder / "days.csv");
  ASSERT_EQ(printed.ShapeText(), "10 x 3");
  const auto exact = ExactEpidemic(40, kDays);
  for (int day = 0; day < kDays; ++day) {
    for (int kind = 0; kind < 2; ++kind) {
      const Moments& m = exact[day][kind];
      EXPECT_NEAR(printed.As<double>()(day, kind + 1), m.mean,
                  kScoreLimit * std::sqrt((m.square - m.mean * m.mean) / (1 << 20)));
    }
  }
}

TEST_F(GpuTools, SampleTheBytesOfTheCpu) {
  Printed(
      "rand-matrix --dist=integer --high=5000 --rows=700 --cols=301 n && rand-matrix --seed=1 "
      "--rows=700 --cols=301 p");
  ExpectSameOnBothDevices("sample-binomial --seed=0", "n p -");
  for (const char* options :
       {"--dist=gamma --shape=p", "--dist=categorical --weights=p", "--raw --fills=2",
        "--dist=multinomial --n=1e12 --double --weights=1,2,3 --rows=999"})
    ExpectSameOnBothDevices("rand-matrix --seed=0", options + std::string(" -"));
  ExpectSameOnBothDevices("example-epidemic", "--villages=20001 --people=5000");
}

}  // namespace
}  // namespace kaldi::test
