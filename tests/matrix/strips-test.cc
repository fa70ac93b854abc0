// The parts of the CPU's Sample that no sampler needs to be compiled for.
#include <numeric>

#include "matrix/cpu/sample.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

namespace cpu = internal::cpu;

TEST(Strips, UnflaggedOffsetsAreKeptInPlace) {
  for (uint32 pattern = 0; pattern < 1 << 10; ++pattern) {
    for (const int64 count : {0, 1, 8, 15, 16, 27}) {
      std::array<cpu::Flag, 32> flags;
      std::vector<uint16> offsets(flags.size()), expected;
      std::iota(offsets.begin(), offsets.end(), 250);
      for (int64 i = 0; i < std::ssize(flags); ++i) {
        flags[i] = pattern >> i % 10 & 1;
        if (i < count && flags[i] == 0) expected.push_back(offsets[i]);
      }
      offsets.resize(cpu::KeepUnflagged(flags.data(), offsets.data(), count, offsets.data()));
      ASSERT_EQ(offsets, expected) << pattern << " " << count;
    }
  }
}

TEST(Strips, CountsStopAtTheEndOfAnInt64) {
  constexpr int64 kEdge = int64{1} << 52;
  for (const auto& [count, expected] : {std::pair{0.0, int64{0}},
                                        {-0.0, 0},
                                        {0x1p52 - 1, kEdge - 1},
                                        {0x1p52, kEdge},
                                        {0x1p52 + 1, kEdge + 1},
                                        {0x1p62, kEdge << 10},
                                        {0x1p63, INT64_MAX},
                                        {HUGE_VAL, INT64_MAX}}) {
    const std::array<double, 5> counts = {3, 0, count, 7, 1};
    std::array<int64, 5> stored{};
    cpu::StoreResults(counts.data(), std::ssize(counts), stored.data());
    EXPECT_EQ(stored, (std::array<int64, 5>{3, 0, expected, 7, 1})) << count;
  }
}

}  // namespace
}  // namespace kaldi::test
