// Which Philox words a swarm uses. They depend on the seed, the iteration and the element alone, so
// every device and path draws the same ones, and a saved swarm needs no generator.
#pragma once

#include "kernels/random/philox.h"
#include "kernels/random/variates.h"

namespace kaldi::internal::swarm {

/// Coordinates and terms are worked on in fours.
constexpr int kQuad = 4;

enum class Purpose { kMove, kScatter, kInformants };

CUMATRIX_HOST_DEVICE uint64 SubsequenceOf(Purpose purpose, int64 iteration) {
  return 4 * static_cast<uint64>(iteration) + static_cast<uint64>(purpose);
}

/// The two uniforms of one coordinate.
template <class Real>
struct DrawPair {
  static constexpr int kWords = 2 * UniformVariate<Real>::kWords;

  Real first, second;

  CUMATRIX_HOST_DEVICE static DrawPair From(const uint32* words) {
    return {UniformVariate<Real>::Convert(words),
            UniformVariate<Real>::Convert(words + kWords / 2)};
  }
  /// The block at which a quad's words start. Quads count along the rows, and each row starts one.
  CUMATRIX_HOST_DEVICE static uint64 FirstBlock(int64 quad) { return quad * kWords; }
};

template <class Real>
CUMATRIX_HOST_DEVICE void DrawQuad(const PhiloxKeys& keys, uint64 subsequence, int64 quad,
                                   DrawPair<Real> (&pairs)[kQuad]) {
  constexpr int kWords = DrawPair<Real>::kWords;
  uint32 words[kQuad * kWords];
  CUMATRIX_UNROLL
  for (int b = 0; b < kWords; ++b) {
    const PhiloxBlock<uint32> block =
        Philox(keys, subsequence, DrawPair<Real>::FirstBlock(quad) | b);
    CUMATRIX_UNROLL
    for (int w = 0; w < 4; ++w) words[4 * b + w] = block.at[w];
  }
  CUMATRIX_UNROLL
  for (int i = 0; i < kQuad; ++i) pairs[i] = DrawPair<Real>::From(words + i * kWords);
}

}  // namespace kaldi::internal::swarm
