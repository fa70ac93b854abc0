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

TEST(TextUtils, OnlyConvertStringToRealTakesWindowsSpellings) {
  double real = 0;
  EXPECT_TRUE(ConvertStringToReal(" -1.#Inf", &real) && real == -INFINITY);
  EXPECT_TRUE(ConvertStringToReal("1.#QNAN", &real) && std::isnan(real));
  EXPECT_FALSE(ConvertStringToReal("2.#INF", &real) || ConvertStringToReal("1.#INFINITY", &real));
  EXPECT_FALSE(internal::ParseNumber<double>("1.#INF"));
}

TEST(TextUtils, SplitsALineIntoItself) {
  std::string line = " key\t a file ", key;
  SplitStringOnFirstSpace(line, &key, &line);
  EXPECT_EQ((Parts{key, line}), (Parts{"key", "a file"}));
}

TEST(TextUtils, ComparesFractionsToSomePlaces) {
  EXPECT_TRUE(StringsApproxEqual("x 0.239 y 1.5", "x 0.23 y 1.50001"));
  EXPECT_FALSE(StringsApproxEqual("0.239", "0.23", 3));
  EXPECT_FALSE(StringsApproxEqual("100", "101", 0));
  EXPECT_FALSE(StringsApproxEqual("0.2 a", "0.2 b"));
  EXPECT_TRUE(FailsWith([] { StringsApproxEqual("", "", -1); }, {"0 or more"}));
}

TEST(TextUtils, NamesBothTokensThatItExpected) {
  std::istringstream file("<B> <C> ");
  ExpectOneOrTwoTokens(file, true, "<A>", "<B>");
  EXPECT_TRUE(FailsWith([&] { ExpectOneOrTwoTokens(file, true, "<A>", "<B>"); },
                        {"'<A>' or '<B>', found '<C>'"}));
}

}  // namespace
}  // namespace kaldi::test
