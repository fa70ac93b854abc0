// Kaldi's scalar, byte and stream helpers.
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

using namespace std::string_literals;

TEST(ScalarRand, GivesKaldisValuesForASeed) {
  std::srand(1);
  EXPECT_EQ(Rand(), 1804289383);
  EXPECT_EQ(RandomState().seed, 846930886U + 27437);
  EXPECT_EQ(RandInt(-3, 6), 4);
  EXPECT_FLOAT_EQ(RandUniform(), 0.79844004F);
  const double radius = std::sqrt(-2 * std::log(0.91164736));
  EXPECT_NEAR(RandGauss(), radius * std::cos(M_2PI * 0.19755137), 1e-6);
}

TEST(ScalarRand, AStateLeavesTheSharedStreamAlone) {
  RandomState state;
  std::srand(1);
  for (int i = 0; i < 2000; ++i) WithProb(1e-9F, &state);
  EXPECT_EQ(Rand(), 1804289383);
}

TEST(ScalarRand, ThreadsShareOneStream) {
  const auto total = [](int count) {
    int64 sum = 0;
    for (int i = 0; i < count; ++i) sum += Rand();
    return sum;
  };
  std::srand(2);
  const int64 alone = total(20000);
  std::srand(2);
  int64 theirs = 0;
  std::thread other([&] { theirs = total(10000); });
  const int64 mine = total(10000);
  other.join();
  EXPECT_EQ(mine + theirs, alone);
}

TEST(ScalarRand, HasTheRightMeans) {
  std::srand(3);
  const auto expect_mean = [](double mean, double deviation, const std::function<double()>& draw) {
    double sum = 0;
    for (int i = 0; i < 2500; ++i) sum += draw();
    EXPECT_NEAR(sum / 2500, mean, 4 * deviation / 50);
  };
  expect_mean(0.3, 0.46, [] { return WithProb(0.3F); });
  expect_mean(4, 2, [] { return RandPoisson(4); });
  expect_mean(400, 20, [] { return RandPoisson(400); });
  expect_mean(-0.2, 0.4, [] { return RandPrune(-0.2, 1); });
  expect_mean(0, 1.3e9, [] { return RandInt(INT32_MIN, INT32_MAX); });
  expect_mean(2, 2.9, [] {
    double a = 0, b = 0;
    RandGauss2(&a, &b);
    return KALDI_SQR(a + b);
  });
  EXPECT_EQ(RandPrune(1.5F, 1), 1.5F);
  EXPECT_TRUE(FailsWith([] { RandInt(2, 1); }, {"from 2 to 1"}));
  EXPECT_TRUE(FailsWith([] { WithProb(NAN); }, {"WithProb"}));
  EXPECT_TRUE(FailsWith([] { RandPoisson(-1); }, {"-1"}));
}

TEST(ScalarRand, UniformStaysBelowOne) {
  RandomState state;
  state.seed = 57966750;
  RandomState copy = state;
  ASSERT_GT(Rand(&copy), RAND_MAX - 32);
  EXPECT_LT(RandUniform(&state), 1);
}

TEST(ScalarMath, LogSubAndConstants) {
  EXPECT_DOUBLE_EQ(LogSub(std::log(5.0), std::log(2.0)), std::log(3.0));
  EXPECT_FLOAT_EQ(LogSub(1e-20F, 0.0F), std::log(1e-20F));
  EXPECT_EQ(LogSub(2.0, 2.0), kLogZeroDouble);
  EXPECT_TRUE(FailsWith([] { LogSub(1.0, 2.0); }, {"1 is less than 2"}));
  EXPECT_EQ(kMinLogDiffFloat, std::log(FLT_EPSILON));
  EXPECT_EQ(kMinLogDiffDouble, std::log(DBL_EPSILON));
  EXPECT_FLOAT_EQ(Hypot(3e30F, 4e30F), 5e30F);
}

TEST(ScalarMath, Integers) {
  for (const int32 a : {-2000000001, -7, -6, 0, 6, 7, 2000000001}) {
    for (const int32 b : {-70000, -2, -1, 3, 70000}) {
      EXPECT_EQ(DivideRoundingDown(a, b), std::floor(1.0 * a / b)) << a << " / " << b;
    }
  }
  EXPECT_EQ(RoundUpToNearestPowerOfTwo(64), 64);
  EXPECT_EQ(RoundUpToNearestPowerOfTwo(65), 128);
  EXPECT_EQ(Gcd(-12, 18), 6);
  EXPECT_EQ(Lcm(12, 18), 36);
  std::vector<int32> factors{1};
  Factorize(2 * 2 * 37 * 37, &factors);
  EXPECT_EQ(factors, (std::vector{2, 2, 37, 37}));
  Factorize(INT32_MAX, &factors);
  EXPECT_EQ(factors, std::vector{INT32_MAX});
  EXPECT_TRUE(FailsWith([] { DivideRoundingDown(1, 0); }, {"by 0"}));
  EXPECT_TRUE(FailsWith([] { RoundUpToNearestPowerOfTwo(INT32_MAX); }, {"2^30"}));
  EXPECT_TRUE(FailsWith([] { Gcd(0, 0); }, {"Gcd"}));
  EXPECT_TRUE(FailsWith([] { Lcm(65537, 65539); }, {"in range"}));
}

TEST(Utilities, CharactersBytesAndSleep) {
  EXPECT_EQ(CharToString('a') + CharToString('\n'), "'a'[character 10]");
  uint64 bytes = 0x0102030405060708;
  EXPECT_EQ(MachineIsLittleEndian(), *reinterpret_cast<uint8*>(&bytes) == 8);
  KALDI_SWAP8(bytes);
  EXPECT_EQ(bytes, 0x0807060504030201U);
  const Timer timer(true);
  Sleep(0.002);
  EXPECT_GE(timer.Elapsed(), 0.002);
}

TEST(UtilitiesDeathTest, ProfileIsLoggedAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto step = [] { KALDI_PROFILE; };
  EXPECT_EXIT((step(), std::exit(0)), testing::ExitedWithCode(0), "Time taken in operator");
}

TEST(BasicTypes, SmallIntegersAndBools) {
  for (const bool binary : {false, true}) {
    std::stringstream stream;
    WriteBasicType(stream, binary, int8{-3});
    WriteBasicType(stream, binary, uint16{258});
    WriteBasicType(stream, binary, true);
    EXPECT_EQ(stream.str(), binary ? "\x01\xfd\xfe\x02\x01T" : "-3 258 T ");
    int8 small = 0;
    uint16 total = 2;
    bool flag = false;
    ReadBasicType(stream, binary, &small);
    ReadBasicType(stream, binary, &total, true);
    ReadBasicType(stream, binary, &flag);
    EXPECT_EQ(std::tuple(small, total, flag), std::tuple(-3, 260, true));
  }
  std::istringstream stream("128 yes");
  int8 small = 0;
  bool flag = false;
  EXPECT_TRUE(FailsWith([&] { ReadBasicType(stream, false, &small); }, {"'128'"}));
  EXPECT_TRUE(FailsWith([&] { ReadBasicType(stream, false, &flag); }, {"T or F", "'y'"}));
}

TEST(IntegerVectors, HaveKaldisBytesAndSurviveCuts) {
  const std::vector<int16> values{1, -2};
  const std::vector<std::pair<uint8, uint8>> pairs{{3, 200}};
  for (const bool binary : {false, true}) {
    std::ostringstream out;
    WriteIntegerVector(out, binary, values);
    WriteIntegerPairVector(out, binary, pairs);
    const std::string bytes = out.str();
    EXPECT_EQ(bytes, binary ? "\2\2\0\0\0\1\0\xfe\xff\1\1\0\0\0\3\xc8"s : "[ 1 -2 ]\n[ 3,200 ]\n"s);
    std::vector<int16> read_values;
    std::vector<std::pair<uint8, uint8>> read_pairs;
    const auto read = [&](size_t length) {
      std::istringstream in(bytes.substr(0, length));
      ReadIntegerVector(in, binary, &read_values);
      ReadIntegerPairVector(in, binary, &read_pairs);
    };
    for (size_t length = 0; length + 1 < bytes.size(); ++length) {
      EXPECT_THROW(read(length), KaldiFatalError) << length;
    }
    EXPECT_TRUE(read_pairs.empty());
    read(bytes.size());
    EXPECT_EQ(read_values, values);
    EXPECT_EQ(read_pairs, pairs);
  }
  std::istringstream false_count("\x08\xff\xff\xff\x7f");
  std::vector<int64> wide;
  EXPECT_TRUE(FailsWith([&] { ReadIntegerVector(false_count, true, &wide); }, {"cut off"}));
}

/// Holds one character at a time, so it can never take one back after a peek.
class Trickle : public std::streambuf {
 public:
  explicit Trickle(std::string text) : text_(std::move(text)) {}

 private:
  int underflow() override {
    if (next_ == text_.size()) return EOF;
    char* at = &text_[next_++];
    setg(at, at, at + 1);
    return *at;
  }
  std::string text_;
  size_t next_ = 0;
};

TEST(Tokens, PeekingLosesNothing) {
  std::stringbuf whole(" <Rbm> x ");
  Trickle trickle(whole.str());
  for (std::streambuf* buffer : std::initializer_list<std::streambuf*>{&whole, &trickle}) {
    std::istream stream(buffer);
    EXPECT_EQ(Peek(stream, true), ' ');
    EXPECT_EQ(PeekToken(stream, false), 'R');
    EXPECT_EQ(PeekToken(stream, false), 'R');
    EXPECT_EQ(Peek(stream, false), '<');
    ExpectToken(stream, false, "<Rbm>");
    EXPECT_EQ(PeekToken(stream, false), 'x');
    ExpectToken(stream, false, "x");
    EXPECT_EQ(PeekToken(stream, false), -1);
  }
}

TEST(Streams, PrettyTextMayHaveAnyWhiteSpace) {
  std::istringstream stream("  a\n\tword 7 other");
  ExpectPretty(stream, true, "not in binary");
  ExpectPretty(stream, false, "a word ");
  int32 number = 0;
  ReadBasicType(stream, false, &number);
  EXPECT_EQ(number, 7);
  EXPECT_TRUE(FailsWith([&] { ExpectPretty(stream, false, "word"); }, {"word", "other"}));
}

}  // namespace
}  // namespace kaldi::test
