// With constraints, CMA-ES ranks points by an augmented Lagrangian, which is smooth where they
// bind. Each run learns its own multipliers and stiffnesses from its populations.
#pragma once

#include "cudamatrix/swarm/methods/archive.h"
#include "cudamatrix/swarm/methods/landscape.h"

namespace kaldi::internal::swarm {

class CmaPenalties {
 public:
  explicit CmaPenalties(const Landscape& landscape) : landscape_(landscape) {}

  /// Sets a key for each of the run's answers, and learns from them.
  void Rank(int32 run, const MatrixBase<double>& answers, double* keys);
  void Transfer(SearchArchive* archive);

 private:
  /// One of each for each constraint. A stiffness of 0 is not known yet.
  struct OfRun {
    Numbers multipliers, stiffnesses;
  };

  const Landscape& landscape_;
  std::vector<OfRun> runs_;
};

}  // namespace kaldi::internal::swarm
