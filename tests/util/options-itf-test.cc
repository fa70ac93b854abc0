#include "tests/support/support.h"
#include "util/parse-options.h"
#include "util/simple-options.h"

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

TEST(OptionsItf, TheFirstOfTwoRegistrationsWins) {
  Config first, second;
  ParseOptions options("");
  first.Register(&options);
  testing::internal::CaptureStderr();
  second.Register(&options);
  EXPECT_TRUE(Mentions(testing::internal::GetCapturedStderr(), {"WARNING", "--size", "twice"}));
  const char* argv[] = {"prog", "--print-args=false", "--size=2"};
  options.Read(3, argv);
  EXPECT_EQ(std::pair(first.size, second.size), std::pair(2, 1));
}

TEST(OptionsItf, CodeSetsAConfigByNameAndType) {
  Config config;
  SimpleOptions options;
  config.Register(&options);
  EXPECT_TRUE(options.SetOption("size", 5U) && options.SetOption("name", "b"));
  EXPECT_FALSE(options.SetOption("size", 2.5) || options.SetOption("absent", 1));
  EXPECT_EQ(std::pair(config.size, config.name), std::pair(5, std::string("b")));
  int32 size = 0;
  config.size = 6;
  EXPECT_TRUE(options.GetOption("size", &size) && !options.GetOption("name", &size));
  EXPECT_EQ(size, 6);
}

// The interface as Kaldi's own itf/ folder declares it.
struct KaldisOptions {
  virtual void Register(const std::string&, bool*, const std::string&) = 0;
  virtual void Register(const std::string&, int32*, const std::string&) = 0;
  virtual void Register(const std::string&, uint32*, const std::string&) = 0;
  virtual void Register(const std::string&, float*, const std::string&) = 0;
  virtual void Register(const std::string&, double*, const std::string&) = 0;
  virtual void Register(const std::string&, std::string*, const std::string&) = 0;
  virtual ~KaldisOptions() = default;
};

/// A pointer to a virtual member holds its place in the class's table.
template <class T, class Class>
auto PlaceOf(void (Class::*member)(const std::string&, T*, const std::string&)) {
  return std::bit_cast<std::array<size_t, 2>>(member);
}

template <class... T>
bool HaveKaldisPlaces() {
  return ((PlaceOf<T, OptionsItf>(&OptionsItf::Register) ==
           PlaceOf<T, KaldisOptions>(&KaldisOptions::Register)) &&
          ...);
}

TEST(OptionsItfLayout, IsKaldis) {
  EXPECT_TRUE((HaveKaldisPlaces<bool, int32, uint32, float, double, std::string>()));
}

}  // namespace
}  // namespace kaldi::test
