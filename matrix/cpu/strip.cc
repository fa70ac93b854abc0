#include "matrix/cpu/strip.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <bit>

namespace kaldi::internal::cpu {
namespace {

#ifdef __x86_64__

// For each set of eight lanes, the shuffle of bytes that moves their offsets to the front.
alignas(16) constexpr auto kGatherings = [] {
  std::array<std::array<uint8, 16>, 256> shuffles{};
  for (int set = 0; set < 256; ++set) {
    for (int byte = 0, next = 0; byte < 16; ++byte) {
      if ((set >> byte / 2 & 1) != 0) shuffles[set][next++] = static_cast<uint8>(byte);
    }
  }
  return shuffles;
}();

[[CUMATRIX_TARGET_AVX2]] int64 KeepInEights(const Flag* flags, const uint16* offsets, int64 count,
                                            uint16* kept) {
  int64 found = 0;
  for (int64 i = 0; i < count; i += kStripLanes) {
    const __m256i is_zero = _mm256_cmpeq_epi16(
        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(flags + i)), _mm256_setzero_si256());
    auto sets = static_cast<uint32>(_mm_movemask_epi8(
        _mm_packs_epi16(_mm256_castsi256_si128(is_zero), _mm256_extracti128_si256(is_zero, 1))));
    if (count - i < kStripLanes) sets &= (1U << (count - i)) - 1;
    for (const int half : {0, 8}) {
      const uint32 set = sets >> half & 0xffU;
      const __m128i eight = _mm_loadu_si128(reinterpret_cast<const __m128i*>(offsets + i + half));
      const __m128i gathering = _mm_load_si128(reinterpret_cast<const __m128i*>(&kGatherings[set]));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(kept + found),
                       _mm_shuffle_epi8(eight, gathering));
      found += std::popcount(set);
    }
  }
  return found;
}

#endif

}  // namespace

int64 KeepUnflagged(const Flag* flags, const uint16* offsets, int64 count, uint16* kept) {
#ifdef __x86_64__
  if (UseAvx2()) return KeepInEights(flags, offsets, count, kept);
#endif
  int64 found = 0;
  for (int64 i = 0; i < count; ++i) {
    kept[found] = offsets[i];  // Either way, so that there is no branch to mispredict.
    found += flags[i] == 0 ? 1 : 0;
  }
  return found;
}

}  // namespace kaldi::internal::cpu
