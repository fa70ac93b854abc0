#include <random>

#include "kernels/random/variates.h"
#include "matrix/cpu/engines.h"
#include "tests/support/reference-rand.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

Words4 PhiloxWords(uint64 seed, uint64 subsequence, uint64 block) {
  return std::to_array(internal::Philox(seed, subsequence, block).at);
}

TEST(Engines, TauswortheKnownAnswers) {
  internal::TauswortheState state{12345, 67890, 13579, 24680};
  for (const uint32 word : {0xa4165b54U, 0xe19753b9U, 0x3b047fe3U, 0x86464693U}) {
    EXPECT_EQ(state.NextRaw(), word);
  }
  for (int step = 5; step < 10000; ++step) state.NextRaw();
  EXPECT_EQ(state.Next(), 0xa2c2dcceU * 0x9E3779B1U);
}

TEST(Engines, PhiloxKnownAnswers) {
  EXPECT_EQ(PhiloxWords(0, 0, 0), (Words4{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(PhiloxWords(~0ULL, ~0ULL, ~0ULL),
            (Words4{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(PhiloxWords(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88),
            (Words4{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Engines, PhiloxBatchesCarryIntoTheCountersHighWord) {
  constexpr uint64 kFirst = (uint64{3} << 32) - 75, kSeed = 0x1234567890abcdef, kCall = 5ULL << 40;
  std::vector<Words4> blocks(200);
  internal::cpu::DrawPhiloxWords(kSeed, kCall, kFirst, 200, blocks[0].data());
  for (size_t i = 0; i < blocks.size(); ++i) {
    ASSERT_EQ(blocks[i], ReferencePhilox(kSeed, kCall, kFirst + i)) << i;
  }
}

Words4 Column(const internal::cpu::WordRow* rows, int64 i) {
  return {rows[0][i], rows[1][i], rows[2][i], rows[3][i]};
}

TEST(Engines, PhiloxRowsHoldABlockInEachColumn) {
  constexpr uint64 kSeed = 0x1234567890abcdef, kCall = 5ULL << 40;
  internal::cpu::WordRow rows[4];
  for (const uint64 first : {uint64{7}, (uint64{3} << 32) - 41, (uint64{3} << 32) - 20}) {
    for (const int64 count : {1, 8, 41, 256}) {
      internal::cpu::DrawPhiloxRows(kSeed, kCall, first, count, rows);
      for (int64 i = 0; i < count; ++i)
        ASSERT_EQ(Column(rows, i), ReferencePhilox(kSeed, kCall, first + i)) << first << " " << i;
    }
  }
}

TEST(Engines, StreamWordsFollowTheirOffsets) {
  constexpr uint64 kKey = 0x1234567890abcdef, kFirst = (uint64{3} << 32) + 5;
  std::array<uint16, 48> offsets;
  for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<uint16>(i * i * 29);
  internal::cpu::WordRow rows[4];
  internal::cpu::DrawStreamWords(kKey, 9, kFirst, offsets.data(), 43, rows);
  for (int64 i = 0; i < 43; ++i)
    ASSERT_EQ(Column(rows, i), ReferencePhilox(kKey, kFirst + offsets[i], 9)) << i;
}

TEST(Variates, ExtremeWordsStayInside) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr int kWords = sizeof(Real) / 4;
    double longest = 0;
    for (int pattern = 0; pattern < 1 << 2 * kWords; ++pattern) {
      Words4 words{};
      for (int i = 0; i < 2 * kWords; ++i) words[i] = (pattern >> i & 1) != 0 ? ~0U : 0U;
      std::array<Real, 2> uniform{}, normal{};
      internal::UniformVariate<Real>::ConvertPair(words.data(), uniform.data());
      internal::NormalVariate<Real>::ConvertPair(words.data(), normal.data());
      for (const Real u : uniform) EXPECT_TRUE(u > 0 && u < 1) << u;
      const double radius = std::hypot(normal[0], normal[1]);
      EXPECT_TRUE(radius > 0 && radius < 9) << radius;
      longest = std::max<double>({longest, std::abs(normal[0]), std::abs(normal[1])});
    }
    EXPECT_GT(longest, kWords == 1 ? 6.75 : 8.55);
  });
}

TEST(Variates, BernoulliEndsAreCertain) {
  InBothPrecisions([]<class Real>(Real) {
    for (const uint32 word : {0U, 1U, 0x80000000U, ~0U}) {
      for (const double never : {0.0, -0.0, -1.0, -HUGE_VAL, std::nan(""), 1e-10}) {
        EXPECT_FALSE(internal::IsBernoulliHit(word, static_cast<Real>(never))) << never;
      }
      for (const double always : {1.0, 1.5, 3e38, HUGE_VAL}) {
        EXPECT_TRUE(internal::IsBernoulliHit(word, static_cast<Real>(always))) << always;
      }
    }
  });
}

TEST(Variates, BernoulliSwitchesAtTheNearestWord) {
  InBothPrecisions([]<class Real>(Real) {
    std::mt19937 twister(1);
    std::uniform_real_distribution<double> exponent(-31, -1e-6);
    for (int i = 0; i < 100000; ++i) {
      const auto p = static_cast<Real>(std::exp2(exponent(twister)));
      const auto hits = static_cast<uint32>(std::ceil(p * 0x1p32 - 0.5));
      ASSERT_TRUE(internal::IsBernoulliHit(hits - 1, p)) << p;
      ASSERT_FALSE(internal::IsBernoulliHit(hits, p)) << p;
    }
  });
}

}  // namespace
}  // namespace kaldi::test
