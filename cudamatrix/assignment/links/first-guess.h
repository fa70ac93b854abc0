// What nearest neighbours say of a scene, before anything is linked.
#pragma once

#include "cudamatrix/assignment/links/learnt-model.h"

namespace kaldi::internal::assign {

struct FirstGuess {
  /// It has a slow, a fast and a directed population, so that links of any kind can be found.
  Lesson lesson;
  /// No deviation is believed to be smaller, as where positions are whole pixels.
  double least_step;
};

FirstGuess GuessMotion(const Scene& scene);

/// For Lesson::log_room. Detections that cluster have less room than a box around them would give.
double LogOfRoom(const Scene& scene, const Lesson& lesson);

}  // namespace kaldi::internal::assign
