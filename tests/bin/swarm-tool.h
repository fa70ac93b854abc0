// What the tests of pso-minimize share.
#pragma once

#include <iterator>

#include "tests/bin/tools.h"

namespace kaldi::test {

class SwarmTool : public Tools {
 protected:
  static constexpr const char* kSmall =
      "pso-minimize --use-gpu=no --method=swarm --seed=0 --function=sphere --dim=3 ";

  /// The numbers after a key of the JSON that was printed.
  std::vector<double> Numbers(const std::string& key) const {
    const size_t start = out.find('"' + key + "\": ") + key.size() + 4;
    std::string text = out.substr(start, out.find_first_of("\"}", start) - start);
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
    std::istringstream words(text);
    return {std::istream_iterator<double>(words), {}};
  }

  /// Runs a shell script as the objective, on two dimensions.
  int RunScript(const std::string& script, const std::string& more = "") {
    WriteFile(folder / "f.sh", script);
    return Run(
        "pso-minimize --command='sh f.sh' --lower=0.001,5 --upper=0.5,30 --particles=6 "
        "--iterations=20 --seed=0 --json " +
        more);
  }
};

}  // namespace kaldi::test
