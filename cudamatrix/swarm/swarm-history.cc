#include "cudamatrix/swarm/swarm-history.h"

#include "cudamatrix/swarm/search-history.h"

namespace kaldi {

template <class Real>
void WriteSwarmHistory(std::ostream& os, const Swarm<Real>& swarm) {
  internal::swarm::HistoryOf(swarm).WriteCsv(os);
}

template <class Real>
void WriteSwarmCurve(std::ostream& os, const Swarm<Real>& swarm) {
  internal::swarm::HistoryOf(swarm).WriteCurve(os);
}

template void WriteSwarmHistory(std::ostream&, const Swarm<float>&);
template void WriteSwarmHistory(std::ostream&, const Swarm<double>&);
template void WriteSwarmCurve(std::ostream&, const Swarm<float>&);
template void WriteSwarmCurve(std::ostream&, const Swarm<double>&);

}  // namespace kaldi
