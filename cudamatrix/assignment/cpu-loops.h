// The loops of loops.h on the CPU.
#pragma once

#include <algorithm>
#include <array>

#include "base/interruption.h"
#include "cudamatrix/assignment/ops/loops.h"
#include "cudamatrix/assignment/ops/minima.h"
#include "matrix/cpu/tasks.h"
#include "matrix/device.h"

namespace kaldi::internal::assign {

/// The group of one thread.
struct Solo {
  template <class Visit>
  void ForEach(int32 count, Visit visit) const {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int32 n = 0; n < count; ++n) visit(n);
  }
  template <class Work>
  void Once(Work work) const {
    work();
  }
  static bool Owns(int32 /*position*/) { return true; }

  template <class T, class Visit>
  void Scan(const T* values, int32 count, Visit visit) const {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int32 n = 0; n < count; ++n) visit(n, values[n]);
  }

  /// A piece at a time, so that all but the search of a winning piece is vectorised.
  template <class T, class Visit>
  Candidate Least(const T* values, int32 count, Visit visit) const {
    constexpr int32 kPiece = 128;
    Candidate least{kInfinity<double>, INT32_MAX};
    std::array<double, kPiece> offered;
    std::array<int32, kPiece> ranks;
    for (int32 start = 0; start < count; start += kPiece) {
      const int32 length = std::min(kPiece, count - start);
      int64 rivals = 0;
      CUMATRIX_INDEPENDENT_ITERATIONS
      for (int32 n = 0; n < length; ++n) {
        const Candidate candidate = visit(start + n, values[start + n]);
        offered[n] = candidate.value;
        ranks[n] = candidate.rank;
        rivals += candidate.value <= least.value ? 1 : 0;
      }
      for (int32 n = 0; n < length && rivals > 0; ++n)
        least = std::min(least, Candidate{offered[n], ranks[n]});
    }
    return {least.value + 0.0, least.rank};  // As on the GPU, zero loses its sign.
  }
};

struct CpuLoops {
  static constexpr int32 kStepsBetweenChecks = 4096;

  template <class Program>
  static void Lines(LineShape shape, Program program) {
    const auto run = [=](int64 begin, int64 end) {
      for (int64 stack_row = begin; stack_row < end; ++stack_row) {
        const Line first{static_cast<int32>(stack_row / shape.fixed),
                         static_cast<int32>(stack_row % shape.fixed), 0};
        if constexpr (Program::kAlong) {
          InLanes(shape, first, program);
        } else {
          SideBySide(shape, first, program);
        }
      }
    };
    cpu::ForEachChunk(int64{shape.slices} * shape.fixed, run, int64{shape.across} * shape.along);
  }

  template <class Program>
  static void ThreadGroups(GroupShape shape, Program program,
                           int32 steps_at_once = kStepsBetweenChecks) {
    const int64 bytes = RoundUp(static_cast<int64>(shape.scratch_bytes), 64);
    const Buffer scratch("an assignment", CpuDevice(), {shape.items, bytes}, 1);
    const auto run = [&](int64 begin, int64 end) {
      if (IsInterrupted()) return;
      for (auto item = static_cast<int32>(begin); item < end; ++item) {
        Stint stint{false, steps_at_once};
        while (!program(Solo{}, item, scratch.As<char>() + begin * bytes, stint)) {
          if (IsInterrupted()) return;
          stint.resumes = true;
        }
      }
    };
    cpu::ForEachChunk(shape.items, run, int64{8} * shape.width * shape.width);
    ThrowIfInterrupted();
  }

 private:
  // Programs come by value, so that the compiler knows that no store changes them.
  template <class Program>
  static void SideBySide(LineShape shape, Line first, Program program) {
    constexpr int32 kStrip = 512;
    const auto reducer = program.ReducerOf(first.slice);
    std::array<typename Program::Reducer::Total, kStrip> totals;
    for (int32 left = 0; left < shape.across; left += kStrip) {
      const int32 width = std::min(kStrip, shape.across - left);
      const auto line = [=](int32 n) { return Line{first.slice, first.fixed, left + n}; };
      std::fill_n(totals.begin(), width, reducer.Start());
      for (int32 along = 0; along < shape.along; ++along) {
        CUMATRIX_INDEPENDENT_ITERATIONS
        for (int32 n = 0; n < width; ++n)
          totals[n] = reducer.Add(totals[n], program.Term(line(n), along), along);
      }
      for (int32 n = 0; n < width; ++n) program.Store(line(n), reducer.Result(totals[n]));
    }
  }

  template <class Program>
  static void InLanes(LineShape shape, Line line, Program program) {
    const auto reducer = program.ReducerOf(line.slice);
    std::array<typename Program::Reducer::Total, kLanes> lanes;
    for (; line.across < shape.across; ++line.across) {
      lanes.fill(reducer.Start());
      for (int32 done = 0; done < shape.along; done += kLanes) {
        const int32 width = std::min(kLanes, shape.along - done);
        CUMATRIX_INDEPENDENT_ITERATIONS
        for (int32 n = 0; n < width; ++n)
          lanes[n] = reducer.Add(lanes[n], program.Term(line, done + n), done + n);
      }
      for (int32 left = kLanes / 2; left > 0; left /= 2) {
        for (int32 n = 0; n < left; ++n) lanes[n] = reducer.Merge(lanes[2 * n], lanes[2 * n + 1]);
      }
      program.Store(line, reducer.Result(lanes[0]));
    }
  }
};

}  // namespace kaldi::internal::assign
