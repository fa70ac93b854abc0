// Team programs on the GPU, a block to each item. assignment/ops/loops.h describes them.
#pragma once

#include <bit>

#include "cudamatrix/assignment/gpu/loops.h"
#include "cudamatrix/gpu/layouts.cuh"

namespace kaldi::internal::assign {

__device__ __forceinline__ uint32 LeastInWarp(uint32 x) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(~0U, x);
#else
  for (int distance = 1; distance < gpu::kWarpSize; distance *= 2)
    x = min(x, __shfl_xor_sync(~0U, x, distance));
  return x;
#endif
}

/// A Candidate as words that have its order, since a warp finds the least word in one instruction.
struct alignas(16) CandidateWords {
  uint32 high, low, rank;

  __device__ static CandidateWords Of(Candidate candidate) {
    const auto bits = portable::BitCast<uint64>(candidate.value + 0.0);
    const uint64 key = bits >> 63 != 0 ? ~bits : bits | uint64{1} << 63;
    return {HighWord(key), LowWord(key), static_cast<uint32>(candidate.rank)};
  }
  __device__ Candidate Decoded() const {
    const uint64 key = JoinWords(low, high);
    return {portable::BitCast<double>(key >> 63 != 0 ? key << 1 >> 1 : ~key),
            static_cast<int32>(rank)};
  }
  __device__ CandidateWords LeastOfWarp() const {
    const uint32 least_high = LeastInWarp(high);
    const uint32 least_low = LeastInWarp(high == least_high ? low : ~0U);
    return {least_high, least_low,
            LeastInWarp(high == least_high && low == least_low ? rank : ~0U)};
  }
};

/// Its size is a power of two, and at least a warp.
class BlockTeam {
 public:
  static constexpr int kInFlight = 4;
  using Board = CandidateWords[2][gpu::kMaxBlockSize / gpu::kWarpSize];

  /// Least() posts to the two halves of the board in turn, so that it needs only one barrier.
  __device__ BlockTeam(Board& board, int& turn) : board_(board), turn_(turn) {}

  template <class Visit>
  __device__ __forceinline__ void ForEach(int32 count, Visit visit) const {
    for (int32 n = threadIdx.x; n < count; n += blockDim.x) visit(n);
    __syncthreads();
  }
  template <class Work>
  __device__ __forceinline__ void Once(Work work) const {
    if (threadIdx.x == 0) work();
    __syncthreads();
  }
  __device__ static bool Owns(int32 position) {
    return (position & (blockDim.x - 1)) == threadIdx.x;
  }

  template <class T, class Visit>
  __device__ __forceinline__ void Scan(const T* values, int32 count, Visit visit) const {
    const int32 step = blockDim.x;
#pragma unroll 1
    for (int32 first = threadIdx.x; first < count; first += kInFlight * step) {
      T held[kInFlight];
#pragma unroll
      for (int n = 0; n < kInFlight; ++n)
        held[n] = first + n * step < count ? values[first + n * step] : T{};
#pragma unroll
      for (int n = 0; n < kInFlight; ++n) {
        if (first + n * step < count) visit(first + n * step, held[n]);
      }
    }
  }

  template <class T, class Visit>
  __device__ __forceinline__ Candidate Least(const T* values, int32 count, Visit visit) const {
    Candidate own{portable::kInfinity<double>, INT32_MAX};
    Scan(values, count, [&](int32 n, T value) {
      const Candidate candidate = visit(n, value);
      if (candidate < own) own = candidate;
    });
    const CandidateWords of_warp = CandidateWords::Of(own).LeastOfWarp();
    turn_ ^= 1;
    if (threadIdx.x % gpu::kWarpSize == 0) board_[turn_][threadIdx.x / gpu::kWarpSize] = of_warp;
    __syncthreads();
    const CandidateWords posted = board_[turn_][threadIdx.x & (blockDim.x / gpu::kWarpSize - 1)];
    return posted.LeastOfWarp().Decoded();
  }

 private:
  Board& board_;
  int& turn_;
};

/// The scratch is in shared memory if kFits, and otherwise in `spilled`.
template <bool kFits, class Program>
__global__ void __launch_bounds__(gpu::kMaxBlockSize)
    TeamKernel(char* spilled, int64 scratch_bytes, Program program) {
  gpu::AwaitEarlierWork();
  extern __shared__ __align__(16) char team_scratch[];
  __shared__ BlockTeam::Board board;
  int turn = 0;
  program(BlockTeam(board, turn), static_cast<int32>(blockIdx.x),
          kFits ? team_scratch : spilled + blockIdx.x * scratch_bytes);
}

template <class Program>
void GpuLoops::Teams(TeamShape shape, Program program) {
  const gpu::Card& card = gpu::Card::Current();
  const int most_shared = card.MostSharedBytes() - sizeof(BlockTeam::Board);
  card.AllowSharedBytes(gpu::AddressOf(TeamKernel<true, Program>), most_shared);
  const auto wanted = std::bit_ceil<uint32>(DivideRoundingUp(shape.width, BlockTeam::kInFlight));
  const int threads = std::clamp<int>(wanted, gpu::kWarpSize, gpu::kMaxBlockSize);
  const int64 bytes = RoundUp(shape.scratch_bytes, 16);
  if (bytes <= most_shared) {
    return gpu::Launch(TeamKernel<true, Program>, shape.items, gpu::BlockShape(threads, bytes),
                       static_cast<char*>(nullptr), bytes, program);
  }
  const Buffer spilled(Program::kName, gpu::ActiveDevice(), {shape.items, bytes}, 1);
  gpu::Launch(TeamKernel<false, Program>, shape.items, threads, spilled.As<char>(), bytes, program);
}

}  // namespace kaldi::internal::assign
