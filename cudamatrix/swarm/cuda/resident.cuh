// The flight of swarms that each fit a cluster of blocks. A thread keeps one quad of a particle in
// registers throughout, and neighbours read each other's bests from shared memory.
#pragma once

#include "cudamatrix/swarm/cuda/cluster.cuh"
#include "cudamatrix/swarm/cuda/particle.cuh"
#include "cudamatrix/swarm/ops/board.h"

namespace kaldi::internal::swarm {

/// A block's bests, after even iterations and after odd ones.
template <class Real>
struct Showcase {
  Quad<Real> bests[2][kResidentThreads];
  Real values[2][kResidentThreads];  ///< One for each group.
  int32 last_iteration;
};

/// One thread's part in the flight. Its Leaders have places in the swarm, in place of rows.
template <class Real, class Functor>
class Resident {
 public:
  __device__ Resident(const Flight<Real>& flight, const Terms<Real, Functor>& terms,
                      gpu::Cluster cluster, Showcase<Real>* showcase)
      : flight_(flight),
        move_(flight.move),
        neighbourhoods_(flight.neighbourhoods),
        terms_(terms),
        group_(terms.Lanes()),
        cluster_(cluster),
        showcase_(showcase),
        swarm_(blockIdx.x / cluster.blocks),
        col_(kQuad * group_.lane) {
    const int32 place =
        blockIdx.x % cluster.blocks * (kResidentThreads / group_.lanes) + group_.index;
    is_active_ = place < neighbourhoods_.NumParticles();
    own_ = SeatAt(is_active_ ? place : 0);
    before_ = SeatAt(neighbourhoods_.Before(own_.place, 1));
    after_ = SeatAt(neighbourhoods_.After(own_.place, 1));
    row_ = swarm_ * neighbourhoods_.NumParticles() + own_.place;
    number_ = move_.first_quad + int64{row_} * move_.QuadsPerRow() + group_.lane;
    count_ = is_active_ ? move_.positions.cols - col_ : 0;
    value_ = flight.best_values[row_];
    if (count_ > 0)
      quad_.template Load<false>(move_, RowOf(move_.positions, row_), RowOf(move_.bests, row_),
                                 row_, col_);
    empty_slots_.Settle(terms, col_);
    Show(0);
  }

  /// What need not wait for the neighbours: the last iteration's record, and the next one's draws.
  __device__ __forceinline__ void Prepare(int32 flown, const Board<Real>& board) {
    if (leads_)
      atomicMax(&board.log[int64{flown - 1} * flight_.num_swarms + swarm_], KeyOf(value_));
    DrawQuad(move_.keys, SubsequenceOf(Purpose::kMove, move_.iteration + flown), number_, draws_);
  }

  __device__ __forceinline__ void Fly(int32 flown) {
    const int side = flown & 1;
    const Leader<Shown> leader = FindLeader(flown, side);
    const Quad<Real> led = leader.standing.best[side * kResidentThreads];
    quad_.Fly(move_, led, draws_);
    quad_.MeetWalls(move_, move_.iteration + flown, number_, leader.RowIfFound() == kNoLeader);

    const Real value = Evaluate(1 - side);
    if (Replaces(value, value_)) {
      value_ = value;
      quad_.own = quad_.x;
    }
    Show(1 - side);
    leads_ = (value < leader.standing.value) & is_active_ & (group_.lane == 0);
    if (leads_ & (value <= flight_.target)) EndAfter(flown);
  }

  __device__ void Land() const {
    if (count_ <= 0) return;
    quad_.x.Store(false, RowOf(move_.positions, row_) + col_, count_);
    quad_.v.Store(false, RowOf(move_.velocities, row_) + col_, count_);
    quad_.own.Store(false, RowOf(move_.bests, row_) + col_, count_);
    if (group_.lane == 0) flight_.best_values[row_] = value_;
  }

 private:
  /// Where a particle shows its value and this lane's quad, after even iterations.
  struct Seat {
    int32 place;
    const Real* value;
    const Quad<Real>* best;
  };
  struct Shown {
    Real value;
    const Quad<Real>* best;
  };

  __device__ __forceinline__ Seat SeatAt(int32 place) const {
    const uint32 thread = place * group_.lanes, in_block = thread % kResidentThreads;
    const Showcase<Real>* showcase = cluster_.In(thread / kResidentThreads, showcase_);
    return {place, &showcase->values[0][in_block >> (__ffs(group_.lanes) - 1)],
            &showcase->bests[0][in_block + group_.lane]};
  }

  __device__ __forceinline__ void Show(int side) const {
    showcase_->bests[side][threadIdx.x] = quad_.own;
    if (group_.lane == 0) showcase_->values[side][group_.index] = value_;
  }

  __device__ __forceinline__ Leader<Shown> FindLeader(int32 flown, int side) const {
    const auto read = [side](const Seat& seat) {
      return Leader<Shown>{seat.place, {seat.value[side * kResidentThreads], seat.best}};
    };
    Leader<Shown> leader{own_.place, {value_, own_.best}};
    if (neighbourhoods_.IsRing()) {  // Its seats never change.
      const Leader<Shown> before = read(before_), after = read(after_);
      leader.Consider(before);
      leader.Consider(after);
    } else if (neighbourhoods_.IsGlobal()) {
      leader.standing.value = portable::kInfinity<Real>;  // A spare thread's is not a particle's.
#pragma unroll 4
      for (int32 place = threadIdx.x % kWarpLanes; place < neighbourhoods_.NumParticles();
           place += kWarpLanes)
        leader.Consider(read(SeatAt(place)));
#pragma unroll 1
      for (int half = kWarpLanes / 2; half > 0; half /= 2)
        leader.Consider(gpu::FromPartner(leader, half));
      leader.standing.best = SeatAt(leader.row).best;
    } else {
      const int32 first = row_ - own_.place;
      leader =
          neighbourhoods_.LeaderOf(row_, first, move_.keys, move_.iteration + flown,
                                   [&](int32 row) { return read(SeatAt(row - first)).standing; });
    }
    return leader;
  }

  /// Every lane gets the value.
  __device__ __forceinline__ Real Evaluate([[maybe_unused]] int free_side) const {
    Slots<Real, Functor> slots = empty_slots_;
    if constexpr (Terms<Real, Functor>::kByCoordinate) {
      terms_.Simplified([&](const auto& terms) {
        if (is_active_) slots.AddCoordinates(terms, quad_.x, col_);
      });
    } else {
      Quad<Real>* mine = &showcase_->bests[free_side][threadIdx.x];
      *mine = quad_.x;
      __syncwarp();
      const auto* x = reinterpret_cast<const Real*>(mine - group_.lane);
      slots.template Start<true>(terms_, group_, x);
      if (is_active_) slots.AddTerms(terms_, group_, x);
    }
    const auto total = SumInWarp(SumOfQuad(slots.at), group_);
    const Real value = is_active_ && group_.lane == 0 ? Ranked(slots.Finish(terms_, total)) : 0;
    if constexpr (!Terms<Real, Functor>::kByCoordinate) __syncwarp();  // Show overwrites the point.
    return __shfl_sync(~0U, value, 0, group_.lanes);
  }

  __device__ __forceinline__ void EndAfter(int32 flown) const {
#pragma unroll 1
    for (int block = 0; block < cluster_.blocks; ++block)
      atomicMin(cluster_.In(block, &showcase_->last_iteration), flown);
    cluster_.Fence();
  }

  const Flight<Real>& flight_;
  const Move<Real>& move_;
  const Neighbourhoods& neighbourhoods_;
  const Terms<Real, Functor>& terms_;
  const ThreadGroup group_;
  const gpu::Cluster cluster_;
  Showcase<Real>* const showcase_;
  const int32 swarm_, col_;
  int32 row_, count_;
  int64 number_;  ///< Of the quad, among all.
  Seat own_, before_, after_;
  bool is_active_, leads_ = false;
  Real value_;
  MovingQuad<Real> quad_{};
  DrawPair<Real> draws_[kQuad];
  Slots<Real, Functor> empty_slots_;
};

template <class Real, class Functor>
__global__ void __launch_bounds__(kResidentThreads, 1)
    ResidentKernel(const __grid_constant__ Flight<Real> flight,
                   const __grid_constant__ Terms<Real, Functor> terms,
                   const __grid_constant__ Board<Real> board, int32 cluster_blocks) {
  __shared__ Showcase<Real> showcase;
  const gpu::Cluster cluster{cluster_blocks};
  gpu::AwaitEarlierWork();
  Resident<Real, Functor> resident(flight, terms, cluster, &showcase);
  volatile int32& last_iteration = showcase.last_iteration;
  if (threadIdx.x == 0) last_iteration = flight.iterations - 1;
  int32 flown = 0;
  for (;; ++flown) {
    cluster.Meet([&] { resident.Prepare(flown, board); });
    if (flown > last_iteration) break;
    resident.Fly(flown);
  }
  resident.Land();
  if (blockIdx.x == 0 && threadIdx.x == 0) *board.flown = flown;
}

}  // namespace kaldi::internal::swarm
