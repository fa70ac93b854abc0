// How the CPU patterns split their work over threads, and pick an instruction set.
#pragma once

#include <algorithm>

#include "base/integer-math.h"
#include "base/thread-pool.h"
#include "kernels/span.h"

// An output may be exactly one of the inputs, which the compiler cannot tell from a partial
// overlap.
#ifdef __clang__
#define CUMATRIX_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define CUMATRIX_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

#ifdef __x86_64__
#define CUMATRIX_TARGET_AVX2 gnu::target("avx2,fma")
#else
#define CUMATRIX_TARGET_AVX2
#endif

namespace kaldi::internal::cpu {

/// Tasks are cut by size alone, so that sums do not depend on the number of threads.
constexpr int64 kChunkElements = int64{1} << 15;
/// Below this, waking a thread costs more than it saves.
constexpr int64 kMinParallelElements = int64{1} << 16;

/// A variable, since a short call cannot afford to ask. Static initialisers may still find it
/// false, which changes no result.
extern const bool kHasAvx2;
/// Whether this CPU has AVX2 and FMA, and CUMATRIX_NO_AVX2 is not set.
inline bool UseAvx2() { return kHasAvx2; }

template <class Work, class... Arguments>
[[gnu::flatten, gnu::noinline, CUMATRIX_TARGET_AVX2]] auto RunWithAvx2(Work work,
                                                                       Arguments... arguments) {
  return work(arguments...);
}

/// Whether a call can go straight to its loop, with its arguments still in registers.
inline bool IsOneShortRun(Extent extent) {
  return extent.rows == 1 && extent.cols <= kChunkElements && UseAvx2();
}

/// Calls task(0) to task(count - 1), which together cover `elements`, compiled for this CPU.
template <class Task>
void ForEachTask(int64 elements, int64 count, const Task& task) {
  const auto run = [&task, avx2 = UseAvx2()](int64 index) {
    avx2 ? RunWithAvx2<const Task&>(task, index) : task(index);
  };
  if (elements >= kMinParallelElements) return ParallelFor(count, run);
  for (int64 index = 0; index < count; ++index) run(index);
}

/// Calls work() on this thread, compiled for this CPU.
template <class Work>
void RunSerially(const Work& work) {
  ForEachTask(0, 1, [&](int64 /*index*/) { work(); });
}

/// Calls body(begin, end) on pieces of [0, count), where each item stands for `weight` elements.
template <class Body>
void ForEachChunk(int64 count, const Body& body, int64 weight = 1) {
  const int64 step = DivideRoundingUp(kChunkElements, weight);
  ForEachTask(count * weight, DivideRoundingUp(count, step),
              [&](int64 index) { body(index * step, std::min(count, (index + 1) * step)); });
}

/// Splits the elements [begin, end) at row ends, and calls body(start position, length) on each
/// run.
template <class Body>
void ForEachRun(Extent extent, int64 begin, int64 end, const Body& body) {
  Position start{0, begin};
  if (begin >= extent.cols) start = {begin / extent.cols, begin % extent.cols};
  while (begin < end) {
    const int64 length = std::min(extent.cols - start.col, end - begin);
    body(start, length);
    begin += length;
    start = {start.row + 1, 0};
  }
}

}  // namespace kaldi::internal::cpu
