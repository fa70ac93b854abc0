// The fuzzer's seeds and findings, and seeded damage to them.
#include <random>

#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

TEST(FuzzInputs, GiveAResultOrAnError) {
  std::mt19937 random(1);
  for (const auto& [name, target] : fuzz::Targets()) {
    int seeds = 0;
    for (const auto& file :
         std::filesystem::directory_iterator(CUMATRIX_SOURCE_DIR "/tests/fuzz/inputs/" + name)) {
      SCOPED_TRACE(file.path());
      const std::string bytes = ReadFile(file.path());
      const bool is_good = !file.path().filename().string().starts_with("bad-");
      EXPECT_EQ(fuzz::Accepts(target, bytes), is_good);
      seeds += is_good ? 1 : 0;
      for (int i = 0; i < 30; ++i) {
        std::string damaged =
            bytes.substr(0, i % 3 == 0 ? 1 + random() % bytes.size() : bytes.size());
        damaged[random() % damaged.size()] = static_cast<char>(random());
        fuzz::Accepts(target, damaged);  // It throws if a property fails.
      }
    }
    EXPECT_GT(seeds, 0) << name;
  }
}

}  // namespace
}  // namespace kaldi::test
