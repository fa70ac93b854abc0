// The hybrid Tausworthe generator of GPU Gems 3, chapter 37: three shift registers and a linear
// congruential generator.
#pragma once

#include "base/host-device.h"
#include "kernels/random/philox.h"

namespace kaldi::internal {

/// Keeps the top kDegree bits of z, and shifts in kShift new ones.
template <int kDegree, int kTap, int kShift>
CUMATRIX_HOST_DEVICE uint32 StepShiftRegister(uint32 z) {
  constexpr int kSpareBits = 32 - kDegree;
  const uint32 feedback = (z << kTap) ^ z;
#ifdef __CUDA_ARCH__
  return __funnelshift_l(feedback, z >> kSpareBits, kSpareBits + kShift);
#else
  return (z >> kSpareBits) << (kSpareBits + kShift) | feedback >> (kDegree - kShift);
#endif
}

struct TauswortheState {
  uint32 z1, z2, z3, z4;

  /// The state of element `index`. No fill reaches the Philox subsequence that it comes from.
  CUMATRIX_HOST_DEVICE static TauswortheState Seeded(uint64 seed, uint64 index) {
    const PhiloxBlock<uint32> words = Philox(seed, ~uint64{0}, index);
    const auto at_least = [](uint32 z, uint32 least) { return z < least ? z + least : z; };
    return {at_least(words.at[0], 2), at_least(words.at[1], 8), at_least(words.at[2], 16),
            words.at[3]};
  }

  /// A smaller word would leave its register at zero for ever.
  CUMATRIX_HOST_DEVICE bool IsValid() const { return z1 >= 2 && z2 >= 8 && z3 >= 16; }

  CUMATRIX_HOST_DEVICE uint32 NextRaw() {
    z1 = StepShiftRegister<31, 13, 12>(z1);
    z2 = StepShiftRegister<29, 2, 4>(z2);
    z3 = StepShiftRegister<28, 3, 17>(z3);
    z4 = 1664525U * z4 + 1013904223U;
    return z1 ^ z2 ^ z3 ^ z4;
  }

  /// The raw sequence fails binary-rank tests. The multiplication repairs its high bits.
  CUMATRIX_HOST_DEVICE uint32 Next() { return NextRaw() * 0x9E3779B1U; }
};

/// States in memory: a 4 x size matrix, one row for each of z1 to z4.
struct TauswortheTable {
  uint32* words = nullptr;
  int64 size = 0;

  CUMATRIX_HOST_DEVICE TauswortheState Load(int64 index) const {
    return {words[index], words[size + index], words[2 * size + index], words[3 * size + index]};
  }
  CUMATRIX_HOST_DEVICE void Store(int64 index, const TauswortheState& state) const {
    words[index] = state.z1;
    words[size + index] = state.z2;
    words[2 * size + index] = state.z3;
    words[3 * size + index] = state.z4;
  }

  /// Moves on to the key of the next fill that gives each element a RandStream.
  CUMATRIX_HOST_DEVICE void StepFirst() const {
    TauswortheState state = Load(0);
    state.NextRaw();
    Store(0, state);
  }
};

}  // namespace kaldi::internal
