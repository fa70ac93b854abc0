// Cuts each pass into tasks for the threads, and each task into tiles.
#include "cudamatrix/expr/cpu/run.h"

#include <atomic>

#include "base/interruption.h"
#include "cudamatrix/expr/cpu/worker.h"
#include "cudamatrix/expr/fills.h"
#include "cudamatrix/expr/sources.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::fusion::cpu {
namespace {

constexpr int64 kTaskElements = int64{1} << 14;

/// The positions from the `first` on, counted along the rows.
Tile FlatTile(Extent extent, int64 first, int64 count) {
  return {{first / extent.cols, first % extent.cols}, count, 0, extent.cols};
}

/// Where the totals of these rows go, or of these columns.
Tile OfRows(int64 first, int64 count) { return {{first, 0}, count, 0, 1}; }
Tile OfColumns(int64 first, int64 count) { return {{0, first}, count, first, first + count}; }

int64 WidestOf(std::span<const Pass> passes) {
  int64 widest = 1;
  for (const Pass& pass : passes) widest = std::max(widest, pass.extent.cols);
  return widest;
}

template <class Real>
class Runner {
 public:
  Runner(const Plan& plan, const Graph& graph) : plan_(plan), graph_(graph), memory_(plan, graph) {
    workers_.emplace_back(plan, memory_);
  }

  void RunAll(const RandomSource* sources, int64 states) {
    memory_.sources = sources;
    for (auto first = plan_.passes.begin(); first != plan_.passes.end();) {
      const auto end = std::find_if_not(first + 1, plan_.passes.end(),
                                        [](const Pass& pass) { return pass.joins_previous; });
      const Pass& pass = *first;
      FindStreams({first, end});
      if (end - first > 1 || (pass.over == Over::kEachRow && pass.extent.cols <= kTaskElements)) {
        RunByRows({first, end});
      } else if (pass.draws_apart) {
        DrawApart(Cpu{}, pass, graph_, memory_.arrays, sources[pass.steps.back().source]);
      } else if (pass.over == Over::kEachColumn) {
        RunByBands(pass);
      } else if (pass.over != Over::kNothing) {
        RunByLanes(pass);
      } else if (IsBestInBlocks(pass)) {
        RunByBlocks(pass);
      } else {
        RunFlat(pass, pass.follows_states ? states : kMostElements);
      }
      first = end;
    }
  }

 private:
  /// Those of the widest passes, if they are too large for the cache and have few gaps.
  void FindStreams(std::span<const Pass> passes) {
    constexpr int64 kLeastElements = int64{1} << 16;
    streams_.clear();
    const int64 cols = WidestOf(passes);
    if (passes[0].extent.rows * cols < kLeastElements) return;
    const auto add = [&](const Place& place) {
      const Access access = memory_.arrays[place];
      const bool is_whole =
          access.col_step != 0 &&
          (passes[0].extent.rows == 1 || (access.row_step >= cols && access.row_step < 2 * cols));
      const auto is_same = [&](const Stream& other) { return other.access.data == access.data; };
      if (is_whole && !place.is_turned && access.data != nullptr &&
          std::ranges::none_of(streams_, is_same))
        streams_.push_back({access, BytesOf(access.type)});
    };
    for (const Pass& pass : passes) {
      for (const Store& store : pass.stores) add(store.place);
      for (const Step& step : pass.steps) {
        if (step.op == Op::kArray) add(step.place);
      }
    }
  }

  /// Calls task(a worker, index) for each index below `count`.
  template <class Task>
  void ForEachTask(std::span<const Pass> passes, int64 count, const Task& task) {
    constexpr double kStepsOfPlainCall = 4;
    double work = 0;
    for (const Pass& pass : passes)
      work += static_cast<double>(SizeOf(pass.extent)) * static_cast<double>(pass.steps.size() + 2);
    if (count == 1 || work < kStepsOfPlainCall * internal::cpu::kMinParallelElements) {
      for (int64 index = 0; index < count; ++index) task(workers_[0], index);
      return ThrowIfInterrupted();
    }
    const int64 threads = std::min<int64>(GetNumCpuThreads(), count);
    while (std::ssize(workers_) < threads) workers_.emplace_back(plan_, memory_);
    std::atomic<int64> next{0};
    ParallelFor(threads, [&](int64 thread) {
      for (int64 index = next++; index < count && !IsInterrupted(); index = next++)
        task(workers_[thread], index);
    });
  }

  /// Runs the tiles from position `begin` to `end`, and after each calls use(its offset, count).
  template <class Use>
  static void RunRange(Worker<Real>& worker, const Pass& pass, int64 begin, int64 end,
                       const Use& use) {
    for (int64 first = begin; first < end; first += kTile) {
      const int64 count = std::min(kTile, end - first);
      worker.Run(pass, FlatTile(pass.extent, first, count));
      use(first - begin, count);
    }
  }
  static void RunRange(Worker<Real>& worker, const Pass& pass, int64 begin, int64 end) {
    RunRange(worker, pass, begin, end, [](int64 /*offset*/, int64 /*count*/) {});
  }

  /// RunRange, which fetches ahead, and at its end the positions from `later` on.
  template <class Use>
  void Sweep(Worker<Real>& worker, const Pass& pass, int64 begin, int64 end, int64 later,
             const Use& use) const {
    constexpr int64 kAhead = 2 * kTile;
    for (int64 first = begin; first < end; first += kAhead) {
      const int64 next = first + kAhead < end ? first + kAhead : later;
      worker.Expect(streams_, pass.extent.cols, next, std::min(SizeOf(pass.extent), next + kAhead));
      RunRange(worker, pass, first, std::min(end, first + kAhead),
               [&](int64 offset, int64 count) { use(first - begin + offset, count); });
    }
  }

  /// Positions that are `period` apart go to one task, in rising order.
  void RunFlat(const Pass& pass, int64 period) {
    const int64 size = SizeOf(pass.extent), lanes = std::min(size, period);
    const int64 piece = size > period ? kTaskLanes : kTaskElements;
    ForEachTask({&pass, 1}, DivideRoundingUp(lanes, piece), [&](Worker<Real>& worker, int64 index) {
      const int64 width = std::min(piece, lanes - index * piece);
      for (int64 first = index * piece; first < size && !IsInterrupted(); first += period)
        Sweep(worker, pass, first, std::min(size, first + width),
              size > period ? first + period : first + width,
              [](int64 /*offset*/, int64 /*count*/) {});
    });
  }

  /// A transposed matrix is best read in blocks, but draws need their positions in a line.
  bool IsBestInBlocks(const Pass& pass) const {
    const auto is_across = [&](const Step& step) {
      if (step.op != Op::kArray || !step.place.is_turned) return false;
      const Access access = memory_.arrays[step.place];
      return access.col_step > 1 && access.row_step != 0;
    };
    return std::ranges::any_of(pass.steps, is_across) &&
           std::ranges::count(pass.steps, Op::kDraw, &Step::op) == 0;
  }

  void RunByBlocks(const Pass& pass) {
    constexpr int64 kHeight = 16, kTaskCols = kTaskElements / kHeight;
    const auto [rows, cols] = pass.extent;
    const int64 width = std::min(cols, kTile / std::min(rows, kHeight)), height = kTile / width;
    const int64 across = DivideRoundingUp(cols, kTaskCols);
    const int64 down = height * std::max<int64>(1, kTaskElements / (height * cols));
    const auto task = [&, all = pass.extent](Worker<Real>& worker, int64 index) {
      const Position corner{index / across * down, index % across * kTaskCols};
      const int64 bottom = std::min(all.rows, corner.row + down);
      const int64 edge = std::min(all.cols, corner.col + kTaskCols);
      for (int64 top = corner.row; top < bottom; top += height) {
        for (int64 left = corner.col; left < edge; left += width) {
          const int64 right = std::min(edge, left + width);
          worker.Run(pass,
                     {{top, left}, std::min(height, bottom - top) * (right - left), left, right});
        }
      }
    };
    ForEachTask({&pass, 1}, DivideRoundingUp(rows, down) * across, task);
  }

  void RunByRows(std::span<const Pass> passes) {
    const int64 rows = passes[0].extent.rows, widest = WidestOf(passes);
    const int64 at_once = widest <= kTile ? kTile / widest * (kJoinedElements / kTile)
                                          : std::max<int64>(1, kJoinedElements / widest);
    const int64 each = at_once * DivideRoundingUp(kTaskElements, at_once * widest);
    ForEachTask(passes, DivideRoundingUp(rows, each), [&](Worker<Real>& worker, int64 index) {
      const int64 end = std::min(rows, (index + 1) * each);
      for (int64 row = index * each; row < end; row += at_once) {
        worker.HoldFrom(row);
        worker.Expect(streams_, widest, (row + at_once) * widest,
                      std::min(rows, row + 2 * at_once) * widest);
        for (const Pass& pass : passes) RunRows(worker, pass, row, std::min(end, row + at_once));
      }
    });
  }

  static void RunRows(Worker<Real>& worker, const Pass& pass, int64 begin, int64 end) {
    const int64 cols = pass.extent.cols;
    if (pass.totals.empty()) return RunRange(worker, pass, begin * cols, end * cols);
    const int64 at_once = std::max<int64>(1, kTile / cols);
    for (int64 row = begin; row < end; row += at_once) {
      const int64 rows = std::min(at_once, end - row);
      RunRange(worker, pass, row * cols, (row + rows) * cols, [&](int64 offset, int64 count) {
        for (size_t t = 0; t < pass.totals.size(); ++t) {
          LoopsOf<Real>(pass.totals[t].reducer)
              .fold(worker.ValuesOf(pass.totals[t].step), rows, rows == 1 ? count : cols,
                    worker.Scratch(t) + offset / kSegment);
        }
      });
      for (size_t t = 0; t < pass.totals.size(); ++t) {
        FoldRows(pass.totals[t].reducer, {DivideRoundingUp(cols, kSegment), 1}, worker.Scratch(t));
        worker.Deliver(pass.totals[t], cols, OfRows(row, rows), worker.Scratch(t));
      }
    }
  }

  /// lanes(t)[i] = the total t of positions begin + i, begin + i + period, ... before `end`.
  template <class Lanes>
  void MergeRanges(Worker<Real>& worker, const Pass& pass, int64 begin, int64 width, int64 period,
                   int64 end, const Lanes& lanes) {
    for (size_t t = 0; t < pass.totals.size(); ++t)
      std::fill_n(lanes(t), width, LoopsOf<Real>(pass.totals[t].reducer).identity);
    for (int64 first = begin; first < end && !IsInterrupted(); first += period) {
      Sweep(worker, pass, first, std::min(end, first + width), first + period,
            [&](int64 offset, int64 count) {
              for (size_t t = 0; t < pass.totals.size(); ++t) {
                LoopsOf<Real>(pass.totals[t].reducer)
                    .merge(worker.ValuesOf(pass.totals[t].step), count, lanes(t) + offset);
              }
            });
    }
  }

  /// For long rows, and for everything as one row.
  void RunByLanes(const Pass& pass) {
    const int64 lines = pass.over == Over::kEachRow ? pass.extent.rows : 1;
    const int64 length = SizeOf(pass.extent) / lines, lanes = std::min(length, kLanes);
    const int64 segments = DivideRoundingUp(lanes, kSegment);
    const int64 pieces = DivideRoundingUp(lanes, kTaskLanes);
    const Buffer buffer("Evaluate", CpuDevice(), {std::ssize(pass.totals) * lines, segments},
                        sizeof(double));
    const auto partials = [&](int64 total, int64 line) {
      return buffer.As<double>() + (total * lines + line) * segments;
    };
    ForEachTask({&pass, 1}, lines * pieces, [&](Worker<Real>& worker, int64 index) {
      const int64 line = index / pieces, lane = index % pieces * kTaskLanes;
      const int64 begin = line * length + lane, width = std::min(kTaskLanes, lanes - lane);
      const auto fold = [&](int64 offset, int64 count, const auto& values_of) {
        for (int64 t = 0; t < std::ssize(pass.totals); ++t) {
          const auto* values = values_of(t);
          LoopsOf<std::remove_cvref_t<decltype(*values)>>(pass.totals[t].reducer)
              .fold(values, 1, count, partials(t, line) + (lane + offset) / kSegment);
        }
      };
      if (length == lanes) {
        return Sweep(
            worker, pass, begin, begin + width, begin + width, [&](int64 offset, int64 count) {
              fold(offset, count, [&](int64 t) { return worker.ValuesOf(pass.totals[t].step); });
            });
      }
      MergeRanges(worker, pass, begin, width, kLanes, (line + 1) * length,
                  [&](size_t t) { return worker.Scratch(t); });
      for (int64 offset = 0; offset < width; offset += kSegment)
        fold(offset, kSegment, [&](int64 t) { return worker.Scratch(t) + offset; });
    });
    for (int64 t = 0; t < std::ssize(pass.totals); ++t) {
      for (int64 line = 0; line < lines; ++line) {
        FoldRows(pass.totals[t].reducer, {segments, 1}, partials(t, line));
        workers_[0].Deliver(pass.totals[t], length, OfRows(line, 1), partials(t, line));
      }
    }
  }

  void RunByBands(const Pass& pass) {
    const int64 rows = pass.extent.rows, cols = pass.extent.cols;
    const Bands bands(pass.extent);
    const int64 period = bands.lines * cols, strips = DivideRoundingUp(period, kTaskLanes);
    const Extent partial{bands.count * bands.lines, cols};
    const bool needs_fold = partial.rows > 1;
    const Buffer buffer("Evaluate", CpuDevice(),
                        {needs_fold ? std::ssize(pass.totals) : 0, SizeOf(partial)},
                        sizeof(double));
    const auto partials = [&](size_t total) {
      return buffer.As<double>() + static_cast<int64>(total) * SizeOf(partial);
    };
    ForEachTask({&pass, 1}, bands.count * strips, [&](Worker<Real>& worker, int64 index) {
      const int64 band = index / strips, left = index % strips * kTaskLanes;
      const int64 width = std::min(kTaskLanes, period - left);
      MergeRanges(worker, pass, band * bands.height * cols + left, width, period,
                  std::min(rows, (band + 1) * bands.height) * cols, [&](size_t t) {
                    return needs_fold ? partials(t) + band * period + left : worker.Scratch(t);
                  });
      for (size_t t = 0; t < pass.totals.size() && !needs_fold; ++t)
        worker.Deliver(pass.totals[t], rows, OfColumns(left, width), worker.Scratch(t));
    });
    for (size_t t = 0; t < pass.totals.size() && needs_fold; ++t) {
      FoldRows(pass.totals[t].reducer, partial, partials(t));
      workers_[0].Deliver(pass.totals[t], rows, OfColumns(0, cols), partials(t));
    }
  }

  const Plan& plan_;
  const Graph& graph_;
  Memory<Real> memory_;
  std::vector<Worker<Real>> workers_;
  std::vector<Stream> streams_;
};

template <class Real>
void RunIn(const Plan& plan, const Graph& graph, Generator* generator) {
  Runner<Real> runner(plan, graph);
  if (plan.fills.empty()) return runner.RunAll(nullptr, 0);
  WithSources(plan, !portable::kIsFloat<Real>, CpuDevice(), generator,
              [&](const RandomSource* sources) {
                runner.RunAll(sources, generator->Options().max_states);
              });
}

}  // namespace

void Run(const Plan& plan, const Graph& graph, Generator* generator) {
  (graph.structure.setting.is_double ? RunIn<double> : RunIn<float>)(plan, graph, generator);
}

}  // namespace kaldi::internal::fusion::cpu
