#include "cudamatrix/swarm/methods/swarm-attempt.h"

#include "cudamatrix/cu-device.h"

namespace kaldi::internal::swarm {

SwarmAttempt::SwarmAttempt(const Space& space, uint64 seed) : space_(space) {
  const CuScope host(CuScope::kCpu);
  SwarmOptions options;
  options.num_particles = 20;
  options.topology = SwarmTopology::kHollowRing;
  options.seed = seed;
  SwarmLimits limits;
  limits.iterations = 50 + 10 * std::min(space.Dim(), 100);
  limits.stall_iterations = 40;
  Vector<double> lower(SubVector<double>(space.lower.data(), space.Dim())),
      upper(SubVector<double>(space.upper.data(), space.Dim()));
  WidenForIntegers(space, &lower, &upper);
  swarm_ = Swarm<double>({lower, upper}, options, limits);
}

void SwarmAttempt::Advance(Ledger* ledger) {
  const MatrixBase<double>& positions = swarm_.Ask().Mat();
  std::vector<Numbers> points(positions.NumRows(), Numbers(space_.Dim()));
  for (int32 r = 0; r < positions.NumRows(); ++r) {
    for (int32 i = 0; i < space_.Dim(); ++i) points[r][i] = space_.Allowed(i, positions(r, i));
  }
  Vector<double> merits(positions.NumRows());
  for (int32 r = 0; const Point& point : ledger->Evaluate(std::move(points))) {
    merits(r++) = Merit<double>::Of(point.value, point.violation);
    if (point.Beats(best_)) best_ = point;
  }
  swarm_.Tell(merits);
}

std::vector<Ending> SwarmAttempt::Endings() const {
  return IsOver() ? std::vector<Ending>{{best_}} : std::vector<Ending>{};
}

void SwarmAttempt::Transfer(SearchArchive* archive) {
  const CuScope host(CuScope::kCpu);
  archive->Object("<Flight>", &swarm_);
  archive->Require(swarm_.Box().Dim() == space_.Dim(), "<Flight>");
  archive->Place("<Best>", &best_, space_);
}

}  // namespace kaldi::internal::swarm
