#include "util/parse-options.h"

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

class Options : public testing::Test {
 protected:
  void Read(std::vector<std::string> words) {
    options.Register("num-rows", &rows, "");
    options.Register("scale", &scale, "");
    options.Register("binary", &binary, "");
    options.Register("name", &name, "");
    Reread(std::move(words));
  }
  void Reread(std::vector<std::string> words) {
    words.insert(words.begin(), {"prog", "--print-args=false"});
    std::vector<const char*> argv(words.size());
    for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].c_str();
    options.Read(static_cast<int>(argv.size()), argv.data());
  }

  ParseOptions options{"usage"};
  int32 rows = 1;
  float scale = 1;
  bool binary = false;
  std::string name = "default";
};

TEST_F(Options, FollowKaldisGrammar) {
  Read({"--NUM_rows=3", "--num-rows=+4", "--binary", "--name=", "in", "--scale=2"});
  EXPECT_EQ(std::tuple(rows, scale, binary, name), std::tuple(4, 1.0F, true, ""));
  EXPECT_TRUE(options.WasSet("name"));
  EXPECT_FALSE(options.WasSet("scale"));
  EXPECT_EQ(options.GetArg(2), "--scale=2");
  EXPECT_EQ(options.GetOptArg(3), "");
  Reread({"--binary=F", "--", "--name=x"});
  EXPECT_FALSE(binary);
  EXPECT_EQ(options.GetArg(1), "--name=x");
}

TEST_F(Options, BadOnesAreNamed) {
  Read({});
  EXPECT_TRUE(FailsWith([&] { Reread({"--rowz=1"}); }, {"unknown option '--rowz'"}));
  for (const char* word : {"--numrows=1", "--num-rwos=1", "--rows=1"}) {
    EXPECT_TRUE(FailsWith([&] { Reread({word}); }, {"did you mean --num-rows?"}));
  }
  EXPECT_TRUE(FailsWith([&] { Reread({"--colour=1"}); }, {"see --help"}));
  EXPECT_TRUE(FailsWith([&] { Reread({"--config=echo --binary |"}); }, {"No such file"}));
  EXPECT_TRUE(FailsWith([&] { Reread({"--num-rows=1.5"}); }, {"--num-rows", "integer", "'1.5'"}));
  EXPECT_TRUE(FailsWith([&] { Reread({"--num-rows=3000000000"}); }, {"2147483647"}));
  EXPECT_TRUE(FailsWith([&] { Reread({"--binary="}); }, {"true or false"}));
  EXPECT_TRUE(FailsWith([&] { Reread({"--name", "x"}); }, {"--name=VALUE"}));
}

TEST_F(Options, TheCommandLineOverridesAConfigFile) {
  const TempFolder folder;
  WriteFile(folder / "a.conf",
            "\xEF\xBB\xBF# comment\r --scale=3 # why\r\n\r\n--num-rows=5\r\n--name=a b");
  Read({"--num-rows=6", "--config=" + folder / "a.conf"});
  EXPECT_EQ(std::tuple(rows, scale, name), std::tuple(6, 3.0F, "a b"));
  WriteFile(folder / "b.conf", "--scale=1\r\nscale=2\n");
  EXPECT_TRUE(FailsWith([&] { Reread({"--config=" + folder / "b.conf"}); }, {"b.conf', line 2"}));
}

TEST_F(Options, EchoedWordsStayText) {
  EXPECT_EQ(ParseOptions::Escape("ark,t:a.ark"), "ark,t:a.ark");
  EXPECT_EQ(ParseOptions::Escape("$(x) it's"), "'$(x) it'\\''s'");
  EXPECT_EQ(ParseOptions::Escape(""), "''");
}

}  // namespace
}  // namespace kaldi::test
