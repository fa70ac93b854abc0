// Draws a layer of many binary chains. A block keeps the weights of a slice of the units, and teams
// of four warps pass tiles of chains through it, so one team's draws overlap another's product.
#include "cudamatrix/rbm/gpu/fused.h"
#include "cudamatrix/rbm/gpu/packed-product.cuh"
#include "kernels/ops/draws.h"

namespace kaldi::internal::gpu {
namespace {

constexpr int kTeams = 4, kTeamSize = 4 * kWarpSize, kThreads = kTeams * kTeamSize;
constexpr int kWideGroups = 4, kNarrowGroups = kGainUnits / kGroupUnits;
static_assert(kPackedTile == kWordUnits && kPackedTile == kTeamSize / kWarpSize * kWarpRows);

__global__ void PackKernel(Span<float> states, uint32* bits, int32* is_grey) {
  AwaitEarlierWork();
  const int32 words = WordsOfUnits(states.cols), lane = threadIdx.x % kWarpSize;
  const int64 top = int64{blockIdx.x / words} * kPackedTile + threadIdx.x / kWarpSize * kWarpRows;
  const int32 word = blockIdx.x % words;
  uint32 packed = 0;
  for (int group = 0; group < kWordUnits / kGroupUnits; ++group) {
    for (int lower = 0; lower < 2; ++lower) {
      const int64 row = top + 8 * lower + lane / 4;
      const int32 col = word * kWordUnits + group * kGroupUnits + lane % 4 * 4;
      if (row >= states.rows) continue;
      const Four four = LoadUpTo(states.cols - col, states.data + row * states.stride + col);
      for (int i = 0; i < 4; ++i) {
        packed |= uint32{four.at[i] == 1} << (8 * group + BitOfState(lower, i));
        if (four.at[i] != 0 && four.at[i] != 1) *is_grey = 1;
      }
    }
  }
  bits[(top / kWarpRows * words + word) * kWarpSize + lane] = packed;
}

enum class Role { kPlain, kAnnealedHidden, kAnnealedVisible };

/// The states that SigmoidBinarize gives. A rough exponential settles all but the near ties.
__device__ __forceinline__ Four DrawFour(const PhiloxBlock<uint32>& words,
                                         const Four& activations) {
  constexpr float kNearTie = 0x1p-15F;  // Eight times the error of a margin.
  Four states;
  float nearest = 1;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float uniform = portable::Fma(static_cast<float>(words.at[i]), 0x1p-32F, 0x1p-33F);
    const float margin = portable::Fma(uniform, __expf(-activations.at[i]), uniform - 1);
    states.at[i] = margin < 0 ? 1 : 0;
    nearest = fminf(nearest, fabsf(margin));
  }
  if (__builtin_expect(nearest > kNearTie, true)) return states;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    float chance;
    op::SigmoidBinarize<float>{}(words.at[i], states.at[i], chance, activations.at[i], 0);
  }
  return states;
}

/// Turns the inputs into activations, and draws the states.
template <Role kRole>
__device__ __forceinline__ Four DrawUnits(const Annealing& annealing,
                                          const PhiloxBlock<uint32>& words, const Four& bias,
                                          const Four& base, Four& inputs, float& gain) {
  const float beta = annealing.beta, other_beta = annealing.other_beta;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (kRole == Role::kAnnealedHidden)
      gain += op::HiddenGain{false}(inputs.at[i], bias.at[i], other_beta, beta);
    if (kRole != Role::kPlain) op::Temper{}(inputs.at[i], bias.at[i], base.at[i], beta);
    inputs.at[i] += (kRole == Role::kPlain ? bias : base).at[i];
  }
  const Four states = DrawFour(words, inputs);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (kRole == Role::kAnnealedVisible)
      gain += op::VisibleGain{}(states.at[i], bias.at[i], base.at[i], beta, other_beta);
  }
  return states;
}

/// Adds up the four lanes that share a pair of rows.
__device__ __forceinline__ void AddGains(const float (&gains)[2], int32 upper_row, int32 rows,
                                         double* totals) {
#pragma unroll
  for (int lower = 0; lower < 2; ++lower) {
    const int32 row = upper_row + 8 * lower;
    float gain = gains[lower];
    gain += __shfl_xor_sync(~0U, gain, 1);
    gain += __shfl_xor_sync(~0U, gain, 2);
    if (row < rows && threadIdx.x % 4 == 0) totals[row] += gain;
  }
}

template <int kGroups, Role kRole>
__global__ void __launch_bounds__(kThreads, 1)
    DrawKernel(PackedDraw draw, Factor weights, int32 slices, FourWords words,
               Annealing annealing) {
  AwaitEarlierWork();
  using Slice = WeightSlice<kGroups>;
  extern __shared__ char shared[];
  __shared__ Four biases[Slice::kUnits / 4], bases[Slice::kUnits / 4];
  const int32 slice = blockIdx.x % slices, first_unit = slice * Slice::kUnits;
  if (threadIdx.x < Slice::kUnits / 4) {
    const int32 unit = first_unit + 4 * threadIdx.x;
    biases[threadIdx.x] = LoadUpTo(weights.size - unit, draw.layer.bias + unit);
    if (kRole != Role::kPlain)
      bases[threadIdx.x] = LoadUpTo(weights.size - unit, annealing.base + unit);
  }
  const Slice held(shared, weights.depth);
  weights.HasPacks() ? held.template Fill<kThreads>(FactorOfPacks{weights}, first_unit)
                     : held.template Fill<kThreads>(weights, first_unit);
  PublishPanels();

  // Through a shuffle the compiler knows that a warp agrees on its tiles.
  const int warp = __shfl_sync(~0U, threadIdx.x / kWarpSize, 0);
  const int lane = threadIdx.x % kWarpSize, t = lane % 4;
  const int32 blocks = gridDim.x / slices;
  const auto tiles = static_cast<int32>(DivideRoundingUp(draw.rows, kPackedTile));
  for (int32 tile = blockIdx.x / slices + warp / 4 * blocks; tile < tiles;
       tile += kTeams * blocks) {
    const int32 band = 4 * tile + warp % 4;
    const typename Slice::Sums sums =
        held.Multiply(draw.given + int64{band} * WordsOfUnits(weights.depth) * kWarpSize + lane);
    uint32 drawn = 0;
    float gains[2] = {};
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      if (first_unit + group * kGroupUnits >= weights.size) break;
      const int32 unit = first_unit + group * kGroupUnits + 4 * t;
      const Four bias = biases[4 * group + t];
      const Four base = kRole == Role::kPlain ? Four{} : bases[4 * group + t];
#pragma unroll
      for (int lower = 0; lower < 2; ++lower) {
        const int32 row = band * kWarpRows + 8 * lower + lane / 4;
        Four activations;
#pragma unroll
        for (int i = 0; i < 4; ++i) activations.at[i] = sums.Input(group, lower, i);
        const Four states =
            DrawUnits<kRole>(annealing, words.At(row, unit), bias, base, activations, gains[lower]);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          if (states.at[i] != 0) drawn |= 1U << (8 * group + BitOfState(lower, i));
        }
        StoreInside(draw.states, row, unit, states);
        if (kRole == Role::kPlain) StoreInside(draw.activations, row, unit, activations);
      }
    }

    using Part = std::conditional_t<kGroups == kWideGroups, uint32, uint16>;
    constexpr int kParts = sizeof(uint32) / sizeof(Part);
    const int64 word = int64{band} * WordsOfUnits(weights.size) + slice / kParts;
    reinterpret_cast<Part*>(draw.drawn + word * kWarpSize + lane)[slice % kParts] = drawn;
    if constexpr (kRole != Role::kPlain)
      AddGains(gains, band * kWarpRows + lane / 4, draw.rows,
               annealing.gains + int64{slice} * draw.rows);
  }
}

/// What a block can have for its weights.
int BytesForWeights() {
  constexpr int kForBiases = 1024;
  return Card::Current().MostSharedBytes() - kForBiases;
}

template <int kGroups>
bool FitsSlice(int32 depth) {
  return WeightSlice<kGroups>::SharedBytes(depth) <= static_cast<size_t>(BytesForWeights());
}

template <int kGroups, Role kRole>
void LaunchSlices(const PackedDraw& draw, const RandomSource& source, const Annealing& annealing) {
  using Slice = WeightSlice<kGroups>;
  const auto kernel = DrawKernel<kGroups, kRole>;
  Card::Current().AllowSharedBytes(AddressOf(kernel), BytesForWeights());
  const Factor weights =
      (draw.layer.is_hidden ? Factor::RowsOf : Factor::ColumnsOf)(draw.layer.weights);
  const auto slices = static_cast<int32>(DivideRoundingUp(weights.size, Slice::kUnits));
  const int64 blocks_per_slice = std::clamp<int64>(Card::Current().Multiprocessors() / slices, 1,
                                                   DivideRoundingUp(draw.rows, kPackedTile));
  Launch(kernel, slices * blocks_per_slice, {kThreads, Slice::SharedBytes(weights.depth)}, draw,
         weights, slices, FourWords(source, weights.size), annealing);
}

template <Role kRole>
void LaunchRole(const PackedDraw& draw, const RandomSource& source, const Annealing& annealing) {
  FitsSlice<kWideGroups>(draw.layer.GivenUnits())
      ? LaunchSlices<kWideGroups, kRole>(draw, source, annealing)
      : LaunchSlices<kNarrowGroups, kRole>(draw, source, annealing);
}

}  // namespace

bool FitsPackedChains(const Span<float>& weights) {
  const bool has_tensor_cores = ArchitectureOf(DrawKernel<kWideGroups, Role::kPlain>) >= 80;
  return has_tensor_cores && FitsSlice<kNarrowGroups>(std::max(weights.rows, weights.cols));
}

void PackStates(const Span<float>& states, uint32* bits, int32* is_grey) {
  Launch(PackKernel, DivideRoundingUp(states.rows, kPackedTile) * WordsOfUnits(states.cols),
         kTeamSize, states, bits, is_grey);
}

void DrawPacked(const PackedDraw& draw, const RandomSource& source, const Annealing* annealing) {
  if (annealing == nullptr) return LaunchRole<Role::kPlain>(draw, source, {});
  draw.layer.is_hidden ? LaunchRole<Role::kAnnealedHidden>(draw, source, *annealing)
                       : LaunchRole<Role::kAnnealedVisible>(draw, source, *annealing);
}

}  // namespace kaldi::internal::gpu
