#include "cudamatrix/expr/gpu/tuning.h"

#include <algorithm>
#include <set>

#include "cudamatrix/expr/arrays.h"
#include "kernels/cuda/block-sizes.h"

namespace kaldi::internal::fusion {
namespace {

/// Roughly, in instructions.
int64 CostOf(const Step& step) {
  using enum Function;
  if (step.op == Op::kDraw) return 40;
  if (step.op != Op::kFunction) return 1;
  const Function function = step.function;
  if (function == kDivide || function == kSqrt) return 10;
  if (function == kPower || function == kCbrt) return 120;
  const bool is_long = (function >= kExp && function <= kSoftPlus) ||
                       (function >= kFloorDivide && function <= kLogAddExp) || function > kWhere;
  return is_long ? 35 : 1;
}

}  // namespace

bool Tuning::Calls(const Step& step) const { return !inlines && CostOf(step) > 1; }

Tuning TuningOf(const Stage& stage, const Plan& plan, const Graph& graph) {
  constexpr int64 kMostUnrolledCost = 3200;
  const bool is_double = graph.structure.setting.is_double;
  const int32 length = PackLength(is_double);
  int64 cost = 0, steps = 0, loaded_bytes = 0, draws = 0, totals = 0;
  std::set<std::pair<Place::Kind, int32>> loaded;
  for (const Pass& pass : stage.passes) {
    steps += std::ssize(pass.steps);
    totals += std::ssize(pass.totals);
    for (const Step& step : pass.steps) {
      if (pass.extent == stage.extent) cost += CostOf(step);
      if (step.op == Op::kDraw) ++draws;
      if (step.op != Op::kArray || ExtentOf(step.place, plan, graph) != stage.extent) continue;
      const bool is_held =
          step.place.kind == Place::kTemporary && plan.temporaries[step.place.index].is_held;
      if (!is_held && loaded.emplace(step.place.kind, step.place.index).second)
        loaded_bytes += length * BytesOf(TypeOf(step.place, graph));
    }
  }
  Tuning tuning{gpu::kBlockSize, 1, 1, true, true, false};
  if (stage.HasPatches() || stage.walk == Walk::kLongRows) {
    tuning.packs = static_cast<int32>(kSegment / (gpu::kWarpSize * length));
    tuning.prefetches = stage.walk == Walk::kHeldRows;
    if (stage.HasPatches()) {
      tuning.threads = gpu::kWarpSize * MostWarpsInBlock(is_double);
      tuning.least_blocks = draws == 0 && loaded_bytes <= 16 ? 2 : 1;
    }
  } else {
    // More packs keep more loads in flight, and share the cost of a trip.
    const bool is_along = stage.walk != Walk::kOnce;
    const int64 most_packs = draws > 0 && is_along ? 2 : 4;
    while (tuning.packs < most_packs &&
           tuning.packs * loaded_bytes < (draws > 0 && is_along ? 32 : 64) &&
           2 * tuning.packs * length * cost <= kMostUnrolledCost / 2) {
      tuning.packs *= 2;
    }
    tuning.prefetches = is_along && draws > 0;
    // With 64 registers each, the threads of all lanes run at once.
    if (is_along && 16 * draws + 8 * totals + tuning.packs * loaded_bytes / 4 <= 36)
      tuning.least_blocks = 4;
  }
  tuning.inlines = cost * length * tuning.packs <= kMostUnrolledCost;
  tuning.unrolls = steps * length * tuning.packs <= kMostUnrolledCost;
  tuning.bytes_loaded = static_cast<int32>(loaded_bytes / length);
  // A walk goes a few periods past the end.
  const auto [rows, cols] = stage.extent;
  tuning.is_vast = graph.structure.setting.has_long_steps || (rows > 1 && cols >= kLongStep) ||
                   rows * cols >= INT32_MAX - 8 * kLongStep ||
                   (!stage.HasPatches() && ReadsTurnedMatrix(stage.passes[0], plan, graph));
  return tuning;
}

}  // namespace kaldi::internal::fusion
