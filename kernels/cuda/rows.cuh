// Totals of rows, and RowWise, on the GPU.
#pragma once

#include "kernels/cuda/held-row.cuh"
#include "kernels/cuda/ordered-totals.cuh"
#include "kernels/ops/row.h"

namespace kaldi::internal::gpu {

/// Small blocks free their place sooner, which keeps more loads in flight.
constexpr int kFewestRowThreads = 128;

template <int N, class... Operands>
using LongRowShare = RowShare<N, kLongShare<N, kPackSize<Operands...>>, Holders::kWarps>;
template <int N, class... Operands>
using BlockGroupRowShare = RowShare<N, kLongShare<N, kPackSize<Operands...>>, Holders::kBlockGroup>;

/// Asks for the warp's segment of a later row.
template <class Share, class Operand>
__device__ __forceinline__ void Prefetch(const Share& share, int64 row, const Operand& operand) {
  if constexpr (requires { operand.Address(Position{}); }) {
    constexpr int kEach = kSectorBytes / sizeof(typename Operand::Value);
    const int own = threadIdx.x % kWarpSize * kEach;
    const auto* first = operand.Address({row, share.begin + own});
#pragma unroll
    for (int offset = 0; offset < Share::kSegment; offset += kWarpSize * kEach)
      PrefetchIf(offset < min(share.length, Share::kSegment) - own, first + offset);
  }
}

template <int N, int kMostThreads, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kMostThreads < kFewestRowThreads ? kFewestRowThreads
                                                                   : kMostThreads)
    ShortHeldRowKernel(Extent extent, int group, Program program, Output output, Inputs... inputs) {
  AwaitEarlierWork();
  const RowShare<N, kShortShare<N>, Holders::kGroup> share(extent, group);
  const HeldRow row(share, output, Together(Hold(share, inputs)...));
  __syncthreads();  // Else nvcc uses the first packs before it asks for the last.
  program(row);
}

template <class... Inputs>
constexpr int kMostLongRowThreads = kMaxBlockSize / (sizeof...(Inputs) == 1 ? 1 : 2);

/// Few such blocks run at once, so each asks for the row that is `ahead` of its own.
template <int N, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kMostLongRowThreads<Inputs...>)
    LongHeldRowKernel(Extent extent, int group, int64 ahead, Program program, Output output,
                      Inputs... inputs) {
  AwaitEarlierWork();
  const LongRowShare<N, Output, Inputs...> share(extent, group);
  const HeldRow row(share, output, Together(Hold(share, inputs)...));
  if (share.row + ahead < extent.rows) (Prefetch(share, share.row + ahead, inputs), ...);
  __syncthreads();
  program(row);
}

/// For a row that only a block group can hold. The next row is on its way while the blocks wait for
/// each other.
template <int N, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kBlockSize, sizeof...(Inputs) == 1 ? 4 : 2)
    BlockGroupRowKernel(Extent extent, BlockGroups block_groups, Program program, Output output,
                        Inputs... inputs) {
  AwaitEarlierWork();
  __builtin_assume(blockDim.x == kBlockSize);
  BlockGroup block_group(block_groups);
  for (int64 index = block_group.Index(); index < extent.rows; index += block_group.Count()) {
    const BlockGroupRowShare<N, Output, Inputs...> share(index, extent.cols, &block_group);
    const HeldRow row(share, output, Together(Hold(share, inputs)...));
    if (const int64 next = index + block_group.Count(); next < extent.rows)
      (Prefetch(share, next, inputs), ...);
    __syncthreads();
    program(row);
  }
}

/// For a row too long to hold. A block group passes over it once for each step of the program.
template <int N, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kMaxBlockSize)
    StreamedRowKernel(Extent extent, BlockGroups block_groups, Program program, Output output,
                      Inputs... inputs) {
  AwaitEarlierWork();
  constexpr int kUnroll = N == 1 ? 2 * kReduceUnroll : kReduceUnroll;
  BlockGroup block_group(block_groups);
  const int64 first = block_group.Member() * N, step = block_group.Threads() * N;
  for (int64 index = block_group.Index(); index < extent.rows; index += block_group.Count()) {
    const auto in_row = [index](int64 col) { return Position{index, col}; };
    const auto reduce = [&](auto reducer) {
      if constexpr (N == 1) {
        constexpr int kSegment = ordered::kSegment<Output, Inputs...>;
        const uint32 run =
            1 << CeilingOfLog2(LowWord(DivideRoundingUp(extent.cols, step / kWarpSize * kSegment)));
        return block_group.Merge(
            reducer, MergeSegments<kSegment>(in_row, first / kWarpSize * run * kSegment, run,
                                             extent.cols, reducer, inputs...));
      } else {
        return block_group.Merge(
            reducer, ReduceStrided<N, kUnroll>(in_row, first, step, extent.cols, kWarpSize, reducer,
                                               inputs...));
      }
    };
    const auto map = [&](auto functor) {
      VisitStrided<N, kUnroll>(in_row, first, step, extent.cols, functor, output, inputs...);
    };
    program(StreamedRow<decltype(reduce), decltype(map)>{index, first == 0, reduce, map});
  }
}

template <class Reducer, class Sink>
struct TotalIntoSink {
  Reducer reducer;
  Sink sink;
  template <class Row>
  __device__ __forceinline__ void operator()(const Row& row) const {
    const auto total = row.Total(reducer);
    if (row.is_leader) sink(row.index, total);
  }
};
struct NoOutput : OperandOf<char> {
  static constexpr bool kLoads = false;
};

/// Each row is cut into `count` pieces, and a group of threads takes each.
struct RowPieces {
  int64 length;
  uint32 count;
  int group;
};

template <int N, class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize, N == 1 ? 4 : 0)
    RowPieceKernel(Extent extent, RowPieces pieces, Reducer reducer, Sink sink,
                   Operands... operands) {
  AwaitEarlierWork();
  const uint32 piece =
      LowWord((int64{blockIdx.x} * kBlockSize + threadIdx.x) >> (__ffs(pieces.group) - 1));
  const int member = threadIdx.x & (pieces.group - 1);
  // The same piece of every row is read at one time, so a vector that they share is read once.
  const uint32 place = piece / LowWord(extent.rows);
  const int64 row = piece - place * LowWord(extent.rows), begin = place * pieces.length;
  const bool exists = place < pieces.count;
  const auto total = ReduceStrided<N, kUnrollOf<N, Operands...>>(
      [row](int64 col) {
        return Position{row, col};
      },
      begin + member * N, pieces.group * N, exists ? min(extent.cols, begin + pieces.length) : 0,
      pieces.group, reducer, operands...);
  if (exists && member == 0) sink(row * pieces.count + place, total);
}

}  // namespace kaldi::internal::gpu
