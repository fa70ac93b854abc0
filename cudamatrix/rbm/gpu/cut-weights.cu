// Cuts a model's weights into slices, for both layers in one launch.
#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/rbm/gpu/packed.h"
#include "cudamatrix/rbm/gpu/slices.cuh"

namespace kaldi::internal::rbm {
namespace {

using gpu::kWarpSize;

/// A block takes 8 units, and each of its warps takes a word of their depth at a time.
constexpr int kBlockUnits = kWarpSize / 4, kWordBlocks = kWordUnits / kBlockUnits;

/// The weights of lane 4n + t: at[i].at[u] is that of unit n at depth 16i + 4t + u.
struct LaneWeights {
  Four at[4] = {};

  __device__ __forceinline__ LaneWeights(const CutLayer& layer, int32 unit, int32 word) {
    const int32 first = word * kWordUnits + threadIdx.x % 4 * 4;
    const int32 reach = unit < layer.units ? layer.depth - first : 0;
    const float* const start = layer.Weight(unit, first);
    const bool has_packs = layer.depth_stride == 1 && (layer.unit_stride | layer.depth) % 4 == 0 &&
                           reinterpret_cast<uintptr_t>(layer.weights) % sizeof(Four) == 0;
    if (has_packs) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (kGroupUnits * i < reach) at[i] = LoadPack<4>(start + kGroupUnits * i);
      }
    } else {
      const float* from = start;
#pragma unroll
      for (int k = 0; k < 16; ++k) {
        if (kGroupUnits * (k / 4) + k % 4 < reach) at[k / 4].at[k % 4] = *from;
        from += uint64{layer.depth_stride} * (k % 4 < 3 ? 1 : kGroupUnits - 3);
      }
    }
  }

  template <class Visit>
  __device__ __forceinline__ void ForEach(const Visit& visit) const {
#pragma unroll
    for (int k = 0; k < 16; ++k) visit(at[k / 4].at[k % 4]);
  }

  __device__ __forceinline__ void StoreSlices(const Cut& cut, int32 unit, Panel* panel) const {
    Pack<uint32, 4> pieces[kSlices];
#pragma unroll
    for (int u = 0; u < 4; ++u) {
      // With 128 added to each, the signed bytes are those of a plain number.
      uint32 steps[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) steps[i] = cut.StepsOf(at[i].at[u]) + 0x808080;
#pragma unroll
      for (int slice = 0; slice < kSlices; ++slice) {
        const uint32 pick = slice * 0x11 + 0x40;
        pieces[slice].at[u] = __byte_perm(__byte_perm(steps[0], steps[1], pick),
                                          __byte_perm(steps[2], steps[3], pick), 0x5410) ^
                              0x80808080U;
      }
    }
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) {
      StorePack(panel->Piece(unit / kGroupUnits % kWordGroups, TileOf(unit, slice), ColumnOf(unit),
                             threadIdx.x % 4),
                pieces[slice]);
    }
  }
};

/// Gives each lane the survey of its unit, from the parts of all warps.
__device__ Survey JoinSurveys(Survey own) {
  __shared__ int2 parts[gpu::kMaxBlockSize / kWarpSize][kBlockUnits];
  const auto join = [&](int32 near, int32 largest_far) {
    own = {own.near + near, max(own.largest_far, largest_far)};
  };
  const auto join_lanes = [&] {
    for (int distance = 1; distance < 4; distance *= 2) {
      join(__shfl_xor_sync(~0U, own.near, distance),
           __shfl_xor_sync(~0U, own.largest_far, distance));
    }
  };
  const int unit = threadIdx.x / 4 % kBlockUnits;
  join_lanes();
  __syncthreads();
  if (threadIdx.x % 4 == 0) parts[threadIdx.x / kWarpSize][unit] = {own.near, own.largest_far};
  __syncthreads();
  own = {};
  for (int warp = threadIdx.x % 4; warp < blockDim.x / kWarpSize; warp += 4)
    join(parts[warp][unit].x, parts[warp][unit].y);
  join_lanes();
  return own;
}

/// A whole warp calls it.
__device__ void ListOutliers(const CutLayer& layer, int32 unit, int32 limit) {
  int32* const list = layer.OutliersOf(unit);
  const int lane = threadIdx.x % kWarpSize;
  int32 count = 0;
  for (int32 place = lane; place - lane < layer.depth; place += kWarpSize) {
    const bool is_outlier = place < layer.depth && SizeOf(*layer.Weight(unit, place)) > limit;
    const uint32 found = __ballot_sync(~0U, is_outlier);
    if (is_outlier) list[1 + count + __popc(found & ((1U << lane) - 1))] = place;
    count += __popc(found);
  }
  if (lane == 0) list[0] = count;
}

/// The layer with more depth comes first, since its blocks take longer.
__global__ void __launch_bounds__(gpu::kMaxBlockSize)
    CutKernel(const __grid_constant__ CutLayer first, const __grid_constant__ CutLayer second) {
  gpu::AwaitEarlierWork();
  const uint32 first_blocks = first.Words() * kWordBlocks;
  const CutLayer layer = blockIdx.x < first_blocks ? first : second;
  const int32 first_unit =
      (blockIdx.x - (blockIdx.x < first_blocks ? 0 : first_blocks)) * kBlockUnits;
  const int32 unit = first_unit + threadIdx.x / 4 % kBlockUnits;
  const int warp = threadIdx.x / kWarpSize, warps = blockDim.x / kWarpSize;

  if (warp == warps - 1 && threadIdx.x % 4 == 0) layer.TakeBias(unit);

  Survey survey;
#pragma unroll 2
  for (int32 word = warp; word < layer.DepthWords(); word += warps) {
    LaneWeights(layer, unit, word).ForEach([&](float weight) {
      survey.largest_far = max(survey.largest_far, SizeOf(weight));
    });
  }
  const int32 largest = JoinSurveys(survey).largest_far;

  Cut cut(largest);
  for (bool is_settled = false; !is_settled;) {
    survey = {};
    for (int32 word = warp; word < layer.DepthWords(); word += warps) {
      const LaneWeights weights(layer, unit, word);
      weights.ForEach([&](float weight) { survey.Add(cut, weight); });
      weights.StoreSlices(cut, unit, PanelsOf(layer, unit / kWordUnits) + word);
    }
    survey = JoinSurveys(survey);
    const bool cuts_again = survey.CallsForAnotherCut(cut, layer.depth);
    if (cuts_again) cut = Cut(survey.largest_far);
    is_settled = !__any_sync(~0U, cuts_again);
  }

  if (warp == 0 && threadIdx.x % 4 == 0) layer.TakeScale(unit, cut, cut.limit < largest);
  for (int n = warp; n < kBlockUnits; n += warps) {
    const int32 limit = __shfl_sync(~0U, cut.limit, 4 * n);
    if (limit < __shfl_sync(~0U, largest, 4 * n)) ListOutliers(layer, first_unit + n, limit);
  }
}

}  // namespace

void CutWeights(Gpu /*backend*/, const CutLayer& hidden, const CutLayer& visible) {
  const bool hidden_first = hidden.depth >= visible.depth;
  const CutLayer &first = hidden_first ? hidden : visible,
                 &second = hidden_first ? visible : hidden;
  const int64 blocks = int64{first.Words() + second.Words()} * kWordBlocks;
  // The first layer fills the card, with as few warps to a block as that allows.
  constexpr int64 kEnoughWarps = 2048;
  const int64 warps = std::min<int64>(
      first.DepthWords(), std::clamp<int64>(kEnoughWarps / (first.Words() * kWordBlocks), 4, 32));
  gpu::Launch(CutKernel, blocks, static_cast<int>(warps) * kWarpSize, first, second);
}

}  // namespace kaldi::internal::rbm
