// Iterations of a swarm whose objective is fused into its loop, alone or over ranks.
#include <algorithm>

#include "cudamatrix/comm/buffers.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/on-device.h"
#include "cudamatrix/swarm/fused-work.h"
#include "cudamatrix/swarm/scoreboard.h"
#include "cudamatrix/swarm/swarm-steps.h"

namespace kaldi {

using namespace internal;
using namespace internal::swarm;

namespace {

/// `log` has a row for each iteration, with the lowest value of each swarm.
template <class Real>
void FlyOnCpu(const RowEvaluator<Real>& evaluator, Flight<Real> flight, Real* values,
              int32* leaders, std::vector<Real>* log) {
  Move<Real>& move = flight.move;
  move.leaders = leaders;
  const int32 particles = flight.neighbourhoods.NumParticles();
  for (int32 flown = 0; flown < flight.iterations; ++flown, ++move.iteration) {
    const FindLeader<Real> find{flight.neighbourhoods, move.keys, move.iteration,
                                flight.best_values, leaders};
    flight.neighbourhoods.IsGlobal() ? CpuSteps<Real>::FindChampions(find, flight.num_swarms)
                                     : CpuSteps<Real>::FindLeaders(find, move.positions.rows);
    CpuSteps<Real>::MoveAndEvaluate(move, evaluator, values);
    CpuSteps<Real>::UpdateBests(move.positions, values, {move.bests, flight.best_values});
    AppendLowestOfEachSwarm(flight.best_values, flight.num_swarms, particles, log);
    if (*std::max_element(log->end() - flight.num_swarms, log->end()) <= flight.target) return;
  }
}

}  // namespace

template <class Real>
Stripe Swarm<Real>::RowsOfRank(int32 rank) const {
  const Stripe swarms = StripeOf(options_.num_swarms, rank, ranks_.Size());
  return {swarms.first * options_.num_particles, swarms.count * options_.num_particles};
}

template <class Real>
void Swarm<Real>::FlyOwnSwarms(const FusedWork<Real>& fused, int64 until, double target,
                               std::vector<Real>* log) {
  const Stripe own = ranks_.OwnStripe(options_.num_swarms), rows = RowsOfRank(ranks_.Rank());
  const auto bests = board_->Bests().begin() + own.first;
  const auto short_of_target =
      std::count_if(bests, bests + own.count, [&](double best) { return best > target; });
  if (short_of_target == 0) return;
  const int64 flown = std::ssize(*log) / own.count;
  if (flown == until) return;

  const auto part = [&](const CuMatrix<Real>& all) {
    return comm::PartOf(SpanOf(all), {rows, {0, box_.Dim()}});
  };
  Move<Real> move(options_, board_->Iteration() + 1 + flown, box_.Lower().Data(),
                  box_.Upper().Data(), part(positions_), part(velocities_), part(best_positions_));
  move.first_quad = rows.first * move.QuadsPerRow();
  const Flight<Real> flight{move,
                            Neighbourhoods(options_, static_cast<int32>(rows.first)),
                            best_values_.Data() + rows.first,
                            static_cast<int32>(own.count),
                            static_cast<int32>(until - flown),
                            static_cast<int32>(short_of_target),
                            target};
  OnDevice(
      {move.positions, "Swarm::Minimize"},
      [&] { FlyOnCpu(fused.on_cpu, flight, values_.Data(), leaders_.Data(), log); },
      [&] {
        const FlightLog<Real> more = fused.fly_on_gpu(flight);
        log->insert(log->end(), more.begin(), more.end());
      });
}

template <class Real>
void Swarm<Real>::Fly(const FusedWork<Real>& fused, int64 most) {
  constexpr int64 kMaxLogValues = 1 << 16;
  fused.check(SpanOf(positions_));
  const int32 swarms = options_.num_swarms, size = ranks_.Size();
  const int64 own = ranks_.OwnStripe(swarms).count;
  int64 count = std::min({size > 1 || positions_.IsOnGpu() ? most : 1,
                          board_->Horizon(limits_, options_.NumRows()),
                          DivideRoundingUp(kMaxLogValues, DivideRoundingUp(swarms, size))});
  is_split_ = size > 1;
  std::vector<Real> log;
  FlyOwnSwarms(fused, count, limits_.target, &log);
  // A rank whose swarms reached the target early catches up with the others.
  count = std::ranges::max(comm::Joined(ranks_, std::vector{own > 0 ? std::ssize(log) / own : 0}));
  FlyOwnSwarms(fused, count, -HUGE_VAL, &log);

  log = comm::Joined(ranks_, std::move(log));
  std::vector<Real> lowest(swarms);
  for (int64 turn = 0; turn < count; ++turn) {
    for (int32 rank = 0; rank < size; ++rank) {
      const Stripe part = StripeOf(swarms, rank, size);
      std::copy_n(log.data() + part.first * count + turn * part.count, part.count,
                  lowest.data() + part.first);
    }
    board_->Record(lowest.data(), limits_);
  }
  if (is_split_) GatherBest();
}

template <class Real>
void Swarm<Real>::GatherBest() {
  comm::GatherRows(ranks_, comm::AsColumn(SpanOf(best_values_)),
                   [&](int32 rank) { return RowsOfRank(rank); });
  const Vector<Real> values(best_values_);
  const int64 row = std::min_element(values.Data(), values.Data() + values.Dim()) - values.Data();
  comm::GatherRows(ranks_, comm::PartOf(SpanOf(best_positions_), {{row, 1}, {0, box_.Dim()}}),
                   [&](int32 rank) {
                     return Stripe{0, RowsOfRank(rank).Holds(row) ? 1 : 0};
                   });
}

template <class Real>
void Swarm<Real>::MakeWhole() {
  if (!is_split_) return;
  for (const CuMatrix<Real>* all : {&positions_, &velocities_, &best_positions_})
    comm::GatherRows(ranks_, SpanOf(*all), [&](int32 rank) { return RowsOfRank(rank); });
  is_split_ = false;
}

template void Swarm<float>::Fly(const FusedWork<float>&, int64);
template void Swarm<double>::Fly(const FusedWork<double>&, int64);
template void Swarm<float>::MakeWhole();
template void Swarm<double>::MakeWhole();

}  // namespace kaldi
