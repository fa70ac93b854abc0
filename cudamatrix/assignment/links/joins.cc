#include "cudamatrix/assignment/links/joins.h"

#include <algorithm>

#include "base/thread-pool.h"

namespace kaldi::internal::assign {
namespace {

struct Join {
  double saving;
  int32 end, start;
};

}  // namespace

void JoinGaps(const LinkModel& model, const std::vector<Division>& divisions, Successors* next) {
  const Scene& scene = model.ItsScene();
  const Successors previous = Reversed(*next);
  std::vector<int32> first_nodes;
  for (int32 n = 0; n < scene.Size(); ++n) {
    if (previous[n] < 0) first_nodes.push_back(n);
  }
  const Scene starts(scene, first_nodes);
  std::vector<std::vector<Join>> of_frames(scene.NumFrames());
  ParallelFor(scene.NumFrames(), [&](int64 index) {
    const auto from = static_cast<int32>(index);
    std::vector<int32> ends;
    for (int32 n = scene.frames[from].nodes.begin; n < scene.frames[from].nodes.end; ++n) {
      if ((*next)[n] < 0) ends.push_back(n);
    }
    for (int32 later = starts.FrameAt(scene.frames[from].time + 2);
         later < starts.NumFrames() && !ends.empty(); ++later) {
      const int32 to = scene.FrameAt(starts.frames[later].time);
      if (!model.Reaches(from, to)) break;
      StepCosts steps = model.StepsBetween(from, to);
      steps.nodes = starts.frames[later].nodes;
      for (const int32 end : ends) {
        Neighbours found(steps.squared_radius);
        steps.Gate(starts.Trees(), scene.places[end], &found);
        for (int32 i = 0; i < found.count; ++i) {
          const int32 start = starts.rows[found.nodes[i]];
          const double saving = model.SavingOfJoin(steps, end, start, *next, previous);
          if (saving > 0) of_frames[from].push_back({saving, end, start});
        }
      }
    }
  });
  std::vector<Join> joins;
  for (const std::vector<Join>& some : of_frames)
    joins.insert(joins.end(), some.begin(), some.end());
  std::ranges::stable_sort(joins, std::greater(), &Join::saving);
  std::vector<bool> goes_on(scene.Size()), has_past(scene.Size());
  for (const Division& each : divisions)
    goes_on[each.parent] = has_past[each.daughters[0]] = has_past[each.daughters[1]] = true;
  for (const Join& join : joins) {
    if (goes_on[join.end] || has_past[join.start]) continue;
    (*next)[join.end] = join.start;
    goes_on[join.end] = has_past[join.start] = true;
  }
}

}  // namespace kaldi::internal::assign
