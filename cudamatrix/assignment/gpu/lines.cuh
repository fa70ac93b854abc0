// Reductions of lines on the GPU. assignment/ops/loops.h describes them.
#pragma once

#include "cudamatrix/assignment/gpu/loops.h"
#include "cudamatrix/gpu/layouts.cuh"
#include "kernels/cuda/groups.cuh"

namespace kaldi::internal::assign {

template <class Program>
concept ReadsPacks = requires(Program program, LineShape shape) {
  program.HasPacks(shape);
};

template <class Program, int N>
using TermsOf = Pack<typename Program::Reducer::Value, N>;

/// A pack of terms, or else one from each of N lines. Those past the last line repeat it.
template <int N, bool kPacked, class Program>
__device__ __forceinline__ TermsOf<Program, N> ReadTerms(const Program& program, Line line,
                                                         int32 spacing, int32 last, int32 along) {
  if constexpr (kPacked) {
    return program.template Terms<N>(line, along);
  } else {
    TermsOf<Program, N> terms;
#pragma unroll
    for (int n = 0; n < N; ++n) {
      terms.at[n] =
          program.Term({line.slice, line.fixed, min(line.across + n * spacing, last)}, along);
    }
    return terms;
  }
}

/// Calls add(read(at), at) for at = first, first + step, ... with several reads in flight. The
/// last few go one at a time, unless kOverlapsLast.
template <int kInFlight, bool kOverlapsLast, class Read, class Add>
__device__ __forceinline__ void AddInOrder(int32 first, int32 step, int32 end, const Read& read,
                                           const Add& add) {
#pragma unroll 1
  for (; first + (kInFlight - 1) * step < end; first += kInFlight * step) {
    decltype(read(0)) terms[kInFlight];
#pragma unroll
    for (int n = 0; n < kInFlight; ++n) terms[n] = read(first + n * step);
#pragma unroll
    for (int n = 0; n < kInFlight; ++n) add(terms[n], first + n * step);
  }
  if constexpr (kOverlapsLast) {
    decltype(read(0)) terms[kInFlight];
#pragma unroll
    for (int n = 0; n < kInFlight - 1; ++n) {
      if (first + n * step < end) terms[n] = read(first + n * step);
    }
#pragma unroll
    for (int n = 0; n < kInFlight - 1; ++n) {
      if (first + n * step < end) add(terms[n], first + n * step);
    }
  } else {
#pragma unroll 1
    for (; first < end; first += step) add(read(first), first);
  }
}

constexpr int kLineThreads = 128;

/// A thread takes N whole lines: a pack of them, or else ones that are `threads_across` apart.
template <int N, bool kPacked, class Program>
__global__ void __launch_bounds__(kLineThreads)
    SideBySideKernel(uint32 first_block, LineShape shape, int32 threads_across, Program program) {
  gpu::AwaitEarlierWork();
  const int64 thread = int64{first_block + blockIdx.x} * kLineThreads + threadIdx.x;
  const int64 stack_row = thread / threads_across;
  if (stack_row >= int64{shape.slices} * shape.fixed) return;
  const auto place = static_cast<int32>(thread - stack_row * threads_across);
  const int32 spacing = kPacked ? 1 : threads_across;
  const Line line{static_cast<int32>(LowWord(stack_row) / shape.fixed),
                  static_cast<int32>(LowWord(stack_row) % shape.fixed),
                  kPacked ? place * N : place};

  const auto reducer = program.ReducerOf(line.slice);
  typename Program::Reducer::Total totals[N];
#pragma unroll
  for (auto& total : totals) total = reducer.Start();
  // A thread runs long, so a block that must wait for a place delays the end by much. Packs of
  // floats have enough bytes in flight with few registers, which lets the most blocks in.
  constexpr bool kIsLean = kPacked && N == 4;
  AddInOrder<kIsLean ? 4 : 8, !kIsLean>(
      0, 1, shape.along,
      [&](int32 along) {
        return ReadTerms<N, kPacked>(program, line, spacing, shape.across - 1, along);
      },
      [&](const TermsOf<Program, N>& terms, int32 along) {
#pragma unroll
        for (int n = 0; n < N; ++n) totals[n] = reducer.Add(totals[n], terms.at[n], along);
      });
#pragma unroll
  for (int n = 0; n < N; ++n) {
    const int32 across = line.across + n * spacing;
    if (across < shape.across)
      program.Store({line.slice, line.fixed, across}, reducer.Result(totals[n]));
  }
}

/// Merges neighbouring lanes until each thread is left with one of its N lines, and says which.
template <int N, class Reducer>
__device__ __forceinline__ int TradeLines(const Reducer& reducer,
                                          typename Reducer::Total (&totals)[N]) {
  int kept = 0;
#pragma unroll
  for (int half = N / 2, distance = 1; half > 0; half /= 2, distance *= 2) {
    const bool is_upper = (threadIdx.x & distance) != 0;
    kept += is_upper ? half : 0;
#pragma unroll
    for (int n = 0; n < half; ++n) {
      const auto low = totals[n], high = totals[n + half];
      const auto other = gpu::FromPartner(is_upper ? low : high, distance);
      totals[n] = reducer.Merge(is_upper ? other : low, is_upper ? high : other);
    }
  }
  return kept;
}

/// A thread takes a pack of N lanes of one line, or else one lane of N lines. A block's lines
/// differ only in `across`, and neighbouring blocks in `fixed`.
template <int N, bool kPacked, class Program>
__global__ void __launch_bounds__(kLineThreads)
    InLanesKernel(uint32 first_block, LineShape shape, uint32 blocks_across, Program program) {
  gpu::AwaitEarlierWork();
  constexpr int kLanesEach = kPacked ? N : 1, kLinesEach = N / kLanesEach;
  constexpr int kGroup = kLanes / kLanesEach;
  const uint32 block = first_block + blockIdx.x, band = block / shape.fixed;
  int32 across =
      (band % blocks_across * (kLineThreads / kGroup) + threadIdx.x / kGroup) * kLinesEach;
  const Line line{static_cast<int32>(band / blocks_across), static_cast<int32>(block % shape.fixed),
                  min(across, shape.across - 1)};
  if (__all_sync(~0U, across >= shape.across)) return;

  const auto reducer = program.ReducerOf(line.slice);
  typename Program::Reducer::Total totals[N];
#pragma unroll
  for (auto& total : totals) total = reducer.Start();
  AddInOrder<N == 4 ? 2 : 4, false>(
      threadIdx.x % kGroup * kLanesEach, kLanes, shape.along,
      [&](int32 along) { return ReadTerms<N, kPacked>(program, line, 1, shape.across - 1, along); },
      [&](const TermsOf<Program, N>& terms, int32 along) {
#pragma unroll
        for (int n = 0; n < N; ++n)
          totals[n] = reducer.Add(totals[n], terms.at[n], along + n % kLanesEach);
      });
#pragma unroll
  for (int distance = 1; distance < kLanesEach; distance *= 2) {
#pragma unroll
    for (int n = 0; n < N; n += 2 * distance)
      totals[n] = reducer.Merge(totals[n], totals[n + distance]);
  }
  if constexpr (!kPacked) across += TradeLines(reducer, totals);
#pragma unroll
  for (int distance = kLinesEach; distance < kGroup; distance *= 2)
    totals[0] = reducer.Merge(totals[0], gpu::FromPartner(totals[0], distance));
  if (threadIdx.x % kGroup < kLinesEach && across < shape.across)
    program.Store({line.slice, line.fixed, across}, reducer.Result(totals[0]));
}

/// Costs that are computed take no memory, so nothing else bounds how long a launch lasts.
template <class Kernel, class... Arguments>
void LaunchInParts(Kernel kernel, int64 blocks, LineShape shape, const Arguments&... arguments) {
  constexpr double kTermsOfMultiprocessor = 1 << 26;
  if (blocks > UINT32_MAX) gpu::ThrowCudaError(cudaErrorInvalidConfiguration, "launching a kernel");
  const double terms = static_cast<double>(shape.Lines()) * shape.along;
  const double launches = terms / kTermsOfMultiprocessor / gpu::Card::Current().Multiprocessors();
  const int64 at_once = DivideRoundingUp(blocks, static_cast<int64>(launches) + 1);
  for (int64 first = 0; first < blocks; first += at_once) {
    gpu::Launch(kernel, std::min(at_once, blocks - first), kLineThreads, LowWord(first), shape,
                arguments...);
  }
}

template <bool kPacked, class Program>
void LaunchLines(LineShape shape, const Program& program) {
  constexpr int N = Program::kWidth;
  const int64 stack_rows = int64{shape.slices} * shape.fixed;
  if constexpr (Program::kAlong) {
    const int64 blocks_across = DivideRoundingUp(shape.across, kLineThreads * N / kLanes);
    LaunchInParts(InLanesKernel<N, kPacked, Program>, stack_rows * blocks_across, shape,
                  LowWord(blocks_across), program);
  } else {
    const auto threads_across = static_cast<int32>(DivideRoundingUp(shape.across, N));
    LaunchInParts(SideBySideKernel<N, kPacked, Program>,
                  DivideRoundingUp(stack_rows * threads_across, kLineThreads), shape,
                  threads_across, program);
  }
}

template <class Program>
void LaunchInPacksIfPossible(LineShape shape, const Program& program) {
  program.HasPacks(shape) ? LaunchLines<true>(shape, program) : LaunchLines<false>(shape, program);
}

template <class Program>
void GpuLoops::Lines(LineShape shape, Program program) {
  if constexpr (ReadsPacks<Program>) {
    program.CanShare() ? LaunchInPacksIfPossible(shape, program.Sharing())
                       : LaunchInPacksIfPossible(shape, program);
  } else {
    LaunchLines<false>(shape, program);
  }
}

}  // namespace kaldi::internal::assign
