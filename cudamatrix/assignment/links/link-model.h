// What links cost between any frames of a scene.
#pragma once

#include <optional>

#include "cudamatrix/assignment/links/scene.h"
#include "cudamatrix/assignment/ops/link-costs.h"

namespace kaldi::internal::assign {

/// Frames are named by their places in the scene.
class LinkModel {
 public:
  LinkModel(const Scene& scene, int32 max_missed, std::optional<double> max_distance)
      : scene_(scene), max_missed_(max_missed), max_distance_(max_distance) {}
  virtual ~LinkModel() = default;

  const Scene& ItsScene() const { return scene_; }
  int64 Elapsed(int32 from, int32 to) const {
    return scene_.frames[to].time - scene_.frames[from].time;
  }
  bool Reaches(int32 from, int32 to) const {
    return from >= 0 && to < scene_.NumFrames() && Elapsed(from, to) <= int64{max_missed_} + 1;
  }

  /// Its nodes are those of `to`. The frames must reach each other.
  StepCosts StepsBetween(int32 from, int32 to) const {
    StepCosts steps = Steps(from, to);
    steps.nodes = scene_.frames[to].nodes;
    steps.is_plain_gate = max_distance_.has_value();
    if (max_distance_) steps.squared_radius = *max_distance_ * *max_distance_;
    return steps;
  }
  virtual SequelCosts Sequels(int64 first_elapsed, int64 second_elapsed) const = 0;
  virtual EndCosts EndsIn(int32 frame) const = 0;
  virtual double Turn() const = 0;

  /// What it saves to join the track that ends at one node to the one that starts at another.
  virtual double SavingOfJoin(const StepCosts& steps, int32 end, int32 start,
                              const Successors& next, const Successors& previous) const = 0;
  /// Of a division whose daughters are that far apart, in a scene that has about `count` of them.
  virtual double CostOfSplit(double squared, double usual_squared, int64 count) const = 0;

 protected:
  virtual StepCosts Steps(int32 from, int32 to) const = 0;

  const Scene& scene_;

 private:
  int32 max_missed_;
  std::optional<double> max_distance_;
};

}  // namespace kaldi::internal::assign
