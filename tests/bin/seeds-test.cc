// What a seed gives in the tools whose streams are not one plain fill. These values are promises.
#include <cmath>
#include <sstream>

#include "tests/bin/tools.h"

namespace kaldi::test {
namespace {

/// A hash that a change of rounding does not disturb, but one changed draw does. The runs are short
/// because training amplifies rounding.
double Fingerprint(const std::string& text) {
  std::istringstream words(text.substr(0, text.find("\"seed\"")));
  double total = 0, place = 0;
  for (std::string word; words >> word;)
    total += std::sin(++place) * std::strtod(word.c_str(), nullptr);
  return total;
}

TEST_F(Tools, SeedsGiveTheRecordedResults) {
  std::filesystem::copy(FixturePath("rbm"), folder / "");
  Printed("rand-matrix --use-gpu=no --seed=0 --rows=60 --cols=6 grey");
  std::istringstream lines(ReadFile(FixturePath("tool-seeds.txt")));
  int count = 0;
  double recorded = 0;
  for (std::string command; std::getline(lines >> recorded >> std::ws, command); ++count)
    EXPECT_NEAR(Fingerprint(Printed(command)), recorded, 1e-4) << command;
  EXPECT_TRUE(lines.eof() && count > 0);
}

TEST_F(Tools, DrawAFreshSeedThatRepeatsTheRun) {
  Printed(
      "rand-matrix --seed=0 --rows=60 --cols=6 grey && rbm-train --use-gpu=no --seed=0 --hidden=4 "
      "--epochs=1 --require-gain=false grey m");
  const std::pair<std::string, std::string> commands[] = {
      {"rand-matrix", "--rows=9 --cols=9 -"},
      {"add-gauss-noise", "grey -"},
      {"binarize-probs", "grey -"},
      {"sample-binomial", "9 grey -"},
      {"rbm-train", "--hidden=4 --epochs=1 --require-gain=false --json grey /dev/null"},
      {"rbm-sample", "--sweeps=2 m -"},
      {"rbm-loglike", "--json m grey"},
      {"pso-minimize", "--function=sphere --dim=3 --iterations=2 --json"},
      {"vector-dot", "--random=99 --json"}};
  for (const auto& command : commands) {
    SCOPED_TRACE(command.first);
    const auto run = [&](const std::string& seed) {
      return Printed(command.first + " --use-gpu=no " + seed + ' ' + command.second +
                     " | sed 's/\"seconds\": [^,]*//'");
    };
    const std::string other = run(""), first = run("");
    const size_t start = err.find("Using --seed=") + 13;
    const std::string seed = err.substr(start, err.find('\n', start) - start);
    EXPECT_TRUE(first.substr(0, first.find("seed")) != other.substr(0, other.find("seed")));
    EXPECT_TRUE(run("--seed=" + seed) == first);
    EXPECT_EQ(first.ends_with("\"seed\": " + seed + "}\n"),
              command.second.find("--json") != std::string::npos);
  }
}

TEST_F(Tools, StagesOfAPipelineDrawIndependentNoise) {
  Printed(
      "rand-matrix --use-gpu=no --dist=normal --rows=1 --cols=100000 - | add-gauss-noise "
      "--use-gpu=no - - | matrix-stats --json -");
  // Ten standard errors, since the seeds are fresh.
  EXPECT_NEAR(std::stod(out.substr(out.find("\"stddev\": ") + 10)), std::sqrt(2), 0.032);
}

}  // namespace
}  // namespace kaldi::test
