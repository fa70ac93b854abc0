#include "util/text-utils.h"

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

using Parts = std::vector<std::string>;

TEST(TextUtils, SplitsAtAnySeparatorAndJoins) {
  Parts parts{"old"};
  SplitStringToVector(":a,,b c:", ":,", false, &parts);
  EXPECT_EQ(parts, (Parts{"", "a", "", "b c", ""}));
  std::string text;
  JoinVectorToString(parts, "--", false, &text);
  EXPECT_EQ(text, "--a----b c--");
  JoinVectorToString(parts, "--", true, &text);
  EXPECT_EQ(text, "a--b c");
  SplitStringToVector(":a,,b c:", ":,", true, &parts);
  EXPECT_EQ(parts, (Parts{"a", "b c"}));
}

TEST(TextUtils, ConvertsOnlyNumbersThatFit) {
  int8 small = 7;
  uint32 count = 7;
  float real = 7;
  EXPECT_FALSE(ConvertStringToInteger("128", &small) || ConvertStringToInteger("-1", &count) ||
               ConvertStringToInteger("1x", &count) || ConvertStringToReal("", &real));
  EXPECT_TRUE(small == 7 && count == 7 && real == 7);
  EXPECT_TRUE(ConvertStringToInteger(" -128\n", &small) && ConvertStringToReal("+2.5 ", &real));
  EXPECT_TRUE(small == -128 && real == 2.5F);
}

TEST(TextUtils, SplitsListsOfNumbers) {
  std::vector<int32> integers;
  EXPECT_TRUE(SplitStringToIntegers("0:13::-2", ":", true, &integers));
  EXPECT_EQ(integers, (std::vector<int32>{0, 13, -2}));
  EXPECT_FALSE(SplitStringToIntegers("0:13::-2", ":", false, &integers));
  EXPECT_TRUE(integers.empty());
  EXPECT_TRUE(SplitStringToIntegers("", ":", false, &integers));
  std::vector<double> reals;
  EXPECT_TRUE(SplitStringToFloats("0.5, 1e3", ",", false, &reals));
  EXPECT_EQ(reals, (std::vector<double>{0.5, 1000}));
}

}  // namespace
}  // namespace kaldi::test
