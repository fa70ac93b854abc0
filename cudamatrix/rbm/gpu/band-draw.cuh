// Turns a warp's sums for 16 chains into their states. Few warps run at once, so the usual way has
// no branches, and all that is rare is mended afterwards.
#pragma once

#include "cudamatrix/rbm/gpu/slices.cuh"
#include "cudamatrix/rbm/ops/layer-draw.h"
#include "kernels/cuda/block.cuh"
#include "kernels/random/source.h"

namespace kaldi::internal::rbm {

struct PhiloxFill {
  PhiloxKeys keys;
  uint64 call;
};

/// Whether a draw has `own_bases`, or `moved`.
enum class Role { kPlain, kAnnealing, kSwaps };

/// A lane's part of kGroups groups of units, which is one byte of StateBits or all four. Its values
/// are in the order of their bits.
template <int kGroups, Role kRole>
class BandDraw {
 public:
  __device__ __forceinline__ BandDraw(const LayerDraw& draw, const PhiloxFill& fill, uint32 band,
                                      uint32 first_group)
      : draw_(draw), fill_(fill) {
    const uint32 lane = gpu::ThreadIndexAnew() % gpu::kWarpSize;
    first_row_ = band * kBandRows + lane / 4;
    first_four_ = first_group * 4 + lane % 4;
    place_ = ((uint64{first_group / kWordGroups} * draw.drawn.bands + band) * kBandLanes + lane) *
                 (kWordGroups / kGroups) +
             first_group % kWordGroups / kGroups;
    units_ = draw.layer.fours + first_four_;
    if constexpr (kRole == Role::kAnnealing) {
#pragma unroll
      for (int half = 0; half < 2; ++half)
        own_bases_[half] = draw.own_bases.Of(min(RowOf(half), draw.rows - 1)) + 4 * first_four_;
    }
  }

  __device__ __forceinline__ void From(const GroupSums (&sums)[kGroups]) {
    uint32 mask = 0, held = 0;
    if (kRole == Role::kPlain && draw_.mask.data != nullptr) {
      mask = PartOf(draw_.mask);
      held = PartOf(draw_.drawn);
    }
    FindInputs(sums);
    Drawing own{{Beta(draw_.betas, 0), Beta(draw_.betas, 1)},
                {draw_.places.Of(RowOf(0)), draw_.places.Of(RowOf(1))}},
        moved{};
    if constexpr (kRole == Role::kSwaps) {
      moved = {{Beta(draw_.to, 0), Beta(draw_.to, 1)},
               {draw_.places.Of(draw_.ladder.PartnerOf(RowOf(0))),
                draw_.places.Of(draw_.ladder.PartnerOf(RowOf(1)))}};
    }
    const float from[2] = {Beta(draw_.from, 0), Beta(draw_.from, 1)};
    const auto draw_roughly = [&](bool straddles) {
#pragma unroll
      for (int four = kFours - 1; four >= 0; --four) {
        const Four tilted = Tilted(four, inputs_[four]), bases = BasesOf(four);
        own.Prepend(WordsOf(own, four, straddles), tilted, four, bases);
        if constexpr (kRole == Role::kSwaps) {
          moved.Prepend(WordsOf(moved, four, straddles), tilted, four, bases);
          StoreSwapGain(four, tilted, from[four % 2], moved.betas[four % 2]);
        }
      }
    };
    draw_.layer.units % 4 == 0 ? draw_roughly(false) : draw_roughly(true);

    const uint32 states = (Settled(own) & ~mask) | (held & mask);
    PartOf(draw_.drawn) = states;
    if (kRole == Role::kSwaps) PartOf(draw_.moved) = Settled(moved);
    if (kRole == Role::kAnnealing) StoreAnnealingGains(states);
    if (kRole == Role::kPlain && draw_.states.rows > 0) StoreFloats(states);
  }

 private:
  static constexpr int kFours = 2 * kGroups;
  using Part = std::conditional_t<kGroups == 1, uint8, uint32>;

  /// A rough exponential gives the states of SigmoidBinarize, except at near ties.
  struct Drawing {
    float betas[2];
    uint32 rows_of_words[2];
    uint32 states = 0, tied_fours = 0;

    __device__ __forceinline__ void Prepend(const PhiloxBlock<uint32>& words, const Four& tilted,
                                            int four, const Four& bases) {
      constexpr float kNearTie = 0x1p-15F;  // Eight times the error of a margin.
      const auto push_sign = [](uint32& bits, float x) {
        bits = __funnelshift_l(__float_as_uint(x), bits, 1);
      };
      float nearest = portable::kNan<float>;
#pragma unroll
      for (int i = 3; i >= 0; --i) {
        const float uniform = portable::Fma(static_cast<float>(words.at[i]), 0x1p-32F, 0x1p-33F);
        const float activation = portable::Fma(betas[four % 2], tilted.at[i], bases.at[i]);
        float odds;
        asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(odds) : "f"(activation * -1.442695F));
        const float margin = portable::Fma(uniform, odds, uniform - 1);
        push_sign(states, margin);
        nearest = fminf(nearest, fabsf(margin));
      }
      push_sign(tied_fours, nearest - kNearTie);
    }
  };

  __device__ uint32 RowOf(uint32 four) const { return first_row_ + four % 2 * 8; }
  /// Its place among the fours of its row.
  __device__ uint32 IndexOf(uint32 four) const { return first_four_ + four / 2 * 4; }
  __device__ const FourUnits& UnitsOf(uint32 four) const { return units_[four / 2 * 4]; }
  __device__ Part& PartOf(const StateBits& bits) const {
    return reinterpret_cast<Part*>(bits.data)[place_];
  }
  __device__ float Beta(const Betas& betas, uint32 four) const {
    return BetaOf(betas, min(RowOf(four), draw_.rows - 1));
  }
  /// If the rows are not whole fours, a four straddles two blocks.
  __device__ __forceinline__ PhiloxBlock<uint32> WordsOf(const Drawing& drawing, uint32 four,
                                                         bool straddles) const {
    const uint64 row = four % 2 == 0 ? drawing.rows_of_words[0] : drawing.rows_of_words[1];
    const uint64 start = row * LowWord(draw_.layer.units), block = start / 4 + IndexOf(four);
    const PhiloxBlock<uint32> first = Philox(fill_.keys, fill_.call, block);
    if (!straddles) return first;
    const PhiloxBlock<uint32> next = Philox(fill_.keys, fill_.call, block + 1);
    uint32 all[7] = {first.at[0], first.at[1], first.at[2], first.at[3],
                     next.at[0],  next.at[1],  next.at[2]};
#pragma unroll
    for (int step = 2; step > 0; --step) {
#pragma unroll
      for (int i = 0; i + step < 7; ++i) all[i] = (start & step) != 0 ? all[i + step] : all[i];
    }
    return {{all[0], all[1], all[2], all[3]}};
  }
  __device__ __forceinline__ Four BasesOf(uint32 four) const {
    if (kRole != Role::kAnnealing) return UnitsOf(four).bases;
    return LoadPack<4>((four % 2 == 0 ? own_bases_[0] : own_bases_[1]) + four / 2 * kGroupUnits);
  }
  __device__ __forceinline__ Four TiltsOf(uint32 four) const {
    Four tilts = UnitsOf(four).tilts;
    if constexpr (kRole == Role::kAnnealing) {
      const Four bases = BasesOf(four);
#pragma unroll
      for (int i = 0; i < 4; ++i) tilts.at[i] -= bases.at[i];
    }
    return tilts;
  }
  __device__ __forceinline__ Four Tilted(uint32 four, Four inputs) const {
    const Four tilts = TiltsOf(four);
#pragma unroll
    for (int i = 0; i < 4; ++i) inputs.at[i] += tilts.at[i];
    return inputs;
  }

  // An index that is not a constant would move the inputs out of the registers.
  __device__ __forceinline__ Four InputsAt(uint32 four) const {
    Four inputs = inputs_[0];
#pragma unroll
    for (int n = 4; n < 4 * kFours; ++n)
      inputs.at[n % 4] = n / 4 == four ? inputs_[n / 4].at[n % 4] : inputs.at[n % 4];
    return inputs;
  }
  __device__ __forceinline__ void SetInputs(uint32 four, const Four& inputs) {
#pragma unroll
    for (int n = 0; n < 4 * kFours; ++n)
      inputs_[n / 4].at[n % 4] = n / 4 == four ? inputs.at[n % 4] : inputs_[n / 4].at[n % 4];
  }

  __device__ __forceinline__ void FindInputs(const GroupSums (&sums)[kGroups]) {
    uint32 fours_with_outliers = 0;
#pragma unroll
    for (int four = 0; four < kFours; ++four) {
      const Four scales = UnitsOf(four).scales;
      int32 signs = 0;
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        inputs_[four].at[i] = InputOf(sums[four / 2].StepsOf(four % 2, i), scales.at[i]);
        signs |= __float_as_int(scales.at[i]);
      }
      if (four % 2 == 0) fours_with_outliers |= signs < 0 ? 3U << four : 0;
    }
#pragma unroll 1
    for (uint32 left = fours_with_outliers; left != 0; left &= left - 1) {
      const uint32 four = __ffs(left) - 1;
      Four inputs = InputsAt(four);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (!(UnitsOf(four).scales.at[i] < 0)) continue;
        inputs.at[i] =
            draw_.layer.WithOutliers(inputs.at[i], draw_.given, RowOf(four), 4 * IndexOf(four) + i);
      }
      SetInputs(four, inputs);
    }
  }

  __device__ __forceinline__ uint32 Settled(Drawing rough) const {
#pragma unroll 1
    for (uint32 left = rough.tied_fours; left != 0; left &= left - 1) {
      const uint32 four = __ffs(left) - 1;
      const PhiloxBlock<uint32> words = WordsOf(rough, four, true);
      const float beta = four % 2 == 0 ? rough.betas[0] : rough.betas[1];
      const Four tilted = Tilted(four, InputsAt(four));
      rough.states &= ~(15U << 4 * four);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (IsDrawnOn(words.at[i], tilted.at[i], beta, BasesOf(four).at[i]))
          rough.states |= 1U << (4 * four + i);
      }
    }
    return rough.states;
  }

  __device__ __forceinline__ float& GainOf(int four) const {
    return draw_.gains[uint64{RowOf(four)} * draw_.gains_stride + IndexOf(four)];
  }

  __device__ __forceinline__ void StoreAnnealingGains(uint32 states) const {
#pragma unroll
    for (int four = 0; four < kFours; ++four) {
      GainOf(four) =
          SumOfChosen(draw_.gains_with_inputs ? Tilted(four, inputs_[four]) : TiltsOf(four),
                      states >> 4 * four);
    }
  }

  __device__ __forceinline__ void StoreSwapGain(int four, const Four& tilted, float from,
                                                float to) const {
    FourGain gain;
#pragma unroll
    for (int i = 0; i < 4; ++i) gain.Add(tilted.at[i], from, to);
    GainOf(four) = gain.Total(from, to);
  }

  __device__ __forceinline__ void StoreFloats(uint32 states) const {
    const Span<float>& matrix = draw_.states;
    const auto state = [&](uint32 bit) { return (states >> bit & 1) != 0 ? 1.0F : 0.0F; };
#pragma unroll
    for (int four = 0; four < kFours; ++four) {
      if (RowOf(four) >= matrix.rows || 4 * IndexOf(four) >= matrix.cols) continue;
      StorePack(
          matrix.data + int64{RowOf(four)} * matrix.stride + 4 * IndexOf(four),
          Four{{state(4 * four), state(4 * four + 1), state(4 * four + 2), state(4 * four + 3)}});
    }
  }

  const LayerDraw& draw_;
  const PhiloxFill& fill_;
  uint32 first_row_, first_four_;
  uint64 place_;
  const FourUnits* units_;
  const float* own_bases_[2];
  Four inputs_[kFours];
};

}  // namespace kaldi::internal::rbm
