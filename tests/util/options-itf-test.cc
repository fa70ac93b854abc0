#include "tests/support/support.h"
#include "util/parse-options.h"

namespace kaldi::test {
namespace {

struct Config {
  int32 size = 1;
  std::string name = "a";
  void Register(OptionsItf* options) {
    options->Register("size", &size, "");
    options->Register("name", &name, "");
  }
};

TEST(OptionsItf, PrefixesNestAndOptionsCanBeDisabled) {
  Config plain, nested;
  ParseOptions options(""), outer("a", &options), inner("b", &outer);
  plain.Register(&options);
  nested.Register(&inner);
  options.DisableOption("name");
  const char* argv[] = {"prog", "--print-args=false", "--size=2", "--a.b.size=3", "--name=x"};
  options.Read(4, argv);
  EXPECT_EQ(std::pair(plain.size, nested.size), std::pair(2, 3));
  std::ostringstream config;
  options.PrintConfig(config);
  EXPECT_TRUE(Mentions(config.str(), {"a.b.name = 'a'\n", "\nsize = 2\n"}));
  EXPECT_TRUE(FailsWith([&] { options.Read(5, argv); }, {"unknown option '--name'"}));
}

TEST(OptionsItf, AFileSetsAConfig) {
  const TempFolder folder;
  WriteFile(folder / "conf", "--size=7 # why\n");
  Config config;
  ReadConfigFromFile(folder / "conf", &config);
  EXPECT_EQ(config.size, 7);
}

}  // namespace
}  // namespace kaldi::test
