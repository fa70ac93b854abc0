// What a seed gives in the tools whose streams are not one plain fill. These values are promises.
#include <cmath>
#include <sstream>

#include "tests/bin/tools.h"

namespace kaldi::test {
namespace {

/// A hash that another BLAS's rounding does not disturb, but one changed draw does. The runs
/// are short because training amplifies rounding.
double Fingerprint(const std::string& text) {
  std::istringstream words(text);
  double total = 0, place = 0;
  for (std::string word; words >> word;)
    total += std::sin(++place) * std::strtod(word.c_str(), nullptr);
  return total;
}

TEST_F(Tools, SeedsGiveTheRecordedResults) {
  std::filesystem::copy(FixturePath("rbm"), folder / "");
  Printed("rand-matrix --use-gpu=no --rows=60 --cols=6 grey");
  std::istringstream lines(ReadFile(FixturePath("tool-seeds.txt")));
  int count = 0;
  double recorded = 0;
  for (std::string command; std::getline(lines >> recorded >> std::ws, command); ++count)
    EXPECT_NEAR(Fingerprint(Printed(command)), recorded, 1e-4) << command;
  EXPECT_TRUE(lines.eof() && count > 0);
}

}  // namespace
}  // namespace kaldi::test
