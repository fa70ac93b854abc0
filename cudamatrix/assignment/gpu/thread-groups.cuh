// ThreadGroup programs on the GPU, a block to each item. assignment/ops/loops.h describes them.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "base/interruption.h"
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
class WholeBlock {
 public:
  static constexpr int kInFlight = 4;
  using Board = CandidateWords[2][gpu::kMaxBlockSize / gpu::kWarpSize];

  /// Least() posts to the two halves of the board in turn, so that it needs only one barrier.
  __device__ WholeBlock(Board& board, int& turn) : board_(board), turn_(turn) {}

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

/// One launch's items.
struct Crew {
  int32 first_item;
  Stint stint;
  int64 scratch_bytes;
  /// Each item's scratch. If that fits in shared memory, it is only kept here between stints.
  char* stored;
  /// For each item, whether it needs another stint. Null if none can.
  int32* is_unfinished;
};

__device__ __forceinline__ void CopyScratch(char* to, const char* from, int64 bytes) {
  __syncthreads();
  for (int n = threadIdx.x; n < bytes / 16; n += blockDim.x)
    reinterpret_cast<uint4*>(to)[n] = reinterpret_cast<const uint4*>(from)[n];
  __syncthreads();
}

/// A step waits on each instruction, so nvcc must not save registers by computing things again.
template <bool kFits, class Program>
__global__ void __launch_bounds__(gpu::kMaxBlockSize, 1) GroupKernel(Crew crew, Program program) {
  gpu::AwaitEarlierWork();
  extern __shared__ __align__(16) char group_scratch[];
  __shared__ WholeBlock::Board board;
  const auto stored = [&] { return crew.stored + blockIdx.x * crew.scratch_bytes; };
  if (crew.stint.resumes && crew.is_unfinished[blockIdx.x] == 0) return;
  if (kFits && crew.stint.resumes) CopyScratch(group_scratch, stored(), crew.scratch_bytes);
  int turn = 0;
  const bool is_finished =
      program(WholeBlock(board, turn), crew.first_item + static_cast<int32>(blockIdx.x),
              kFits ? group_scratch : stored(), crew.stint);
  if (crew.is_unfinished == nullptr) return;
  if (kFits && !is_finished) CopyScratch(stored(), group_scratch, crew.scratch_bytes);
  if (threadIdx.x == 0) crew.is_unfinished[blockIdx.x] = is_finished ? 0 : 1;
}

inline bool IsAnySet(const Span<int32>& flags) {
  std::vector<int32> copy(flags.cols);
  CopyBytes(Span<int32>{copy.data(), 1, flags.cols, flags.cols, &CpuDevice()}, flags);
  return std::find(copy.begin(), copy.end(), 1) != copy.end();
}

/// A display's watchdog kills a long launch, so each takes a bounded number of items and steps.
template <class Program>
void GpuLoops::ThreadGroups(GroupShape shape, Program program) {
  constexpr int64 kLaunchNanoseconds = 50'000'000, kMostRounds = 32, kMostBlocksEach = 16;
  const gpu::Card& card = gpu::Card::Current();
  const auto wanted = std::bit_ceil<uint32>(DivideRoundingUp(shape.width, WholeBlock::kInFlight));
  const int threads = std::clamp<int>(wanted, gpu::kWarpSize, gpu::kMaxBlockSize);
  const int64 bytes = RoundUp(shape.scratch_bytes, 16);
  const int most_shared = card.MostSharedBytes() - sizeof(WholeBlock::Board);
  const bool fits = bytes <= most_shared;
  const auto kernel = fits ? GroupKernel<true, Program> : GroupKernel<false, Program>;
  if (fits) card.AllowSharedBytes(gpu::AddressOf(kernel), most_shared);

  const int64 side_by_side =
      card.Multiprocessors() *
      std::clamp<int64>(std::min<int64>(gpu::kMaxBlockSize / threads, most_shared / bytes), 1,
                        kMostBlocksEach);
  const int64 most_items = std::min<int64>(shape.items, side_by_side * kMostRounds);
  const int64 step_nanoseconds = 1000 + shape.width / 2;
  const int64 steps = std::max<int64>(
      kLaunchNanoseconds / step_nanoseconds / DivideRoundingUp(most_items, side_by_side), 1);
  const bool may_pause = shape.most_steps > steps;

  const Device& device = gpu::ActiveDevice();
  const Buffer stored(Program::kName, device, {may_pause || !fits ? most_items : 0, bytes}, 1);
  const Buffer flags(Program::kName, device, {1, may_pause ? most_items : 0}, sizeof(int32));
  for (int64 first = 0; first < shape.items; first += most_items) {
    const auto items = static_cast<int32>(std::min(most_items, shape.items - first));
    Crew crew{static_cast<int32>(first),
              {false, static_cast<int32>(steps)},
              bytes,
              stored.As<char>(),
              flags.As<int32>()};
    do {
      ThrowIfInterrupted();
      gpu::Launch(kernel, items, gpu::BlockShape(threads, fits ? bytes : 0), crew, program);
      crew.stint.resumes = true;
    } while (may_pause && IsAnySet({crew.is_unfinished, 1, items, items, &device}));
  }
}

}  // namespace kaldi::internal::assign
