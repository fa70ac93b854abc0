// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), laid out as in cuRAND: block b of
// subsequence s holds words 4b to 4b + 3 of curand_init(seed, s, 0).
#pragma once

#include "base/host-device.h"
#include "base/integer-math.h"

namespace kaldi::internal {

/// Word is uint32, or a SIMD vector of them.
template <class Word>
struct PhiloxBlock {
  Word at[4];
};

template <class Word>
struct WideProduct {
  Word low, high;
};

CUMATRIX_HOST_DEVICE WideProduct<uint32> MultiplyWide(uint32 x, uint32 factor) {
#ifdef __CUDA_ARCH__
  return {x * factor, __umulhi(x, factor)};  // A 64-bit product can gain an idle addition.
#else
  const uint64 product = uint64{x} * factor;
  return {LowWord(product), HighWord(product)};
#endif
}

constexpr uint32 kPhiloxRounds = 10;

/// The key of each round. A kernel that gets them as a parameter saves a fifth of its instructions.
struct PhiloxKeys {
  uint32 low[kPhiloxRounds], high[kPhiloxRounds];

  CUMATRIX_HOST_DEVICE explicit PhiloxKeys(uint64 seed) : low{}, high{} {
    CUMATRIX_UNROLL
    for (uint32 round = 0; round < kPhiloxRounds; ++round) {
      low[round] = LowWord(seed) + round * 0x9E3779B9U;
      high[round] = HighWord(seed) + round * 0xBB67AE85U;
    }
  }
};

// Always inlined, since only its AVX2 caller can pass SIMD words to their operators.
template <class Word>
CUMATRIX_ALWAYS_INLINED void PhiloxRound(PhiloxBlock<Word>& x, const PhiloxKeys& keys,
                                         uint32 round) {
  const WideProduct<Word> first = MultiplyWide(x.at[0], 0xD2511F53U);
  const WideProduct<Word> second = MultiplyWide(x.at[2], 0xCD9E8D57U);
  x = {{second.high ^ (x.at[1] ^ keys.low[round]), second.low,
        first.high ^ (x.at[3] ^ keys.high[round]), first.low}};
}

CUMATRIX_HOST_DEVICE PhiloxBlock<uint32> Philox(const PhiloxKeys& keys, uint64 subsequence,
                                                uint64 block) {
  PhiloxBlock<uint32> x{
      {LowWord(block), HighWord(block), LowWord(subsequence), HighWord(subsequence)}};
  CUMATRIX_UNROLL
  for (uint32 round = 0; round < kPhiloxRounds; ++round) PhiloxRound(x, keys, round);
  return x;
}

CUMATRIX_HOST_DEVICE PhiloxBlock<uint32> Philox(uint64 seed, uint64 subsequence, uint64 block) {
  return Philox(PhiloxKeys(seed), subsequence, block);
}

}  // namespace kaldi::internal
