// A minibatch has too few sums to give a thread more than a few, so shared memory sets its speed.
// Here the factors keep their layout there, and are copied and read in whole packs.
#include "cudamatrix/rbm/gpu/minibatch.h"

#include "cudamatrix/gpu/launch.cuh"
#include "kernels/cuda/async-copies.cuh"
#include "kernels/ops/draws.h"
#include "kernels/ops/ordered-product.h"

namespace kaldi::internal::rbm {
namespace {

constexpr int kThreads = 128, kTileCols = 32, kOwnRows = 2, kStageDepth = 64, kStages = 3;

CUMATRIX_HOST_DEVICE constexpr int TileRowsOf(int own_cols) {
  return kThreads * kOwnRows * own_cols / kTileCols;
}

/// A block of a matrix in shared memory. The padding keeps reads down a column free of conflicts.
template <int kRows, int kCols>
struct Patch {
  alignas(16) float at[kRows][kCols + 4];

  /// What lies outside the matrix becomes 0.
  template <int N>
  __device__ __forceinline__ void StartFilling(const Span<float>& x, int32 top, int32 left) {
    constexpr int kAcross = kCols / N, kDown = kThreads / kAcross;
    static_assert(kThreads % kAcross == 0 && kRows % kDown == 0);
    const int row = threadIdx.x / kAcross, col = threadIdx.x % kAcross * N;
    const int32 rows_left = left + col < x.cols ? x.rows - top - row : 0;
    const auto stride = static_cast<uint32>(x.stride);
    const float* from = x.data + uint64{stride} * LowWord(top + row) + left + col;
#pragma unroll
    for (int r = 0; r < kRows; r += kDown) {
      gpu::StartCopy(reinterpret_cast<Pack<float, N>*>(&at[row + r][col]),
                     reinterpret_cast<const Pack<float, N>*>(from + uint64{stride} * r),
                     r < rows_left);
    }
  }
};

/// A thread's sums. With kIsDeep, each unit's weights are a row.
template <int kOwnCols, bool kIsDeep>
struct LayerTile {
  static constexpr int kRows = TileRowsOf(kOwnCols), kDown = kRows / kOwnRows;
  static constexpr int kAcross = kTileCols / kOwnCols;

  struct Stage {
    Patch<kRows, kStageDepth> given;
    Patch<kIsDeep ? kTileCols : kStageDepth, kIsDeep ? kStageDepth : kTileCols> weights;
  };

  // Shared memory serves a read in half the time if lanes 1 or 2 apart ask for the same.
  int down = threadIdx.x / (4 * kAcross) * 4 + threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2;
  int across = threadIdx.x / gpu::kWarpSize % (kAcross / 8) * 8 + threadIdx.x / 2 % 8;
  float sums[kOwnRows][kOwnCols] = {};

  __device__ int RowOf(int i) const { return down + i * kDown; }
  __device__ int ColOf(int j) const {
    return kIsDeep ? across + j * kAcross : across * kOwnCols + j;
  }

  /// Adds the four products from `first` on.
  __device__ __forceinline__ void Multiply(const Stage& stage, int first) {
    Pack<float, 4> given[kOwnRows];
    Pack<float, kIsDeep ? 4 : kOwnCols> weights[kIsDeep ? kOwnCols : 4];
#pragma unroll
    for (int i = 0; i < kOwnRows; ++i) given[i] = LoadPack<4>(&stage.given.at[RowOf(i)][first]);
#pragma unroll
    for (int n = 0; n < (kIsDeep ? kOwnCols : 4); ++n) {
      weights[n] = LoadPack < kIsDeep
                       ? 4
                       : kOwnCols > (kIsDeep ? &stage.weights.at[ColOf(n)][first]
                                             : &stage.weights.at[first + n][ColOf(0)]);
    }
#pragma unroll
    for (int n = 0; n < 4 * kOwnRows * kOwnCols; ++n) {
      const int k = n / (kOwnRows * kOwnCols), i = n / kOwnCols % kOwnRows, j = n % kOwnCols;
      sums[i][j] =
          portable::Fma(given[i].at[k], kIsDeep ? weights[j].at[k] : weights[k].at[j], sums[i][j]);
    }
  }
};

struct LayerWords {
  PhiloxKeys keys;
  uint64 call, first_element;

  __device__ __forceinline__ uint32 At(uint64 element) const {
    element += first_element;
    const PhiloxBlock<uint32> words = Philox(keys, call, element / 4);
    const uint32 even = element & 2 ? words.at[2] : words.at[0];
    return element & 1 ? (element & 2 ? words.at[3] : words.at[1]) : even;
  }
};

/// The factors are copied N floats at a time.
template <int kOwnCols, bool kIsDeep, int N>
__global__ void __launch_bounds__(kThreads, 1)
    LayerKernel(const __grid_constant__ MinibatchLayer layer,
                const __grid_constant__ LayerWords random, uint32 tiles_down) {
  using Tile = LayerTile<kOwnCols, kIsDeep>;
  extern __shared__ __align__(16) char layer_stages[];
  auto* const stages = reinterpret_cast<typename Tile::Stage*>(layer_stages);
  const Product<float>& p = layer.inputs;
  const int32 top = blockIdx.x % tiles_down * Tile::kRows,
              left = blockIdx.x / tiles_down * kTileCols;
  const auto feed = [&](int stage, int32 depth) {
    stages[stage].given.template StartFilling<N>(p.a, top, depth);
    stages[stage].weights.template StartFilling<N>(p.b, kIsDeep ? left : depth,
                                                   kIsDeep ? depth : left);
    gpu::EndGroupOfCopies();
  };
  gpu::AwaitEarlierWork();
#pragma unroll
  for (int stage = 0; stage < kStages - 1; ++stage) feed(stage, stage * kStageDepth);

  // These fill the wait for the first stage.
  Tile tile;
  uint32 words[kOwnRows][kOwnCols];
  float biases[kOwnCols];
#pragma unroll
  for (int j = 0; j < kOwnCols; ++j) {
    const int32 col = left + tile.ColOf(j);
    biases[j] = layer.bias[min(col, p.c.cols - 1)];
#pragma unroll
    for (int i = 0; i < kOwnRows; ++i) {
      words[i][j] = random.At(int64{top + tile.RowOf(i)} * p.c.cols + col);
      asm volatile("" : "+r"(words[i][j]));
    }
  }

  int used = 0, freed = kStages - 1;
#pragma unroll 1
  for (int32 depth = 0; depth < p.a.cols; depth += kStageDepth) {
    gpu::AwaitCopies<kStages - 2>();
    __syncthreads();
    feed(freed, depth + (kStages - 1) * kStageDepth);
#pragma unroll
    for (int k = 0; k < kStageDepth; k += 4) tile.Multiply(stages[used], k);
    freed = used;
    used = used == kStages - 1 ? 0 : used + 1;
  }
  gpu::AwaitCopies<0>();

#pragma unroll
  for (int n = 0; n < kOwnRows * kOwnCols; ++n) {
    const int i = n / kOwnCols, j = n % kOwnCols;
    const int32 row = top + tile.RowOf(i), col = left + tile.ColOf(j);
    const auto store = [&](const Span<float>& y, float value) {
      if (row < y.rows && col < y.cols) y.data[int64{row} * y.stride + col] = value;
    };
    float state, mean;
    op::SigmoidBinarize<float>{}(words[i][j], state, mean,
                                 AddBlockOfProduct(0.0F, 1.0F, tile.sums[i][j]), biases[j]);
    store(layer.states, state);
    store(layer.means, mean);
  }
}

int64 TilesOf(const Span<float>& c, int own_cols) {
  return DivideRoundingUp(c.rows, TileRowsOf(own_cols)) * DivideRoundingUp(c.cols, kTileCols);
}

bool HasWholePacks(const Span<float>& x) {
  return x.cols % 4 == 0 && In<float>(x).IsAligned(4, true);
}

template <int kOwnCols, bool kIsDeep>
void LaunchLayer(const MinibatchLayer& layer, const RandomSource& source) {
  const Product<float>& p = layer.inputs;
  constexpr int kBytes = kStages * sizeof(typename LayerTile<kOwnCols, kIsDeep>::Stage);
  const auto kernel = HasWholePacks(p.a) && HasWholePacks(p.b) ? LayerKernel<kOwnCols, kIsDeep, 4>
                                                               : LayerKernel<kOwnCols, kIsDeep, 1>;
  gpu::Card::Current().AllowSharedBytes(gpu::AddressOf(kernel), kBytes);
  gpu::Launch(
      kernel, TilesOf(p.c, kOwnCols), {kThreads, kBytes}, layer,
      LayerWords{PhiloxKeys(source.seed), source.call, static_cast<uint64>(source.first_element)},
      LowWord(DivideRoundingUp(p.c.rows, TileRowsOf(kOwnCols))));
}

template <bool kIsDeep>
void LaunchLayer(const MinibatchLayer& layer, const RandomSource& source) {
  TilesOf(layer.inputs.c, 2) <= gpu::Card::Current().Multiprocessors()
      ? LaunchLayer<2, kIsDeep>(layer, source)
      : LaunchLayer<4, kIsDeep>(layer, source);
}

}  // namespace

bool IsMinibatch(const Product<float>& inputs) {
  return inputs.InnerDim() <= kProductBlock &&
         TilesOf(inputs.c, 4) <= gpu::Card::Current().Multiprocessors();
}

void InferMinibatch(const MinibatchLayer& layer, const RandomSource& source) {
  layer.inputs.b_trans == kTrans ? LaunchLayer<true>(layer, source)
                                 : LaunchLayer<false>(layer, source);
}

}  // namespace kaldi::internal::rbm
