// Learns how a scene's targets move, by linking a sample of it and estimating again, in turn.
#pragma once

#include "cudamatrix/assignment/links/learnt-model.h"

namespace kaldi::internal::assign {

struct Learning {
  Lesson lesson;
  double scale;  ///< Of the sample's links, as ScaleOf gives it.
};

/// It starts no further round after `seconds`.
Learning LearnMotion(const Scene& scene, const TrackingOptions& options, double seconds);

}  // namespace kaldi::internal::assign
