// Draws a layer of binary chains, with its product and all that follows in one launch.
#include "cudamatrix/rbm/gpu/packed.h"

#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/rbm/gpu/band-draw.cuh"
#include "cudamatrix/rbm/gpu/panel-ring.cuh"
#include "cudamatrix/rbm/gpu/tensor-cores.cuh"

namespace kaldi::internal::rbm {
namespace {

using gpu::kWarpSize;

constexpr int kBandWarps = 4;

/// A warp takes one group of units and one band, straight from memory, with the loads for
/// kTurnWords words in flight together. A block's warps have the same units, so the cache serves
/// most of their weights.
template <int kTurnWords, Role kRole>
__global__ void __launch_bounds__(kBandWarps* kWarpSize, kTurnWords == 1 ? 7 : 3)
    BandsKernel(const __grid_constant__ LayerDraw draw, const __grid_constant__ PhiloxFill fill,
                uint32 blocks_down) {
  gpu::AwaitEarlierWork();
  const uint32 group = blockIdx.x / blocks_down, lane = threadIdx.x % kWarpSize;
  const uint32 band = (blockIdx.x - group * blocks_down) * kBandWarps + threadIdx.x / kWarpSize;
  if (band >= draw.given.bands) return;
  const int32 depth = draw.layer.DepthWords();
  Panel* const panels = PanelsOf(draw.layer, group / kWordGroups);
  GroupSums sums[1] = {};
#pragma unroll(kTurnWords == 1 ? 4 : 1)
  for (int32 first = 0; first < depth; first += kTurnWords) {
    Pack<uint32, 4> pieces[kTurnWords][kGroupTiles];
    uint32 bits[kTurnWords];
#pragma unroll
    for (int k = 0; k < kTurnWords; ++k) {
      const int32 word = k == 0 ? first : min(first + k, depth - 1);
#pragma unroll
      for (int tile = 0; tile < kGroupTiles; ++tile)
        pieces[k][tile] =
            LoadPack<4>(panels[word].Piece(group % kWordGroups, tile, lane / 4, lane % 4));
      bits[k] = word == first + k ? draw.given.Lanes(band, word)[lane] : 0;
    }
    if (kTurnWords > 1) __syncwarp();  // Else nvcc uses the first before it asks for the last.
#pragma unroll
    for (int step = 0; step < 2 * kTurnWords; ++step) {
      const int k = step / 2, u = step % 2 * 2;
      uint32 states[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) states[i] = BytesOfStates(bits[k], i % 2, u + i / 2);
#pragma unroll
      for (int tile = 0; tile < kGroupTiles; ++tile)
        MultiplyBytes(sums[0].tiles[tile], states, pieces[k][tile].at[u],
                      pieces[k][tile].at[u + 1]);
    }
  }
  BandDraw<1, kRole>(draw, fill, band, group).From(sums);
}

constexpr int kRingThreads = (kRingReaders + 1) * kGroupWarps * kWarpSize;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
/// Calls visit(word, first band) on each of the block's tiles, which have kRingBands bands.
template <class Visit>
__device__ __forceinline__ void ForEachTile(const LayerDraw& draw, const Visit& visit) {
  const uint32 down = (draw.given.bands + kRingBands - 1) / kRingBands;
#pragma unroll 1
  for (uint32 tile = blockIdx.x; tile < down * draw.layer.Words(); tile += gridDim.x)
    visit(tile / down, tile % down * kRingBands);
}

/// The warps take turns.
__device__ __forceinline__ void FillRing(const LayerDraw& draw, const PanelRing& ring,
                                         uint32 warp) {
  const uint32 depth = draw.layer.DepthWords();
  uint32 count = warp, word = warp;
  ForEachTile(draw, [&](uint32 own_word, uint32 band) {
#pragma unroll 1
    for (; word < depth; word += kGroupWarps, count += kGroupWarps) {
      ring.Fill(count, PanelsOf(draw.layer, own_word) + word, draw.given.Lanes(band, word),
                min(kRingBands, draw.given.bands - band));
    }
    word -= depth;
  });
}

/// Adds up the next `depth` panels for two bands. While one half of a panel is multiplied, the
/// states for the next are made ready.
__device__ __forceinline__ void MultiplyTile(const PanelRing& ring, uint32 warp, uint32 first,
                                             uint32 depth, WordSums (&sums)[2]) {
  const uint32 lane = gpu::ThreadIndexAnew() % kWarpSize, reader = warp / kGroupWarps;
  const uint32 offset = 2 * warp * kBandBytes + lane / 4 * 16, last = first + depth - 1;
  Pack<uint32, 2> bits[2];
  const auto load = [&](uint32 n, uint32 t) {
    bits[0] = ring.States(n, offset + 4 * t);
    bits[1] = ring.States(n, offset + 4 * t + kBandBytes);
  };
  const auto start = [&](uint32 n, int t) {
    uint32 states[2][4];
#pragma unroll
    for (int k = 0; k < 8; ++k)
      states[k / 4][k % 4] = BytesOfStates(bits[k / 4].at[k / 2 % 2], k % 2, lane % 4);
    StartProducts(sums, states, ring.PlaceOf(n), t);
  };
  Pin(sums[0]);
  Pin(sums[1]);
  ring.AwaitFill(first);
  load(first, 0);
#pragma unroll 1
  for (uint32 n = first; n != last + 1; ++n) {
    start(n, 0);
    load(n, 2);
    AwaitProducts<1>();
    start(n, 2);
    ring.Release(reader, n - 1, n != first);
    const uint32 next = n == last ? n : n + 1;
    ring.AwaitFill(next);
    load(next, 0);
    AwaitProducts<1>();
  }
  AwaitProducts<0>();
  Pin(sums[0]);
  Pin(sums[1]);
  ring.Release(reader, last);
}

/// A last word that is at least half padding is quicker one group at a time.
template <Role kRole>
__device__ __forceinline__ void DrawHalfWord(const LayerDraw& draw, const PhiloxFill& fill,
                                             const WordSums (&sums)[2], uint32 begin, uint32 end,
                                             uint32 word, uint32 units) {
  GroupSums next[1] = {sums[0][0]}, later[3] = {sums[1][0], sums[0][1], sums[1][1]};
#pragma unroll 1
  for (uint32 n = 0; n / 2 * kGroupUnits < units; ++n) {
    if (begin + n % 2 < end)
      BandDraw<1, kRole>(draw, fill, begin + n % 2, word * kWordGroups + n / 2).From(next);
    next[0] = later[0];
    later[0] = later[1];
    later[1] = later[2];
  }
}

/// Each warp has two bands of a tile.
template <Role kRole>
__device__ __forceinline__ void ReadRing(const LayerDraw& draw, const PhiloxFill& fill,
                                         const PanelRing& ring, uint32 warp) {
  const uint32 depth = draw.layer.DepthWords();
  uint32 count = 0;
  ForEachTile(draw, [&](uint32 own_word, uint32 first_band) {
    WordSums sums[2] = {};
    MultiplyTile(ring, warp, count, depth, sums);
    count += depth;
    const uint32 begin = first_band + 2 * warp, end = min(begin + 2, draw.given.bands);
    if (const uint32 units = draw.layer.units - own_word * kWordUnits; units <= 2 * kGroupUnits)
      return DrawHalfWord<kRole>(draw, fill, sums, begin, end, own_word, units);
#pragma unroll 1
    for (uint32 band = begin; band < end; ++band) {
      BandDraw<kWordGroups, kRole>(draw, fill, band, own_word * kWordGroups).From(sums[0]);
#pragma unroll
      for (int group = 0; group < kWordGroups; ++group) sums[0][group] = sums[1][group];
    }
  });
}
#endif

template <Role kRole>
__global__ void __launch_bounds__(kRingThreads, 1)
    WarpGroupsKernel(const __grid_constant__ LayerDraw draw,
                     const __grid_constant__ PhiloxFill fill) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(1024) char ring_room[];
  // Through a shuffle the compiler knows that a warp agrees on its way.
  const uint32 warp = __shfl_sync(~0U, threadIdx.x / kWarpSize, 0);
  const PanelRing ring(ring_room);
  __syncthreads();
  gpu::AwaitEarlierWork();
  if (warp >= kRingReaders * kGroupWarps) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    FillRing(draw, ring, warp % kGroupWarps);
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    ReadRing<kRole>(draw, fill, ring, warp);
  }
#endif
}

template <int kTurnWords, Role kRole>
void LaunchBands(const LayerDraw& draw, const PhiloxFill& fill) {
  const int64 down = DivideRoundingUp(draw.given.bands, kBandWarps);
  gpu::Launch(BandsKernel<kTurnWords, kRole>,
              down * DivideRoundingUp(draw.layer.units, kGroupUnits), kBandWarps * kWarpSize, draw,
              fill, LowWord(down));
}

bool HasWarpGroups([[maybe_unused]] const gpu::Card& card) {
#ifdef CUMATRIX_HAS_SM90A
  return card.Architecture() == 90;
#else
  return false;
#endif
}

/// Each kernel gives the same bits, so the choice follows the card and the sizes.
template <Role kRole>
void LaunchRole(const LayerDraw& draw, const PhiloxFill& fill) {
  const gpu::Card& card = gpu::Card::Current();
  const int64 processors = card.Multiprocessors();
  const int64 warps = draw.given.bands * DivideRoundingUp(draw.layer.units, kGroupUnits);
  const int64 tiles = DivideRoundingUp(draw.given.bands, kRingBands) * draw.layer.Words();
  // A tile of the ring does the work of 64 such warps, in the time of about this many.
  constexpr int64 kWarpsOfTile = 24, kFewWarps = 8;
  if (warps > kWarpsOfTile * RoundUp(tiles, processors) && HasWarpGroups(card)) {
    card.AllowSharedBytes(gpu::AddressOf(WarpGroupsKernel<kRole>), kRingBytes);
    return gpu::Launch(WarpGroupsKernel<kRole>, std::min(tiles, processors),
                       {kRingThreads, kRingBytes}, draw, fill);
  }
  if (warps <= kFewWarps * processors) return LaunchBands<4, kRole>(draw, fill);
  LaunchBands<1, kRole>(draw, fill);
}

}  // namespace

void DrawLayer(Gpu /*backend*/, const LayerDraw& draw, const RandomSource& source) {
  const PhiloxFill fill{PhiloxKeys(source.seed), source.call};
  if (draw.gains == nullptr) return LaunchRole<Role::kPlain>(draw, fill);
  draw.moved.data == nullptr ? LaunchRole<Role::kAnnealing>(draw, fill)
                             : LaunchRole<Role::kSwaps>(draw, fill);
}

}  // namespace kaldi::internal::rbm
