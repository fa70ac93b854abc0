// A polish's two models of curvature. Each leaves alone the variables whose `is_free` is 0.
#pragma once

#include "cudamatrix/swarm/methods/archive.h"
#include "cudamatrix/swarm/methods/quadratic-step.h"

namespace kaldi::internal::swarm {

/// Limited-memory BFGS (Nocedal, 1980).
class QuasiNewton {
 public:
  void Learn(Numbers step, Numbers change_of_gradient);
  bool IsBlank() const { return pairs_.empty(); }
  void Forget() { pairs_.clear(); }
  /// Until it has learnt anything, it multiplies by `first_guess`.
  InverseCurvature Inverse(const Numbers& is_free, double first_guess) const;
  void Transfer(SearchArchive* archive, int32 dim);

 private:
  struct Pair {
    Numbers step, change;
  };
  std::vector<Pair> pairs_;
};

/// Of curvature + damping * diag(scales), as Levenberg and Marquardt have it. It is null if that is
/// not positive.
InverseCurvature DampedInverse(const std::vector<Numbers>& curvature, const Numbers& scales,
                               double damping, const Numbers& is_free);

}  // namespace kaldi::internal::swarm
