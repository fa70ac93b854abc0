// A draw of one layer of binary chains from the other, which gives the same bits on each device.
#pragma once

#include "cudamatrix/rbm/ops/annealing.h"
#include "cudamatrix/rbm/ops/cut-weights.h"
#include "cudamatrix/rbm/ops/functors.h"
#include "kernels/ops/draws.h"

namespace kaldi::internal::rbm {

/// Where a rank's chains are among all, which gives their random words. With tempering, each level
/// has `own` of its chains, and `others` of other ranks'.
struct RowPlaces {
  uint32 first = 0, own = 0, others = 0;

  CUMATRIX_HOST_DEVICE uint32 Of(uint32 row) const {
    return first + row + (others == 0 ? 0 : row / own * others);
  }
};

/// The random words are those of a Philox fill. The units of `mask` are not drawn, and keep their
/// states.
struct LayerDraw {
  CutLayer layer;
  int32 rows;
  StateBits given, drawn, mask;
  RowPlaces places{};
  Betas betas{nullptr, 0};  ///< With no data they are 1.
  Span<float> states{};     ///< If it has rows, a copy as floats. On a GPU it needs whole packs.

  /// For each four units of a chain, what its log weight gains. There is room for whole bands and
  /// whole words.
  float* gains = nullptr;
  uint32 gains_stride = 0;

  // For annealing. The gains are the terms of op::GainOverOwnBase.
  OwnBases own_bases{};  ///< They are padded to whole words, and the layer has no base.
  bool gains_with_inputs = false;

  // For the swaps of a hidden layer. The gains are from one beta to the other, summed over states.
  Betas from{nullptr, 0}, to{nullptr, 0};
  /// If it has data, it gets what each chain would draw in its partner's place: at `to`, and from
  /// the partner's random words.
  StateBits moved{};
  op::Ladder ladder{};
};

CUMATRIX_HOST_DEVICE float BetaOf(const Betas& betas, int64 row) {
  return betas.data == nullptr ? 1 : betas.data[row * betas.step];
}

CUMATRIX_HOST_DEVICE bool IsDrawnOn(uint32 word, float tilted, float beta, float base) {
  return IsBernoulliHit(word, portable::Sigmoid(portable::Fma(beta, tilted, base)));
}

/// The sum of the terms whose bits are set.
CUMATRIX_HOST_DEVICE float SumOfChosen(Four terms, uint32 bits) {
  CUMATRIX_UNROLL
  for (int i = 0; i < 4; ++i) terms.at[i] = (bits >> i & 1) != 0 ? terms.at[i] : 0;
  return (terms.at[0] + terms.at[1]) + (terms.at[2] + terms.at[3]);
}

/// The sum of softplus(to * x) - softplus(from * x) over four units takes only one logarithm.
struct FourGain {
  float positive = 0, new_rest = 1, old_rest = 1;

  CUMATRIX_HOST_DEVICE void Add(float x, float from, float to) {
    positive += x < 0 ? 0 : x;
    new_rest = portable::Fma(new_rest, portable::Decay(to * x), new_rest);
    old_rest = portable::Fma(old_rest, portable::Decay(from * x), old_rest);
  }
  CUMATRIX_HOST_DEVICE float Total(float from, float to) const {
    const float ratio = new_rest * portable::ReciprocalOfModest(old_rest);
    return portable::Fma(to - from, positive, portable::LogOfPositive(ratio));
  }
};

}  // namespace kaldi::internal::rbm

namespace kaldi::internal::op {

/// A term for each lane of a chain's visible states, and then for each group of its hidden units.
struct GainOfSixteen {
  rbm::StateBits visible;
  const rbm::FourUnits* visible_units;
  uint32 visible_terms;
  In<float> hidden_gains;
  Betas from, to;

  CUMATRIX_HOST_DEVICE float operator()(Position p) const {
    const uint32 row = LowWord(p.row), term = LowWord(p.col);
    rbm::Four sums{};
    float factor = 1;
    if (term >= visible_terms) {
      sums = hidden_gains.Load<4>({p.row, 4 * (p.col - visible_terms)});
    } else {
      const uint32 states = visible.Lane(row, term / 4, term % 4) >> rbm::StateBits::ShiftOf(row);
      factor = rbm::BetaOf(to, row) - rbm::BetaOf(from, row);
      CUMATRIX_UNROLL
      for (uint32 group = 0; group < 4; ++group) {
        const rbm::Four tilts = visible_units[term / 4 * 16 + 4 * group + term % 4].tilts;
        CUMATRIX_UNROLL
        for (uint32 i = 0; i < 4; ++i) {
          const uint32 mask = -(states >> (8 * group + i) & 1);  // A branch would be mispredicted.
          sums.at[i] += portable::BitCast<float>(portable::BitCast<uint32>(tilts.at[i]) & mask);
        }
      }
    }
    return factor * ((sums.at[0] + sums.at[2]) + (sums.at[1] + sums.at[3]));
  }
};

}  // namespace kaldi::internal::op
