// Each thread has a Window, each lane of a block a long sum in shared memory, and the grid one in
// global memory.
#include "cudamatrix/dot/gpu/sum.h"
#include "cudamatrix/dot/ops/window.h"
#include "cudamatrix/gpu/layouts.cuh"

namespace kaldi::internal::dot {
namespace {

/// With more blocks or packs a batch would spill from the registers.
constexpr int kBlocksAtOnce = 2;
template <class... Operands>
constexpr int kPacksAtOnce = TermOfOperands<Operands...>::kParts == 1 ? 4 : 3;

/// Shared memory has atomics of only 32 bits, so these digits carry at once. The two signs are kept
/// apart, so that a carry seldom goes far. Each lane has its own bank, so that a warp's atomics
/// never collide, whatever the sizes of its terms.
struct BlockSums {
  uint32 positive[kWords][gpu::kWarpSize], negative[kWords][gpu::kWarpSize];
};
__shared__ BlockSums block_sums;

struct BlockSink {
  template <int N>
  __device__ __forceinline__ void Add(bool is_negative, int first,
                                      const uint32 (&digits)[N]) const {
    uint32* word = (is_negative ? block_sums.negative : block_sums.positive)[first] +
                   threadIdx.x % gpu::kWarpSize;
    uint32 carry = 0;
#pragma unroll
    for (int i = 0; i < N; ++i, word += gpu::kWarpSize) {
      const uint64 owed = uint64{digits[i]} + carry;
      carry = HighWord(owed + atomicAdd(word, LowWord(owed)));
    }
    for (; carry != 0; word += gpu::kWarpSize) carry = atomicAdd(word, 1) == ~0U ? 1 : 0;
  }
  __device__ void Note(Special special) const { atomicOr(block_sums.positive[special], 1); }
};

template <int N, class Locate, class... Operands>
__global__ void __launch_bounds__(gpu::kBlockSize, kBlocksAtOnce)
    ExactSumKernel(Locate locate, int64 elements, unsigned long long* total, Operands... operands) {
  using Term = TermOfOperands<Operands...>;
  static_assert(kWords <= gpu::kBlockSize);
  gpu::AwaitEarlierWork();
  const int lane = threadIdx.x % gpu::kWarpSize;
  for (int word = threadIdx.x / gpu::kWarpSize; word < kWords;
       word += gpu::kBlockSize / gpu::kWarpSize)
    block_sums.positive[word][lane] = block_sums.negative[word][lane] = 0;
  __syncthreads();

  Window<Term> window;
  constexpr int64 kStep = gpu::kBlockSize * N, kTile = kStep * kPacksAtOnce<Operands...>;
  const int64 tiled = elements / kTile * kTile;
  for (int64 tile = blockIdx.x * kTile; tile < tiled; tile += gridDim.x * kTile) {
    Term terms[kPacksAtOnce<Operands...> * N];
    const auto keep = [&](int k, const auto&... packs) {
#pragma unroll
      for (int i = 0; i < N; ++i) terms[k * N + i] = TermOf(packs.at[i]...);
    };
    gpu::VisitPacks<N, kPacksAtOnce<Operands...>>(locate, tile + threadIdx.x * N, kStep, keep,
                                                  operands...);
    window.Add(
        kPacksAtOnce<Operands...> * N, [&](int i) { return terms[i]; }, BlockSink{});
  }
  window.Flush(BlockSink{});
  // The last blocks may have had one tile less.
  for (int64 i = tiled + (gridDim.x - 1 - blockIdx.x) * gpu::kBlockSize + threadIdx.x; i < elements;
       i += gridDim.x * gpu::kBlockSize)
    VisitElement(
        locate(i), [](auto... values) { DepositTerm(TermOf(values...), BlockSink{}); },
        operands...);

  __syncthreads();
  const int word = threadIdx.x;
  if (word >= kWords) return;
  int64 net = 0;
#pragma unroll 8
  for (int i = 0; i < gpu::kWarpSize; ++i)
    net += int64{block_sums.positive[word][lane ^ i]} - block_sums.negative[word][lane ^ i];
  if (net != 0) atomicAdd(total + word, net);
}

}  // namespace

template <class... Operands>
SumWords AddUpOnGpu(Extent extent, Operands... operands) {
  const Device& device = gpu::ActiveDevice();
  CheckNotCapturing(device, "a call that returns a number");
  SumWords words;
  const Buffer total("an exact sum", device, {1, kWords}, sizeof(int64));
  device.SetZero(total.As<void>(), sizeof words);
  const int64 elements = extent.rows * extent.cols;
  const auto launch = [&]<int N, class Locate>(gpu::PackSize<N>, Locate locate) {
    const auto kernel = ExactSumKernel<N, Locate, Operands...>;
    const int64 resident = gpu::ResidentBlocks(kernel, gpu::kBlockSize);
    const int64 tiles = DivideRoundingUp(elements, gpu::kBlockSize * N * kPacksAtOnce<Operands...>);
    gpu::Launch(kernel, std::min(tiles, resident), gpu::kBlockSize, locate, elements,
                total.As<unsigned long long>(), operands...);
  };
  gpu::WithLayout(extent, launch, operands...);
  CopyBytes(CpuDevice(), device,
            {words.data(), sizeof words, total.As<void>(), sizeof words, sizeof words, 1});
  return words;
}

CUMATRIX_COMPILE_EXACT_SUMS(float)
CUMATRIX_COMPILE_EXACT_SUMS(double)

}  // namespace kaldi::internal::dot
