#pragma once

#include "kernels/random/philox.h"

namespace kaldi {
namespace internal {

/// Word `index` of the SplitMix64 sequence (Steele, Lea and Flood, 2014) of `seed`.
CUMATRIX_HOST_DEVICE uint64 SplitMix(uint64 seed, uint64 index) {
  uint64 z = seed + (index + 1) * 0x9E3779B97F4A7C15U;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
  z = (z ^ z >> 27) * 0x94D049BB133111EBU;
  return z ^ z >> 31;
}

/// No two streams of a seed share a key.
CUMATRIX_HOST_DEVICE uint64 StreamKey(uint64 seed, uint64 stream) {
  return SplitMix(SplitMix(seed, 0), stream);
}

}  // namespace internal

/// A generator that is cheap enough to construct where it is used. It gives the same sequence on
/// any device, and also works with `<random>` and `std::shuffle`.
class RandStream {
 public:
  /// The type of a word.
  using result_type = uint32;
  using Block = internal::PhiloxBlock<uint32>;

  /// Under one seed, no two pairs of `stream` and `index` share a sequence. Across seeds, the
  /// probability is 2^-64. The same three numbers always give the same sequence, so change `stream`
  /// at each step. Take `index` from the data instead of the thread, and the shape of the grid will
  /// not matter.
  ///
  /// A Philox CuRand also uses the streams of its seed, so give your kernels another seed.
  CUMATRIX_HOST_DEVICE RandStream(uint64 seed, uint64 stream, uint64 index)
      : RandStream(internal::StreamKey(seed, stream), index) {}
  /// The stream whose words are those of cuRAND's Philox after `curand_init(key, index, 0)`.
  CUMATRIX_HOST_DEVICE static RandStream WithKey(uint64 key, uint64 index) { return {key, index}; }

  /// The next 32 bits.
  CUMATRIX_HOST_DEVICE uint32 operator()() {
    if (spare_count_ == 0) {
      spare_ = NextBlock();
      spare_count_ = 4;
    }
    // An index would move the words out of registers.
    const uint32 word = spare_.at[0];
    spare_ = {{spare_.at[1], spare_.at[2], spare_.at[3], 0}};
    --spare_count_;
    return word;
  }

  /// The next four words that have not been begun.
  CUMATRIX_HOST_DEVICE Block NextBlock() { return internal::Philox(key_, index_, blocks_++); }

  /// The range of a word.
  CUMATRIX_HOST_DEVICE static constexpr uint32 min() { return 0; }
  CUMATRIX_HOST_DEVICE static constexpr uint32 max() { return ~uint32{0}; }

 private:
  CUMATRIX_HOST_DEVICE RandStream(uint64 key, uint64 index) : key_(key), index_(index) {}

  uint64 key_, index_, blocks_ = 0;
  Block spare_{};
  int32 spare_count_ = 0;
};

}  // namespace kaldi
