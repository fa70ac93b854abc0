#include "util/simple-io-funcs.h"

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

TEST(SimpleLists, ArePlainText) {
  const TempFolder folder;
  const std::vector<std::vector<int32>> lists{{1, INT32_MIN}, {}, {3}};
  ASSERT_TRUE(WriteIntegerVectorVectorSimple(folder / "lists", lists));
  EXPECT_EQ(ReadFile(folder / "lists"), "1 -2147483648\n\n3\n");
  std::vector<std::vector<int32>> read{{9}};
  EXPECT_TRUE(ReadIntegerVectorVectorSimple(folder / "lists", &read));
  EXPECT_EQ(read, lists);
  std::vector<int32> values{9};
  EXPECT_TRUE(ReadIntegerVectorSimple(folder / "lists", &values));
  ASSERT_TRUE(WriteIntegerVectorSimple(folder / "values", values));
  EXPECT_EQ(ReadFile(folder / "values"), "1\n-2147483648\n3\n");
}

TEST(SimpleLists, TakeAnyLineEnds) {
  const TempFolder folder;
  WriteFile(folder / "lists", "1 2\r\n3\r4\n");
  std::vector<std::vector<int32>> read;
  EXPECT_TRUE(ReadIntegerVectorVectorSimple(folder / "lists", &read));
  EXPECT_EQ(read, (std::vector<std::vector<int32>>{{1, 2}, {3}, {4}}));
}

TEST(SimpleLists, WarnOfTheCauseAndGiveNoValues) {
  std::vector<int32> values;
  testing::internal::CaptureStderr();
  EXPECT_FALSE(ReadIntegerVectorSimple("echo 1; echo 2 x |", &values));
  EXPECT_TRUE(values.empty());
  EXPECT_FALSE(ReadIntegerVectorSimple("echo 1; exit 3 |", &values));
  EXPECT_TRUE(values.empty());
  EXPECT_FALSE(WriteIntegerVectorSimple("/dev/full", {1}));
  EXPECT_TRUE(Mentions(testing::internal::GetCapturedStderr(),
                       {"line 2: 'x' is not a number", "status 3", "No space left"}));
}

}  // namespace
}  // namespace kaldi::test
