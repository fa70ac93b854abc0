#include "cudamatrix/expr/gpu/stages.h"

#include <algorithm>

#include "cudamatrix/expr/arrays.h"

namespace kaldi::internal::fusion {
namespace {

Walk WalkOf(const Pass& pass, const Plan& plan, const Graph& graph) {
  const Structure::Setting& setting = graph.structure.setting;
  switch (pass.over) {
    case Over::kEverything:
      return Walk::kEverything;
    case Over::kEachColumn:
      return Walk::kColumns;
    case Over::kEachRow:
      return pass.extent.cols <= std::max<int64>(setting.most_joined_cols,
                                                 kSegment * MostWarpsInBlock(setting.is_double))
                 ? Walk::kHeldRows
                 : Walk::kLongRows;
    case Over::kNothing:
      break;
  }
  if (pass.draws_apart) return Walk::kApart;
  if (pass.follows_states) return Walk::kStates;
  return ReadsTurnedMatrix(pass, plan, graph) ? Walk::kTiles : Walk::kOnce;
}

/// The joined passes from the first on that one kernel can hold the rows of.
Stage LongestRun(std::span<const Pass> passes) {
  Extent extent{passes[0].extent.rows, 0};
  size_t count = 0;
  for (const Pass& pass : passes) {
    const bool sets_width = pass.extent.cols > 1 || !pass.totals.empty();
    if (count > 0 && !pass.joins_previous) break;
    if (sets_width && extent.cols != 0 && extent.cols != pass.extent.cols) break;
    if (sets_width) extent.cols = pass.extent.cols;
    ++count;
  }
  return {.walk = Walk::kHeldRows, .passes = passes.first(count), .extent = extent};
}

std::vector<bool> CrossingTemporaries(const Plan& plan, const std::vector<Stage>& stages) {
  std::vector<bool> crosses(plan.temporaries.size());
  std::vector<const Stage*> writers(plan.temporaries.size());
  for (const Stage& stage : stages) {
    const auto write = [&](const Place& place) {
      if (place.kind != Place::kTemporary) return;
      writers[place.index] = &stage;
      // Only held rows can hand a value to a later pass.
      if (stage.walk != Walk::kHeldRows) crosses[place.index] = true;
    };
    for (const Pass& pass : stage.passes) {
      for (const Step& step : pass.steps) {
        const Place& place = step.place;
        if (step.is_held) write(place);
        if (step.op == Op::kArray && place.kind == Place::kTemporary &&
            writers[place.index] != &stage) {
          crosses[place.index] = true;
        }
      }
      for (const Store& store : pass.stores) write(store.place);
      for (const Total& total : pass.totals) std::ranges::for_each(total.places, write);
    }
  }
  return crosses;
}

}  // namespace

bool ReadsTurnedMatrix(const Pass& pass, const Plan& plan, const Graph& graph) {
  return std::ranges::any_of(pass.steps, [&](const Step& step) {
    if (step.op != Op::kArray || !step.place.is_turned) return false;
    const Extent extent = ExtentOf(step.place, plan, graph);
    return extent.rows > 1 && extent.cols > 1;
  });
}

Staging StagingOf(const Plan& plan, const Graph& graph) {
  std::vector<Stage> stages;
  for (std::span<const Pass> passes = plan.passes; !passes.empty();
       passes = passes.subspan(stages.back().passes.size())) {
    const Stage run = LongestRun(passes);
    if (run.passes.size() > 1 && std::ranges::count(run.passes, Over::kEachRow, &Pass::over) > 0) {
      stages.push_back(run);
    } else {
      stages.push_back({.walk = WalkOf(passes[0], plan, graph),
                        .passes = passes.first(1),
                        .extent = passes[0].extent});
    }
  }
  return {stages, CrossingTemporaries(plan, stages)};
}

}  // namespace kaldi::internal::fusion
