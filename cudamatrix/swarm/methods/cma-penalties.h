// CMA-ES ranks a point by its value plus a price for each constraint that it misses. A price rises
// while too much of the population misses, so the run ends on the constraints that bind.
#pragma once

#include "cudamatrix/swarm/methods/archive.h"
#include "cudamatrix/swarm/methods/landscape.h"

namespace kaldi::internal::swarm {

class CmaPenalties {
 public:
  explicit CmaPenalties(const Landscape& landscape) : landscape_(landscape) {}

  /// Sets a key for each of the run's answers, and adapts its prices.
  void Rank(int32 run, const MatrixBase<double>& answers, double* keys);
  void Transfer(SearchArchive* archive);

 private:
  const Landscape& landscape_;
  std::vector<Numbers> prices_;  ///< For each run. They start as 0, for unknown.
};

}  // namespace kaldi::internal::swarm
