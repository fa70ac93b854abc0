#include "cudamatrix/dot/exact-dot.h"

#include <bit>

#include "cudamatrix/comm/stripes.h"
#include "tests/support/exact-dots.h"

namespace kaldi::test {
namespace {

template <class Real>
CuVector<Real> Placed(const std::vector<Real>& values) {
  return CuVector<Real>(SubVector<Real>(values.data(), static_cast<int32>(values.size())));
}

template <class Real>
ExactAccumulator DotOf(const DotCase<Real>& given) {
  return AccumulateDot(Placed(given.a), Placed(given.b));
}

template <class Real>
ExactAccumulator OneByOne(const std::vector<Real>& a, const std::vector<Real>& b) {
  ExactAccumulator sum;
  for (size_t n = 0; n < a.size(); ++n) sum.AddProduct(a[n], b[n]);
  return sum;
}

void ExpectRoundsTo(const ExactAccumulator& sum, RoundedDot expected) {
  EXPECT_EQ(std::bit_cast<uint32>(sum.Round<float>()), std::bit_cast<uint32>(expected.as_float));
  EXPECT_EQ(std::bit_cast<uint64>(sum.Round<double>()), std::bit_cast<uint64>(expected.as_double));
}

CUMATRIX_DEVICE_SUITE(ExactDots);

TEST_P(ExactDots, EqualFractionsInAnyOrder) {
  InBothPrecisions([]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    constexpr int kTop = Limits::max_exponent - 1, kBottom = Limits::min_exponent - Limits::digits;
    std::mt19937_64 random(1);
    // In double, the third has a condition number of 1e300. Products then overflow and underflow.
    const std::pair<int, int> ranges[] = {{-2, 2},
                                          {-30, 5},
                                          {-kTop / 4, kTop / 4},
                                          {kBottom, kTop},
                                          {kTop / 2 - 9, kTop / 2},
                                          {kTop - 1, kTop},
                                          {kBottom / 2 - 9, kBottom / 2 + 2},
                                          {kBottom, kBottom + 30},
                                          {-kTop * 2 / 5 - 9, -kTop * 2 / 5 + 9}};
    std::vector<DotCase<Real>> cases;
    for (const auto& [low, high] : ranges) {
      for (const int length : {1, 7, 4500}) {
        cases.push_back(DrawDotCase<Real>(length, low, high, &random));
        cases.push_back(DrawCancellingCase<Real>(length, low, high, &random));
      }
    }
    for (size_t n = 0, count = cases.size(); n < count; n += 3) {
      cases.push_back({cases[n].a, cases[n].a});
      cases.push_back({cases[n + 1].a, std::vector<Real>(cases[n + 1].a.size(), 1)});
    }
    const std::vector<RoundedDot> expected = ReferenceDots(cases);
    for (size_t n = 0; n < cases.size(); ++n) {
      SCOPED_TRACE(n);
      DotCase<Real>& given = cases[n];
      const ExactAccumulator sum = DotOf(given);
      ExpectRoundsTo(sum, expected.at(n));
      given.Shuffle(&random);
      EXPECT_TRUE(sum == DotOf(given) && sum == OneByOne(given.a, given.b));
      EXPECT_EQ(ExactDot(Placed(given.a), Placed(given.b)), sum.Round<Real>());
      if (given.a == given.b) {
        EXPECT_EQ(ExactSumOfSquares(Placed(given.a)), sum.Round<Real>());
      } else if (given.b == std::vector<Real>(given.a.size(), 1)) {
        EXPECT_TRUE(AccumulateSum(Placed(given.a)) == sum);
      }
    }
  });
}

// Each of these is long enough for the fast way, and then breaks one of its assumptions.
TEST_P(ExactDots, LoseNoBitOfAStrayTerm) {
  InBothPrecisions([]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    std::mt19937_64 random(2);
    for (int power = -70; power <= 70; ++power) {
      DotCase<Real> given = DrawDotCase<Real>(8200, -1, 0, &random);
      given.a[random() % 8200] = DrawBetweenPowers<Real>(power, power, &random);
      ASSERT_TRUE(DotOf(given) == OneByOne(given.a, given.b)) << power;
      ASSERT_TRUE(AccumulateSum(Placed(given.a)) == OneByOne(given.a, std::vector<Real>(8200, 1)))
          << power;
    }
    for (const Real stray : {Limits::denorm_min(), Limits::min(), Limits::max(), Real{-0.0}}) {
      DotCase<Real> given{std::vector<Real>(8200, 1), std::vector<Real>(8200, -1)};
      given.a[77] = given.b[77] = stray;
      EXPECT_TRUE(DotOf(given) == OneByOne(given.a, given.b)) << stray;
    }
    // The scale rises and then falls along the vector.
    DotCase<Real> drifting;
    for (int n = 0; n < 60000; ++n)
      drifting.Add(
          DrawBetweenPowers<Real>(std::abs(n - 30000) / -300, std::abs(n - 30000) / -300, &random),
          3);
    EXPECT_TRUE(DotOf(drifting) == OneByOne(drifting.a, drifting.b));
  });
}

TEST_P(ExactDots, TurnBetweenWideAndNarrowStretches) {
  InBothPrecisions([]<class Real>(Real) {
    std::mt19937_64 random(4);
    DotCase<Real> given;
    for (int n = 0; n < 32768; ++n) {
      const int spread = n / 6000 % 2 == 0 ? 60 : 1;
      const Real x = DrawBetweenPowers<Real>(-spread, spread, &random);
      given.Add(x, DrawBetweenPowers<Real>(-spread, spread, &random));
    }
    EXPECT_TRUE(DotOf(given) == OneByOne(given.a, given.b));
  });
}

TEST_P(ExactDots, CountPastAFloatsDigits) {
  CuVector<float> ones(1 << 25);
  ones.Set(1);
  EXPECT_EQ(ExactDot(ones, ones), 33554432);
  EXPECT_EQ(VecVec(ones, ones), 33554432);
  EXPECT_EQ(ones.Sum(), 33554432);
  EXPECT_EQ(ExactDot(Placed<float>({1e8, 1, -1e8}), ones.Range(0, 3)), 1);
  EXPECT_EQ(VecVec(Placed<float>({1e8, 1, -1e8}), ones.Range(0, 3)), 1);

  // The largest terms that a window takes at its start fill its sums soonest. The view repeats a
  // row.
  const int32 rows = OnGpu() ? 1 << 19 : 16;
  for (const double term : {511.0, -512.0}) {
    CuVector<double> row(4096);
    row.Set(term);
    EXPECT_EQ(ExactSum(CuSubMatrix<double>(row.Data(), rows, 4096, 0)), term * rows * 4096);
  }
}

TEST_P(ExactDots, ReadOnlyTheirViews) {
  InBothPrecisions([]<class Real>(Real) {
    std::mt19937_64 random(3);
    for (const auto& [rows, cols, offset] :
         {std::tuple(1, 11, 0), {1, 70001, 1}, {9000, 1, 2}, {300, 64, 4}, {130, 301, 3}}) {
      const DotCase<Real> given = DrawDotCase<Real>(rows * cols, -9, 9, &random);
      CuMatrix<Real> wide(rows, cols + 8);
      wide.Set(NAN);
      CuSubMatrix<Real> view = wide.ColRange(offset, cols);
      view.CopyFromMat(AsMatrix(given.a, cols));
      const CuMatrix<Real> plain(AsMatrix(given.b, cols));
      const ExactAccumulator expected = OneByOne(given.a, given.b);
      EXPECT_TRUE(AccumulateDot(view, plain) == expected) << cols;
      EXPECT_TRUE(AccumulateDot(AsMatrix(given.b, cols), AsMatrix(given.a, cols)) == expected)
          << cols;
      EXPECT_TRUE(AccumulateSum(view) == AccumulateSum(AsMatrix(given.a, cols))) << cols;
    }
  });
  EXPECT_EQ(ExactDot(CuVector<float>(), CuVector<float>()), 0);
  EXPECT_TRUE(
      FailsWith([] { ExactDot(CuVector<float>(3), CuVector<float>(4)); }, {"ExactDot", "3", "4"}));
}

TEST_P(ExactDots, FollowIeeeForNanAndInfinities) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr Real kInf = INFINITY, kMax = std::numeric_limits<Real>::max();
    for (const size_t length : {2, 9000}) {
      const auto dot = [&](Real a, Real b, Real c, Real d) {
        DotCase<Real> given{{a, c}, {b, d}};
        given.a.resize(length);
        given.b.resize(length);
        return ExactDot(Placed(given.a), Placed(given.b));
      };
      EXPECT_EQ(dot(kInf, -2, kMax, kMax), -kInf);
      EXPECT_EQ(dot(-kInf, -kInf, kInf, std::numeric_limits<Real>::denorm_min()), kInf);
      EXPECT_EQ(dot(kMax, 2, kMax, -1), kMax);
      EXPECT_TRUE(std::isnan(dot(kInf, 0, 1, 1)) && std::isnan(dot(kInf, 1, kInf, -1)));
      EXPECT_TRUE(std::isnan(dot(kInf, 1, 0, -NAN)));
      EXPECT_FALSE(std::signbit(dot(-1, 1, 1, 1)));
    }
    EXPECT_EQ(ExactSum(Placed<Real>({1, -kInf})), -kInf);
  });
}

TEST(ExactAccumulators, RoundTiesToEvenAtEveryScale) {
  std::vector<DotCase<double>> cases;
  for (const int digits : {24, 53}) {
    const int top = digits == 24 ? 127 : 1023, bottom = digits == 24 ? -149 : -1074;
    // The sum is `units` of the last place, plus half of one, plus the least that there can be.
    for (const int place : {bottom, bottom + 1, -31, -30, 0, 17, top - digits + 1}) {
      for (const double units : {0.0, 1.0, std::ldexp(1, digits - 1), std::ldexp(1, digits) - 1}) {
        for (const double sign : {1, -1}) {
          for (const double nudge : {0.0, 0x1p-1074, -0x1p-1074}) {
            const double unit = std::ldexp(sign, place);
            cases.push_back({{units, 0.5, nudge}, {unit, unit, 0x1p-1074}});
          }
        }
      }
    }
  }
  const std::vector<RoundedDot> expected = ReferenceDots(cases);
  for (size_t n = 0; n < cases.size(); ++n) {
    SCOPED_TRACE(n);
    ExpectRoundsTo(OneByOne(cases[n].a, cases[n].b), expected.at(n));
  }
}

TEST(ExactAccumulators, MergeAsValuesOrAsWords) {
  std::mt19937_64 random(4);
  const DotCase<double> given = DrawDotCase<double>(1000, -900, 900, &random);
  const Vector<double> a(AsMatrix(given.a, 1000).Row(0)), b(AsMatrix(given.b, 1000).Row(0));
  for (const int32 ranks : {1, 7, 1003}) {
    ExactAccumulator merged;
    ExactAccumulator::Words words{};
    for (int32 rank = 0; rank < ranks; ++rank) {
      const Stripe stripe = StripeOf(1000, rank, ranks);
      const auto first = static_cast<int32>(stripe.first), count = static_cast<int32>(stripe.count);
      EXPECT_NEAR(count, 1000.0 / ranks, 0.999);
      const ExactAccumulator part = AccumulateDot(a.Range(first, count), b.Range(first, count));
      merged += part;
      for (size_t i = 0; i < words.size(); ++i) words[i] += part.AsWords()[i];
    }
    EXPECT_TRUE(merged == OneByOne(given.a, given.b) && merged == ExactAccumulator(words));
  }
  EXPECT_TRUE(FailsWith([] { StripeOf(5, 3, 3); }, {"rank 3 of 3"}));
  ExactAccumulator growing;
  growing.Add(-1);
  EXPECT_TRUE(FailsWith(
      [&] {
        for (int n = 0; n < 2200; ++n) growing += ExactAccumulator(growing);
      },
      {"2^2139"}));
  EXPECT_EQ(growing.Round<double>(), -INFINITY);
}

TEST(ExactAccumulators, ReadFormatVersion1) {
  ExactAccumulator expected, read;
  expected.AddProduct(-1e200, 1e200);
  expected.Add(0.1);
  const std::string text = ReadFile(FixturePath("dot/accumulator-v1.txt"));
  for (const bool binary : {true, false}) {
    std::stringstream saved;
    expected.Write(saved, binary);
    EXPECT_EQ(saved.str() == text, !binary);
    read.Read(saved, binary);
    EXPECT_TRUE(read == expected);
  }
  const auto refuses = [&](const std::string& from, const std::string& to, const char* part) {
    std::istringstream damaged(std::string(text).replace(text.find(from), from.size(), to));
    return FailsWith([&] { read.Read(damaged, false); }, {part});
  };
  EXPECT_TRUE(refuses("<Version> 1", "<Version> 2", "format version 2"));
  EXPECT_TRUE(refuses("[ 0", "[", "137 words, not 136"));
  EXPECT_TRUE(refuses("[ 0", "[ 4294967296", "damaged"));
  EXPECT_TRUE(refuses("[ 0", "[ 9223372036854775807", "damaged"));
  read.AddProduct(1e200, 1e200);
  EXPECT_EQ(read.Round<double>(), 0.1);
}

}  // namespace
}  // namespace kaldi::test
