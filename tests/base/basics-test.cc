#include <atomic>
#include <sstream>
#include <thread>

#include "base/number-text.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

using namespace std::string_literals;

class Logging : public testing::Test {
 protected:
  void SetUp() override {
    lines.clear();
    SetLogHandler([](const LogMessageEnvelope& envelope, const char* message) {
      lines.push_back(std::to_string(envelope.severity) + ":" + message);
    });
  }
  void TearDown() override {
    SetLogHandler(nullptr);
    SetVerboseLevel(0);
  }
  static inline std::vector<std::string> lines;
};

TEST_F(Logging, EachMacroHasItsSeverity) {
  KALDI_LOG << "a" << 1;
  KALDI_WARN << "b";
  KALDI_VLOG(2) << "hidden";
  SetVerboseLevel(2);
  KALDI_VLOG(2) << "c";
  EXPECT_TRUE(FailsWith([] { KALDI_ERR << "d" << 2.5; }, {"d2.5"}));
  EXPECT_EQ(lines, (std::vector<std::string>{"0:a1", "-1:b", "2:c", "-2:d2.5"}));
}

TEST_F(Logging, AssertThrowsWithItsCondition) {
  KALDI_ASSERT(lines.empty());
  EXPECT_TRUE(FailsWith([] { KALDI_ASSERT(lines.size() == 7); }, {"lines.size() == 7"}));
}

TEST_F(Logging, DefaultLineHasKaldisShape) {
  SetLogHandler(nullptr);
  SetProgramName("prog");
  testing::internal::CaptureStderr();
  KALDI_WARN << "text";
  EXPECT_TRUE(Mentions(testing::internal::GetCapturedStderr(),
                       {"WARNING (prog[", "]:TestBody():base/basics-test.cc:", ") text\n"}));
}

TEST(Timer, CountsASleep) {
  const Timer timer;
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  EXPECT_GE(timer.Elapsed(), 0.002);
}

TEST(ScalarMath, LogAddAndApproxEqual) {
  EXPECT_DOUBLE_EQ(LogAdd(std::log(2.0), std::log(3.0)), std::log(5.0));
  EXPECT_FLOAT_EQ(LogAdd(1000.0F, 1000.0F), 1000.6931F);
  EXPECT_EQ(LogAdd(kLogZeroDouble, kLogZeroDouble), kLogZeroDouble);
  EXPECT_EQ(LogAdd(kLogZeroDouble, 3.0), 3.0);
  EXPECT_TRUE(ApproxEqual(1000, 1001));
  EXPECT_FALSE(ApproxEqual(1000, 1003));
  EXPECT_FALSE(ApproxEqual(INFINITY, 1));
  EXPECT_TRUE(FailsWith([] { AssertEqual(1, 2); }, {"1 and 2"}));
}

TEST(NumberText, TakesOnlyWholeNumbersInRange) {
  using internal::ParseNumber;
  EXPECT_EQ(ParseNumber<float>("+.5"), 0.5F);
  EXPECT_EQ(ParseNumber<float>("1e-60"), 0.0F);
  EXPECT_EQ(ParseNumber<float>("1e-45"), std::numeric_limits<float>::denorm_min());
  EXPECT_EQ(ParseNumber<uint64>("18446744073709551615"), ~uint64{0});
  for (const char* bad : {"", "+", "+-1", "1e39", "1-2", "0x10", "1 "}) {
    EXPECT_EQ(ParseNumber<float>(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(ParseNumber<int32>("2147483648"), std::nullopt);
  EXPECT_EQ(ParseNumber<uint64>("-1"), std::nullopt);
}

TEST(BasicTypes, HaveKaldisBytes) {
  std::stringstream stream;
  WriteToken(stream, true, "<A>");
  WriteBasicType(stream, true, int32{-2});
  WriteBasicType(stream, true, uint32{1});
  WriteBasicType(stream, true, 1.0F);
  EXPECT_EQ(stream.str(), "<A> \x04\xfe\xff\xff\xff\xfc\x01\0\0\0\x04\0\0\x80\x3f"s);

  int32 integer = 0;
  uint32 natural = 0;
  double real = 0;
  ExpectToken(stream, true, "<A>");
  ReadBasicType(stream, true, &integer);
  ReadBasicType(stream, true, &natural);
  ReadBasicType(stream, true, &real);
  EXPECT_EQ(std::tuple(integer, natural, real), std::tuple(-2, 1U, 1.0));
  EXPECT_TRUE(FailsWith([&] { ReadBasicType(stream, true, &integer); }, {"cut off"}));
}

TEST(ThreadPool, RunsEachTaskOnceForConcurrentCallers) {
  const int32 before = GetNumCpuThreads();
  SetNumCpuThreads(4);
  std::vector<std::atomic<int>> runs(100);
  const auto call = [&] {
    for (int i = 0; i < 200; ++i) internal::ParallelFor(100, [&](int64 task) { ++runs[task]; });
  };
  std::thread other(call);
  call();
  other.join();
  SetNumCpuThreads(before);
  for (const auto& count : runs) EXPECT_EQ(count, 400);
  EXPECT_TRUE(FailsWith([] { SetNumCpuThreads(0); }, {"1 to 1024"}));
}

}  // namespace
}  // namespace kaldi::test
