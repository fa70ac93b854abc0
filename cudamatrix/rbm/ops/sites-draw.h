// A draw of categorical sites from binary states, which gives the same bits on each device.
//
// The sites are arranged in blocks of 16. Each group of 16 units is one state of a block's sites,
// and a block's groups follow each other. So a lane of a warp gets all the states of its own sites.
#pragma once

#include "cudamatrix/rbm/ops/layer-draw.h"
#include "kernels/random/variates.h"

namespace kaldi::internal::rbm {

/// So that a choice is a byte.
constexpr int32 kMostPackedStates = 256;
/// The bias of a state that does not exist.
constexpr float kBarred = -1e30F;
/// A site's states are offered this many at a time.
constexpr int32 kTurnStates = 4;

/// Which of a block's sites is at this place. A GPU's warp takes the first eight, or the others.
constexpr int32 SiteAtPlace(int32 place) { return place / 4 * 2 + place % 2 + place % 4 / 2 * 8; }

struct SitesDraw {
  CutLayer layer;
  int32 rows;
  StateBits given;
  const int32* first_groups;  ///< Of each block, and then the number of groups.
  int32 blocks, sites;
  uint8* choices;         ///< A row for each chain, in whole bands, with the state of each site.
  uint32 first_band = 0;  ///< Among those of all ranks, for the random words.

  CUMATRIX_HOST_DEVICE uint8* ChoicesOf(uint64 row, uint32 block) const {
    return choices + (row * blocks + block) * kGroupUnits;
  }
  /// The first of eight Philox blocks for the turn that starts at a group. Each has the words of
  /// two sites, for a lane's first chain and then for its second.
  CUMATRIX_HOST_DEVICE uint64 BlockOfWords(uint32 row, uint32 group) const {
    return (uint64{(first_band + row / kBandRows) * 8 + row % 8} * layer.Words() *
                (kWordUnits / kGroupUnits) +
            group) *
           8;
  }
};

/// A draw from the states that have been offered so far, so none of them needs to be kept.
struct Choice {
  float largest = kBarred, total = 0;
  int32 state = 0;

  CUMATRIX_HOST_DEVICE void Offer(int32 first_state, const Four& activations, uint32 word) {
    const float earlier = largest;
    CUMATRIX_UNROLL
    for (const float activation : activations.at) largest = Larger(activation, largest);
    total *= Categorical::Weight(earlier, largest);
    float starts[kTurnStates];
    CUMATRIX_UNROLL
    for (int i = 0; i < kTurnStates; ++i) {
      starts[i] = total;
      total += Categorical::Weight(activations.at[i], largest);
    }
    const float place = total * UniformVariate<float>::Convert(&word);
    CUMATRIX_UNROLL
    for (int i = 0; i < kTurnStates; ++i) state = starts[i] <= place ? first_state + i : state;
  }
};

}  // namespace kaldi::internal::rbm

namespace kaldi::internal::op {

/// The position is a word, and a lane of one of its bands. The units of `mask` keep their states.
struct PackChoices {
  const uint8* choices;
  uint32 stride;
  const int32 *first_groups, *block_of_group;  ///< The groups past the last have the first block.
  rbm::StateBits bits, mask;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const uint32 lane = LowWord(p.col) % rbm::kBandLanes;
    const uint64 row = LowWord(p.col) / rbm::kBandLanes * rbm::kBandRows + lane / 4;
    uint32 packed = 0;
    CUMATRIX_UNROLL
    for (uint32 n = 0; n < 8; ++n) {
      const uint32 group = LowWord(p.row) * 4 + n / 2, block = block_of_group[group];
      const uint32 state = (group - first_groups[block]) % rbm::kMostPackedStates;
      const uint32 gaps =
          state * 0x01010101U ^
          portable::BitCast<uint32>(LoadPack<4>(choices + (row + n % 2 * 8) * stride +
                                                block * rbm::kGroupUnits + lane % 4 * 4));
      // The top bit of each byte that is 0, and then those four side by side.
      const uint32 matches = ~(((gaps & 0x7f7f7f7fU) + 0x7f7f7f7fU) | gaps) & 0x80808080U;
      packed |= matches * 0x00204081U >> 28 << 4 * n;
    }
    uint32& own = bits.Lanes(0, p.row)[p.col];
    const uint32 held = mask.data != nullptr ? mask.Lanes(0, p.row)[p.col] : 0;
    own = held == 0 ? packed : (packed & ~held) | (own & held);
  }
};

struct UnpackArranged {
  rbm::StateBits bits;
  const int32* places;
  CUMATRIX_HOST_DEVICE void operator()(float& state, Position p) const {
    state = bits.IsOn(LowWord(p.row), places[p.col]) ? 1 : 0;
  }
};

}  // namespace kaldi::internal::op
