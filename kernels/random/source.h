#pragma once

#include "base/integer-math.h"
#include "kernels/random/rand-options.h"
#include "kernels/random/stream.h"
#include "kernels/random/tausworthe.h"

namespace kaldi::internal {

/// What one Draw needs of a generator.
struct RandomSource {
  RandEngine engine;
  TauswortheTable table;  ///< Tausworthe: element e uses state e mod table.size.
  uint64 seed;            ///< Philox: the key,
  uint64 call;            ///< the subsequence,
  int64 first_element;    ///< and where in the whole fill this part starts.
  /// Once a CUDA graph has a Philox fill, the fills are counted on its device, and `call` adds to
  /// that count.
  const uint64* counted = nullptr;
  /// If it is set, the blocks of a GPU's Sample count there that they have read the key, and the
  /// last steps Tausworthe's first state. That saves a launch.
  uint32* readers = nullptr;

  CUMATRIX_HOST_DEVICE uint64 Subsequence() const {
    return counted == nullptr ? call : call + *counted;
  }

  /// The key of the fill's RandStreams. Tausworthe's first state gives the seed and the stream, and
  /// is read on the device, so that each replay of a CUDA graph has a new key.
  CUMATRIX_HOST_DEVICE uint64 KeyOfStreams() const {
    if (engine == RandEngine::kPhilox) return StreamKey(seed, Subsequence());
    const TauswortheState state = table.Load(0);
    return StreamKey(JoinWords(state.z1, state.z2), JoinWords(state.z3, state.z4));
  }
  CUMATRIX_HOST_DEVICE RandStream StreamOf(int64 element) const {
    return RandStream::WithKey(KeyOfStreams(), first_element + element);
  }
};

/// A Tausworthe fill advances states in fours, so that SIMD lanes and pairs of normals are whole.
constexpr int64 kElementsPerGroup = 4;

/// The limit on a shard's first element and on the number of states.
constexpr int64 kMaxElementIndex = int64{1} << 60;

inline int64 DrawnCount(int64 elements) { return RoundUp(elements, kElementsPerGroup); }

}  // namespace kaldi::internal
