// A parent's daughters lie on either side of where it would have gone. How far apart is learnt from
// the likeliest candidates, and one of the two must otherwise have been a birth.
#include "cudamatrix/assignment/links/divisions.h"

#include <algorithm>

namespace kaldi::internal::assign {
namespace {

constexpr int32 kNearestParents = 4, kNearestSisters = 6;

struct Candidate : Division {
  double saving;  ///< Before the cost of the daughters' distance.
  double squared_distance;
};

class DivisionSearch {
 public:
  DivisionSearch(const LinkModel& model, const Successors& next)
      : model_(model), scene_(model.ItsScene()), next_(next), previous_(Reversed(next)) {}

  std::vector<Candidate> Candidates() const {
    std::vector<Candidate> all;
    for (int32 frame = 1; frame < scene_.NumFrames(); ++frame) {
      if (!model_.Reaches(frame - 1, frame)) continue;
      const StepCosts steps = model_.StepsBetween(frame - 1, frame);
      const EndCosts before = model_.EndsIn(frame - 1), here = model_.EndsIn(frame);
      for (int32 n = steps.nodes.begin; n < steps.nodes.end; ++n) {
        if (previous_[n] < 0 && (next_[n] >= 0 || frame + 1 == scene_.NumFrames()))
          AddAround(n, frame, steps, before, here, &all);
      }
    }
    return all;
  }

 private:
  void AddAround(int32 newborn, int32 frame, const StepCosts& steps, const EndCosts& before,
                 const EndCosts& here, std::vector<Candidate>* all) const {
    const std::vector<Place>& at = scene_.places;
    const double reach = steps.is_plain_gate ? steps.squared_radius : HUGE_VAL;
    Neighbours parents(reach, kNearestParents), sisters(HUGE_VAL, kNearestSisters);
    scene_.Trees().Search(scene_.frames[frame - 1].nodes, at[newborn], {{1, 1, 1}}, &parents);
    scene_.Trees().Search(steps.nodes, at[newborn], {{1, 1, 1}}, &sisters);
    for (int32 p = 0; p < parents.count; ++p) {
      const int32 parent = parents.nodes[p];
      if (previous_[parent] < 0 && frame > 1) continue;
      for (int32 s = 0; s < sisters.count; ++s) {
        const int32 sister = sisters.nodes[s];
        const bool is_linked = next_[parent] == sister;
        const bool are_free = next_[parent] < 0 && previous_[sister] < 0 && sister > newborn;
        if (!is_linked && !are_free) continue;
        const double saved =
            here.birth + (is_linked ? steps.Of(steps.StepOf(at[parent], at[sister]))
                                    : before.death + here.birth);
        const double cost = steps.Of(steps.StepOf(at[parent], (at[newborn] + at[sister]) * 0.5));
        all->push_back({{parent, {sister, newborn}},
                        saved - cost,
                        ((at[newborn] - at[sister]) * steps.weights).Squared()});
      }
    }
  }

  const LinkModel& model_;
  const Scene& scene_;
  const Successors& next_;
  const Successors previous_;
};

/// Those that share no node, the best first.
std::vector<Candidate> Disjoint(std::vector<Candidate> candidates, int32 nodes) {
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::saving);
  std::vector<bool> is_parent(nodes), is_daughter(nodes);
  std::erase_if(candidates, [&](const Candidate& each) {
    const auto [first, second] = each.daughters;
    if (!(each.saving > 0) || is_parent[each.parent] || is_daughter[first] || is_daughter[second])
      return true;
    is_parent[each.parent] = is_daughter[first] = is_daughter[second] = true;
    return false;
  });
  return candidates;
}

}  // namespace

std::vector<Division> FindDivisions(const LinkModel& model, Successors* next) {
  const int32 nodes = model.ItsScene().Size();
  std::vector<Candidate> candidates = DivisionSearch(model, *next).Candidates();
  std::vector<double> squares;
  for (const Candidate& each : Disjoint(candidates, nodes))
    squares.push_back(each.squared_distance);
  const double usual = QuantileOf(squares, 0.4);
  for (Candidate& each : candidates)
    each.saving -= model.CostOfSplit(each.squared_distance, usual, std::ssize(squares));
  std::vector<Division> divisions;
  for (const Candidate& each : Disjoint(std::move(candidates), nodes)) {
    (*next)[each.parent] = -1;
    divisions.push_back(each);
  }
  return divisions;
}

}  // namespace kaldi::internal::assign
