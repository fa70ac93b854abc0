#include "tests/support/support.h"
#include "util/text-utils.h"

namespace kaldi::test {
namespace {

TEST(ConfigLines, GiveTypedValuesAndNoteWhichWereUsed) {
  ConfigLine line;
  ASSERT_TRUE(line.ParseLine("node in=Append(a, b) rate=0.1 times=-1,0:2 on=True note='x=y' n=z"));
  std::string input;
  double rate = 0;
  std::vector<int32> times;
  bool on = false;
  int32 count = 7;
  EXPECT_TRUE(line.GetValue("in", &input) && line.GetValue("rate", &rate) &&
              line.GetValue("times", &times) && line.GetValue("on", &on));
  EXPECT_FALSE(line.GetValue("n", &count) || line.GetValue("absent", &count));
  EXPECT_EQ(std::tuple(line.FirstToken(), input, rate, times, on, count),
            std::tuple("node", "Append(a, b)", 0.1, std::vector{-1, 0, 2}, true, 7));
  EXPECT_EQ(line.UnusedValues(), "n=z note=x=y");
  ASSERT_TRUE(line.ParseLine("n=3"));
  EXPECT_TRUE(line.FirstToken().empty() && line.GetValue("n", &count) && !line.HasUnusedValues());
}

TEST(ConfigLines, SayWhatIsWrongWithALine) {
  const auto parsing = [](const char* text) {
    return [text] {
      std::vector<ConfigLine> lines;
      ParseConfigLines({"good a=1", text}, &lines);
    };
  };
  EXPECT_TRUE(FailsWith(parsing("node dim 3"), {"'node dim 3'", "key=value, found 'dim 3'"}));
  EXPECT_TRUE(FailsWith(parsing("node 3d=1"), {"'3d' is not a valid name"}));
  EXPECT_TRUE(FailsWith(parsing("node a='b c"), {"not closed"}));
  EXPECT_TRUE(FailsWith(parsing(" "), {"blank"}));
}

TEST(ConfigLines, LoseCommentsAndAnyLineEnds) {
  std::istringstream file("# note\r\n\r\n a b=1 # why\rc\r\n");
  std::vector<std::string> lines{"old"};
  ReadConfigLines(file, &lines);
  EXPECT_EQ(lines, (std::vector<std::string>{"old", "a b=1", "c"}));
}

}  // namespace
}  // namespace kaldi::test
