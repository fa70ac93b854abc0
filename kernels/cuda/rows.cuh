// Totals of rows, and RowWise, on the GPU.
#pragma once

#include "kernels/cuda/held-row.cuh"
#include "kernels/ops/row.h"

namespace kaldi::internal::gpu {

/// Small blocks free their place sooner, which keeps more loads in flight.
constexpr int kFewestRowThreads = 128;

template <int kMostThreads>
constexpr int kHeldRowThreads = kMostThreads < kFewestRowThreads ? kFewestRowThreads : kMostThreads;

template <int N, int K, int kMostThreads, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kHeldRowThreads<kMostThreads>)
    HeldRowKernel(Extent extent, int group, Program program, Output output, Inputs... inputs) {
  AwaitEarlierWork();
  const RowShare<N, K> share(extent, group);
  const HeldRow row(share, output, Together(Hold(share, inputs)...));
  __syncthreads();  // Else nvcc uses the first packs before it asks for the last.
  program(row);
}

template <int N, int K, bool kHasTeam, class Operand>
__device__ __forceinline__ void Prefetch(const RowShare<N, K, kHasTeam>& share,
                                         const Operand& operand) {
  if constexpr (requires { operand.Address(Position{}); }) {
    // One request brings a sector, which holds at least 16 bytes' worth of the threads' packs.
    constexpr int kEach = N * sizeof(typename Operand::Value),
                  kTogether = kEach < 16 ? 16 / kEach : 1;
#pragma unroll
    for (int k = 0; k < K; k += kTogether) {
      const int col = share.first + (k + threadIdx.x % kTogether) * share.group * N;
      if (col < share.cols)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(operand.Address({share.row, col})));
    }
  }
}

/// For a row that only a team can hold. The next row is on its way while the blocks wait for each
/// other.
template <int N, int K, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kBlockSize, sizeof...(Inputs) == 1 ? 3 : 2)
    TeamRowKernel(Extent extent, Teams teams, Program program, Output output, Inputs... inputs) {
  AwaitEarlierWork();
  Team team(teams);
  for (int64 index = team.Index(); index < extent.rows; index += team.Count()) {
    const RowShare<N, K, true> share(index, extent.cols, &team);
    const HeldRow row(share, output, Together(Hold(share, inputs)...));
    if (const int64 next = index + team.Count(); next < extent.rows)
      (Prefetch(RowShare<N, K, true>(next, extent.cols, &team), inputs), ...);
    __syncthreads();
    program(row);
  }
}

/// For a row too long to hold. A team passes over it once for each step of the program.
template <int N, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kMaxBlockSize)
    StreamedRowKernel(Extent extent, Teams teams, Program program, Output output,
                      Inputs... inputs) {
  AwaitEarlierWork();
  constexpr int kUnroll = N == 1 ? 2 * kReduceUnroll : kReduceUnroll;
  Team team(teams);
  const int64 first = team.Member() * N, step = team.Threads() * N;
  for (int64 index = team.Index(); index < extent.rows; index += team.Count()) {
    const auto in_row = [index](int64 col) { return Position{index, col}; };
    const auto reduce = [&](auto reducer) {
      return team.Merge(reducer,
                        OwnTotal<N, kUnroll>(in_row, first, step, extent.cols, reducer, inputs...));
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

/// Block b takes piece b % pieces of row b / pieces.
template <int N, class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize, N == 1 ? 4 : 0)
    RowPieceKernel(int64 cols, uint32 pieces, int64 piece_length, Reducer reducer, Sink sink,
                   Operands... operands) {
  AwaitEarlierWork();
  const int64 row = blockIdx.x / pieces, begin = blockIdx.x % pieces * piece_length;
  const auto total = ReduceStrided<N, kUnrollOf<N, Operands...>>(
      [row](int64 col) {
        return Position{row, col};
      },
      begin + threadIdx.x * N, kBlockSize * N, min(cols, begin + piece_length), kBlockSize, reducer,
      operands...);
  if (threadIdx.x == 0) sink(blockIdx.x, total);
}

}  // namespace kaldi::internal::gpu
