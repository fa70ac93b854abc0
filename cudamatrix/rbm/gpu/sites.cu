// Draws categorical sites from binary states, with the product and the choice in one launch.
#include <array>

#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/rbm/gpu/packed.h"
#include "cudamatrix/rbm/gpu/tensor-cores.cuh"
#include "kernels/cuda/async-copies.cuh"

namespace kaldi::internal::rbm {
namespace {

using gpu::kWarpSize;
using Piece = Pack<uint32, 4>;

/// A stage has the weights of a pair of states, from up to this many words.
constexpr int kPair = 2, kStageWords = 4, kStages = 3;
constexpr int kWarps = kStageWords, kBands = 2;
static_assert(int64{kMostSteps} * kStageWords * kWordUnits <= INT32_MAX);

struct Stage {
  Piece pieces[kStageWords][kPair][kSlices][kWarpSize];
  FourUnits units[kPair][4];
};

/// A block's warps have the same eight sites, and each has kBands bands of its own. A lane has two
/// of those sites in two chains of each band. With a kDepth of 0 the layer may have any depth, and
/// with any other its sums fit 32 bits and its states stay in registers.
template <int kDepth>
class SitesOfLane {
 public:
  __device__ __forceinline__ SitesOfLane(const SitesDraw& draw, uint32 first_band, uint32 block,
                                         uint32 half, Stage* stages)
      : draw_(draw),
        lane_(threadIdx.x % kWarpSize),
        block_(block),
        half_(half),
        first_group_(draw.first_groups[block]),
        states_(draw.first_groups[block + 1] - first_group_),
        stages_(stages) {
    for (int n = 1; n < kStages; ++n) Fetch();
#pragma unroll
    for (int b = 0; b < kBands; ++b) {
      bands_[b] = min(first_band + b, draw.given.bands - 1);
#pragma unroll
      for (int word = 0; word < kDepth; ++word) bits_[b][word] = BitsOf(b, word);
    }
  }

  __device__ __forceinline__ void Draw(const PhiloxKeys& keys, uint64 call) {
    Choice choices[kBands][4];
#pragma unroll 1
    for (int32 first = 0; first < states_; first += kTurnStates) {
      Four activations[kBands][4];
#pragma unroll
      for (int place = 0; place < kTurnStates; place += kPair)
        FindActivations(first, place, activations);
#pragma unroll
      for (int b = 0; b < kBands; ++b) {
        const PhiloxBlock<uint32> words = Philox(
            keys, call, draw_.BlockOfWords(RowOf(b, 0), first_group_ + first) + FirstSite() / 2);
#pragma unroll
        for (int i = 0; i < 4; ++i) choices[b][i].Offer(first, activations[b][i], words.at[i]);
      }
    }
#pragma unroll
    for (int n = 0; n < 2 * kBands; ++n) {
      const Choice* const two = &choices[n / 2][n % 2 * 2];
      *reinterpret_cast<uint16*>(draw_.ChoicesOf(RowOf(n / 2, n % 2), block_) + FirstSite()) =
          two[0].state | two[1].state << 8;
    }
  }

 private:
  using Total = std::conditional_t<kDepth == 0, int64, int32>;
  using Sums = int32[kPair][kBands][kSlices][4];

  __device__ int32 Depth() const { return kDepth == 0 ? draw_.layer.DepthWords() : kDepth; }
  __device__ uint32 RowOf(int b, int chain) const {
    return bands_[b] * kBandRows + lane_ / 4 + 8 * chain;
  }
  __device__ uint32 FirstSite() const { return lane_ % 4 * 4 + 2 * half_; }
  __device__ uint32 GroupOf(int32 state) const { return first_group_ + min(state, states_ - 1); }
  __device__ uint32 BitsOf(int b, int32 word) const {
    return draw_.given.Lanes(bands_[b], word)[lane_];
  }

  /// Starts the copy of the next stage. Each warp brings one word.
  __device__ __forceinline__ void Fetch() {
    Stage& stage = stages_[fetched_place_];
    fetched_place_ = fetched_place_ + 1 == kStages ? 0 : fetched_place_ + 1;
    const int32 word = threadIdx.x / kWarpSize;
    if (fetched_state_ < states_ && fetched_word_ + word < Depth()) {
#pragma unroll
      for (int k = 0; k < kPair; ++k) {
        const uint32 group = GroupOf(fetched_state_ + k);
        Panel& panel = PanelsOf(draw_.layer, group / kWordGroups)[fetched_word_ + word];
#pragma unroll
        for (int slice = 0; slice < kSlices; ++slice) {
          gpu::StartCopy(&stage.pieces[word][k][slice][lane_],
                         reinterpret_cast<const Piece*>(panel.Piece(
                             group % kWordGroups, 2 * slice + half_, lane_ / 4, lane_ % 4)));
        }
        if (word == 0 && lane_ < sizeof stage.units[k] / sizeof(Four)) {
          gpu::StartCopy(&stage.units[k][0].scales + lane_,
                         &draw_.layer.fours[4 * group].scales + lane_);
        }
      }
    }
    gpu::EndGroupOfCopies();
    if ((fetched_word_ += kStageWords) < Depth()) return;
    fetched_word_ = 0;
    fetched_state_ += kPair;
  }

  __device__ __forceinline__ const Stage& NextStage() {
    gpu::AwaitCopies<kStages - 2>();
    __syncthreads();
    Fetch();
    return stages_[fetched_place_];
  }

  /// For the pair of states from first + place on.
  __device__ __forceinline__ void FindActivations(int32 first, int place,
                                                  Four (&activations)[kBands][4]) {
#pragma unroll
    for (int n = 0; n < 4 * kBands * kPair; ++n)
      activations[n / 4 % kBands][n % 4].at[place + n / (4 * kBands)] = kBarred;
    if (place > 0 && first + place >= states_) return;
    Sums sums = {};
    int32 word = 0;
    do {
      Multiply(NextStage(), word, sums);
    } while ((word += kStageWords) < Depth());
#pragma unroll
    for (int k = 0; k < kPair; ++k) {
      const int32 state = first + place + k;
      if (k > 0 && state >= states_) break;
      const FourUnits& units = stages_[fetched_place_].units[k][lane_ % 4];
      const Pack<float, 2> scales = LoadPack<2>(units.scales.at + 2 * half_),
                           biases = LoadPack<2>(units.tilts.at + 2 * half_);
      float inputs[4 * kBands];
#pragma unroll
      for (int n = 0; n < 4 * kBands; ++n) {
        const auto& slices = sums[k][n / 4];
        inputs[n] =
            InputOf(StepsOfSlices<Total>(slices[0][n % 4], slices[1][n % 4], slices[2][n % 4]),
                    scales.at[n % 2]);
      }
      if (scales.at[0] < 0 || scales.at[1] < 0) {
#pragma unroll
        for (int n = 0; n < 4 * kBands; ++n) {
          if (!(scales.at[n % 2] < 0)) continue;
          inputs[n] = draw_.layer.WithOutliers(inputs[n], draw_.given, RowOf(n / 4, n / 2 % 2),
                                               GroupOf(state) * kGroupUnits + FirstSite() + n % 2);
        }
      }
#pragma unroll
      for (int n = 0; n < 4 * kBands; ++n)
        activations[n / 4][n % 4].at[place + k] = inputs[n] + biases.at[n % 2];
    }
  }

  __device__ __forceinline__ void Multiply(const Stage& stage, int32 first_word, Sums& sums) const {
#pragma unroll
    for (int word = 0; word < kStageWords; ++word) {
      if (first_word + word >= Depth()) break;
      Piece weights[kPair * kSlices];
#pragma unroll
      for (int n = 0; n < kPair * kSlices; ++n)
        weights[n] = stage.pieces[word][n / kSlices][n % kSlices][lane_];
#pragma unroll
      for (int step = 0; step < 2 * kBands; ++step) {
        const int b = step % kBands, u = step / kBands * 2;
        const uint32 bits = kDepth == 0 ? BitsOf(b, first_word + word) : bits_[b][word];
        uint32 states[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) states[i] = BytesOfStates(bits, i % 2, u + i / 2);
#pragma unroll
        for (int n = 0; n < kPair * kSlices; ++n)
          MultiplyBytes(sums[n / kSlices][b][n % kSlices], states, weights[n].at[u],
                        weights[n].at[u + 1]);
      }
    }
  }

  const SitesDraw& draw_;
  const uint32 lane_, block_, half_;
  const int32 first_group_, states_;
  Stage* const stages_;
  int32 fetched_state_ = 0, fetched_word_ = 0;
  int32 fetched_place_ = 0;  // The next to fill. Once a fetch has begun, the stage there is in use.
  uint32 bands_[kBands], bits_[kBands][kStageWords];
};

template <int kDepth>
__global__ void __launch_bounds__(kWarps* kWarpSize, 2)
    SitesKernel(const __grid_constant__ SitesDraw draw, const __grid_constant__ PhiloxKeys keys,
                uint64 call, uint32 blocks_down) {
  __shared__ Stage stages[kStages];
  gpu::AwaitEarlierWork();
  const uint32 across = blockIdx.x / blocks_down, warp = threadIdx.x / kWarpSize;
  const uint32 first_band = ((blockIdx.x - across * blocks_down) * kWarps + warp) * kBands;
  SitesOfLane<kDepth>(draw, first_band, across / 2, across % 2, stages).Draw(keys, call);
}

}  // namespace

void DrawSites(Gpu /*backend*/, const SitesDraw& draw, const RandomSource& source) {
  const int64 down = DivideRoundingUp(draw.given.bands, kWarps * kBands);
  const int32 depth = draw.layer.DepthWords();
  const std::array kernels = {SitesKernel<0>, SitesKernel<1>, SitesKernel<2>, SitesKernel<3>,
                              SitesKernel<4>};
  gpu::Launch(kernels[depth <= kStageWords ? depth : 0], down * DivideRoundingUp(draw.sites, 8),
              kWarps * kWarpSize, draw, PhiloxKeys(source.seed), source.call, LowWord(down));
}

}  // namespace kaldi::internal::rbm
