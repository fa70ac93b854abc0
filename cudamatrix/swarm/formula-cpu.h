// Runs a formula's program on the CPU. Each step is one vectorised loop over a tile, which holds
// the elements of several points end to end, or a part of one point's.
#pragma once

#include "cudamatrix/expr/cpu/functions.h"
#include "cudamatrix/swarm/formula-program.h"

namespace kaldi::internal::swarm {

constexpr int32 kFormulaTile = 256;

/// The elements from `first` on, of the points from `point` on.
struct FormulaTile {
  int32 point, points, first, count;
};

/// Calls visit(tile) for all of a pass, in order.
template <class Visit>
void ForEachFormulaTile(int32 points, int32 length, const Visit& visit) {
  const int32 together = std::max(1, kFormulaTile / length);
  for (int32 point = 0; point < points; point += together) {
    for (int32 first = 0; first < length; first += kFormulaTile) {
      visit(FormulaTile{point, std::min(together, points - point), first,
                        std::min(kFormulaTile, length - first)});
    }
  }
}

/// A tile for each step. Those of steps of one value have that of each point.
template <class Real>
class FormulaRoom {
 public:
  void Reserve(int32 steps) {
    if (std::ssize(values) >= steps) return;
    tiles_.resize(int64{steps} * kPitch);
    values.resize(steps);
  }
  Real* TileOf(int32 step) { return tiles_.data() + int64{step} * kPitch; }
  Real At(int32 step, int32 index) const {
    return values[step].data[values[step].block_step == 0 ? 0 : index];
  }

  /// Where each step's elements are, which is not always in its tile.
  std::vector<fusion::cpu::Values<Real>> values;

 private:
  /// With a power of two, the starts of all tiles would compete for a few lines of the cache.
  static constexpr int32 kPitch = kFormulaTile + 16;

  std::vector<Real> tiles_;
};

template <class Real>
class CpuFormula {
 public:
  /// The program must outlive it.
  explicit CpuFormula(const FormulaProgram& program);

  /// Sets a row of `results` for each point to the elements of the program's results, end to end.
  void Evaluate(const Span<Real>& points, const Span<Real>& results) const;

  /// Works out every step of one value, for at most kFormulaTile points.
  void Start(const Span<Real>& points, FormulaRoom<Real>* room) const;
  /// After that, works out the steps of any pass.
  void Run(const FormulaPass& pass, const Span<Real>& points, FormulaTile tile,
           FormulaRoom<Real>* room) const;

 private:
  void AddUp(const FormulaPass& pass, const Span<Real>& points, FormulaRoom<Real>* room) const;

  const FormulaProgram& program_;
  const fusion::cpu::FunctionLoops<Real>& loops_ = fusion::cpu::LoopsOfFunctions<Real>();
  const std::vector<FormulaPass> schedule_;
  const int lanes_;
  std::vector<FormulaPass> result_passes_;
  std::vector<int32> numbers_;
  /// For each step. A constant is repeated to fill a tile, and then to a whole block.
  std::vector<std::vector<Real>> constants_;
};

}  // namespace kaldi::internal::swarm
