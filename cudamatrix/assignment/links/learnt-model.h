// Costs that are negative log-likelihoods, under what has been learnt of a scene.
#pragma once

#include "cudamatrix/assignment/links/link-model.h"
#include "cudamatrix/assignment/tracking.h"

namespace kaldi::internal::assign {

struct Lesson : MotionModel {
  int32 axes = 1;       ///< Those along which the detections differ.
  double log_room = 0;  ///< Of the volume that a frame has for each detection, with axes scaled.
  /// How far each frame has drifted, beyond the average. It may be empty.
  std::vector<Place> shifts;

  Place Drift() const { return {{drift[0], drift[1], drift[2]}}; }
  Place Weights() const { return {{1 / axis_scales[0], 1 / axis_scales[1], 1 / axis_scales[2]}}; }
};

class LearntModel : public LinkModel {
 public:
  LearntModel(const Scene& scene, const TrackingOptions& options, Lesson lesson)
      : LinkModel(scene, options.max_missed, options.max_distance), lesson_(std::move(lesson)) {}

  SequelCosts Sequels(int64 first_elapsed, int64 second_elapsed) const override;
  EndCosts EndsIn(int32 frame) const override;
  double Turn() const override;
  double SavingOfJoin(const StepCosts& steps, int32 end, int32 start, const Successors& next,
                      const Successors& previous) const override;
  double CostOfSplit(double squared, double usual_squared, int64 count) const override;

 protected:
  StepCosts Steps(int32 from, int32 to) const override;

 private:
  Parabola Gaussian(double variance) const;

  Lesson lesson_;
};

}  // namespace kaldi::internal::assign
