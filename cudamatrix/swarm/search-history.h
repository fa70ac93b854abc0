// How the best value of a search fell, as CSV or as a plot.
#pragma once

#include <iosfwd>
#include <vector>

#include "cudamatrix/swarm/swarm.h"

namespace kaldi::internal::swarm {

struct SearchGain {
  int64 iteration, evaluations;
  double value;
};

struct SearchHistory {
  std::vector<SearchGain> gains;
  int64 iterations = 0, evaluations = 0;
  /// If every iteration has this many evaluations, each is listed. With 0, the gains are.
  int64 evaluations_each = 0;
  bool is_float = false;

  void WriteCsv(std::ostream& os) const;
  void WriteCurve(std::ostream& os) const;
};

template <class Real>
SearchHistory HistoryOf(const Swarm<Real>& swarm) {
  const int64 each = swarm.Options().NumRows();
  SearchHistory history{
      {}, swarm.NumIterations(), swarm.NumEvaluations(), each, std::is_same_v<Real, float>};
  for (const SwarmGain& gain : swarm.History())
    history.gains.push_back({gain.iteration, (gain.iteration + 1) * each, gain.value});
  return history;
}

}  // namespace kaldi::internal::swarm
