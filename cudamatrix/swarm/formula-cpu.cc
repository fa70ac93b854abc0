#include "cudamatrix/swarm/formula-cpu.h"

#include "cudamatrix/swarm/cpu-evaluate.h"

namespace kaldi::internal::swarm {
namespace {

using fusion::cpu::kBlock;

/// What lies in a block after the last element. A stale value might be a slow one.
template <class Real>
void PadFormulaBlock(Real* tile, int32 count) {
  std::fill(tile + count, tile + RoundUp(count, kBlock), tile[0]);
}

/// Adds a tile's terms to the slots, and sets the totals of the points that end in it.
template <class Real, Reducer kWhich>
void TallyFormulaTile(const Real* terms, FormulaTile tile, int32 length, int lanes, void* memory,
                      Real* totals) {
  using Total = Tally<Real, kWhich>;
  cpu::RunSerially([=] {
    auto* slots = static_cast<Total*>(memory);
    const int32 width = kQuad * lanes;
    for (int32 p = 0; p < tile.points; ++p) {
      if (tile.first == 0) std::fill_n(slots, width, Total::OfNone());
      for (int32 done = 0; done < tile.count; done += width) {
        Total* into = slots + (tile.first & (width - 1));
        const Real* from = terms + p * tile.count + done;
        const int32 count = std::min(width, tile.count - done);
        CUMATRIX_INDEPENDENT_ITERATIONS
        for (int32 j = 0; j < count; ++j) into[j] = into[j] + Total{{from[j]}};
      }
      if (tile.first + tile.count == length)
        totals[tile.point + p] = SumOfSlots(slots, lanes).at[0];
    }
  });
}

}  // namespace

template <class Real>
CpuFormula<Real>::CpuFormula(const FormulaProgram& program)
    : program_(program),
      schedule_(program.Schedule()),
      lanes_(LanesFor(program.Weight())),
      constants_(program.NumSteps()) {
  for (const int32 result : program.results)
    result_passes_.push_back(program.PassFor(program[result].length, {result}));
  for (int32 s = 0; s < program.NumSteps(); ++s) {
    const FormulaStep& step = program[s];
    if (step.kind == FormulaStep::kNumber) {
      numbers_.push_back(s);
      constants_[s].assign(kBlock, static_cast<Real>(step.Number()));
    } else if (step.kind == FormulaStep::kColumn) {
      const std::vector<double>& column = program.ColumnOf(s);
      constants_[s].resize(RoundUp(std::max(step.length, kFormulaTile), kBlock));
      for (size_t i = 0; i < constants_[s].size(); ++i)
        constants_[s][i] = static_cast<Real>(column[i < column.size() ? i : i % column.size()]);
    }
  }
}

template <class Real>
void CpuFormula<Real>::Run(const FormulaPass& pass, const Span<Real>& points, FormulaTile tile,
                           FormulaRoom<Real>* room) const {
  const int32 count = tile.points * tile.count;
  const int64 blocks = DivideRoundingUp(count, kBlock);
  for (const int32 s : pass.steps) {
    const FormulaStep& step = program_[s];
    Real* const own = room->TileOf(s);
    const Real* data = own;
    if (step.kind == FormulaStep::kFunction) {
      loops_[static_cast<size_t>(step.function)](room->values.data(), step.arguments.data(), blocks,
                                                 own, reinterpret_cast<const char*>(own));
    } else if (step.kind == FormulaStep::kColumn) {
      data = constants_[s].data() + tile.first;
    } else if (step.kind == FormulaStep::kVariable) {
      for (int32 p = 0; p < tile.points; ++p) {
        const Real* from = points.Row(tile.point + p) + step.place + tile.first * step.spacing;
        if (step.spacing == 1 && tile.count > 1) {
          std::copy_n(from, tile.count, own + p * tile.count);
        } else {
          for (int32 j = 0; j < tile.count; ++j) own[p * tile.count + j] = from[j * step.spacing];
        }
      }
      PadFormulaBlock(own, count);
    } else {
      const Real* each = room->TileOf(step.arguments[0]) + tile.point;
      if (tile.points == 1) {
        std::fill_n(own, kBlock, each[0]);
        room->values[s] = {own, 0, own};
        continue;
      }
      for (int32 p = 0; p < tile.points; ++p)
        std::fill_n(own + p * tile.count, tile.count, each[p]);
      PadFormulaBlock(own, count);
    }
    room->values[s] = {data, kBlock, data + (blocks - 1) * kBlock};
  }
}

template <class Real>
void CpuFormula<Real>::AddUp(const FormulaPass& pass, const Span<Real>& points,
                             FormulaRoom<Real>* room) const {
  alignas(64) Real slots[FormulaPass::kMostTotals][kQuad * kMaxLanes];
  ForEachFormulaTile(points.rows, pass.length, [&](FormulaTile tile) {
    Run(pass, points, tile, room);
    for (size_t t = 0; t < pass.totals.size(); ++t) {
      const FormulaStep& total = program_[pass.totals[t]];
      fusion::WithMerger(total.reducer, [&]<Reducer kWhich>(fusion::Merger<kWhich>) {
        TallyFormulaTile<Real, kWhich>(room->values[total.arguments[0]].data, tile, pass.length,
                                       lanes_, slots[t], room->TileOf(pass.totals[t]));
      });
    }
  });
  for (const int32 total : pass.totals) {
    Real* own = room->TileOf(total);
    PadFormulaBlock(own, points.rows);
    room->values[total] = {own, kBlock, own + RoundUp(points.rows, kBlock) - kBlock};
  }
}

template <class Real>
void CpuFormula<Real>::Start(const Span<Real>& points, FormulaRoom<Real>* room) const {
  room->Reserve(program_.NumSteps());
  for (const int32 s : numbers_) room->values[s] = {constants_[s].data(), 0, constants_[s].data()};
  for (const FormulaPass& pass : schedule_)
    pass.length == 1 ? Run(pass, points, {0, points.rows, 0, 1}, room) : AddUp(pass, points, room);
}

template <class Real>
void CpuFormula<Real>::Evaluate(const Span<Real>& points, const Span<Real>& results) const {
  thread_local FormulaRoom<Real> room_of_thread;
  FormulaRoom<Real>* const room = &room_of_thread;
  for (int64 first = 0; first < points.rows; first += kFormulaTile) {
    const auto rows = static_cast<int32>(std::min<int64>(kFormulaTile, points.rows - first));
    const Span<Real> some{points.Row(first), rows, points.cols, points.stride};
    Start(some, room);
    int64 col = 0;
    for (size_t r = 0; r < result_passes_.size(); col += result_passes_[r++].length) {
      const FormulaPass& pass = result_passes_[r];
      ForEachFormulaTile(rows, pass.length, [&](FormulaTile tile) {
        Run(pass, some, tile, room);
        for (int32 p = 0; p < tile.points; ++p) {
          Real* into = results.Row(first + tile.point + p) + col + tile.first;
          for (int32 j = 0; j < tile.count; ++j)
            into[j] = room->At(program_.results[r], p * tile.count + j);
        }
      });
    }
  }
}

template class CpuFormula<float>;
template class CpuFormula<double>;

}  // namespace kaldi::internal::swarm
