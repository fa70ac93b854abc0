// The kernels that take an objective functor. One launch flies many iterations, with a barrier
// across the grid after each.
#pragma once

#include "cudamatrix/swarm/cuda/particle.cuh"
#include "cudamatrix/swarm/ops/board.h"

namespace kaldi::internal::swarm {

template <class Real, class Functor>
__global__ void __launch_bounds__(kMaxLanes)
    EvaluateKernel(Terms<Real, Functor> terms, Span<Real> points, Real* values) {
  gpu::AwaitEarlierWork();
  const ThreadGroup group(terms.Lanes());
  const int32 row = group.RowIn(blockIdx.x);
  Slots<Real, Functor> slots;
  slots.template Start<false>(terms, group, RowOf(points, row < points.rows ? row : 0));
  if (row < points.rows) slots.AddTerms(terms, group, RowOf(points, row));
  const auto total = SumInGroup(SumOfQuad(slots.at), group);
  if (row < points.rows && group.lane == 0) values[row] = slots.Finish(terms, total);
}

/// One thread's part in a flight.
template <class Real, class Functor>
struct Pilot {
  const Flight<Real>& flight;
  const Terms<Real, Functor>& terms;
  const Board<Real>& board;
  const ThreadGroup group;
  const bool is_whole;

  __device__ int32 NumRows() const { return flight.move.positions.rows; }
  __device__ Standing<Real>* StandingsAfter(int32 flown) const {
    return board.standings + (flown % 2 == 0 ? 0 : NumRows());
  }
  __device__ Real* RowIn(int matrix, int32 row) const {
    return matrix == 0 ? RowOf(flight.move.positions, row) : RowOf(flight.move.bests, row);
  }

  template <class Visit>
  __device__ void ForEachRow(const Visit& visit) const {
    for (int32 row = blockIdx.x * kMaxLanes + threadIdx.x; row < NumRows();
         row += gridDim.x * kMaxLanes)
      visit(row, flight.neighbourhoods.SwarmOf(row));
  }

  __device__ void TakeOff() const {
    ForEachRow([&](int32 row, int32 swarm) {
      const Real value = flight.best_values[row];
      board.standings[row] = {value, 1, 0};
      if (KeyOf(value) > board.records[swarm]) atomicMax(&board.records[swarm], KeyOf(value));
    });
  }

  /// A later stamp beats an earlier one, so nothing is reset. With no entry, it reads as kNoLeader.
  __device__ void ElectChampions(int32 flown) const {
    ForEachRow([&](int32 row, int32 swarm) {
      const uint64 key = KeyOf(StandingsAfter(flown)[row].value);
      if (key != 0 && key == board.records[swarm])
        atomicMax(&board.champions[swarm], JoinWords(~row, flown));
    });
  }

  /// Null if there is none.
  __device__ const Real* LeaderBest(int32 row, int32 swarm, int32 flown) const {
    const Standing<Real>* standings = StandingsAfter(flown);
    if (flight.neighbourhoods.IsGlobal()) {
      const auto champion = static_cast<int32>(~LowWord(board.champions[swarm]));
      return champion == kNoLeader ? nullptr : RowIn(standings[champion].best_in, champion);
    }
    const auto leader = flight.neighbourhoods.LeaderOf(
        row, swarm * flight.neighbourhoods.NumParticles(), flight.move.keys,
        flight.move.iteration + flown, [&](int32 other) { return standings[other]; });
    return leader.RowIfFound() == kNoLeader ? nullptr : RowIn(leader.standing.best_in, leader.row);
  }

  __device__ void Announce(Real value, int32 swarm, int32 flown) const {
    const uint64 key = KeyOf(value), target = KeyOf(flight.target);
    atomicMax(&board.log[int64{flown} * flight.num_swarms + swarm], key);
    if (key < target) {
      atomicMax(&board.records[swarm], key);
    } else if (atomicMax(&board.records[swarm], key) < target) {
      atomicAdd(&board.arrivals[flown], 1);
    }
  }

  /// All threads of the block must call it, even for a row past the last.
  __device__ __forceinline__ void Fly(int32 wanted_row, int32 flown) const {
    const bool is_active = wanted_row < NumRows();
    const int32 row = is_active ? wanted_row : 0, swarm = flight.neighbourhoods.SwarmOf(row);
    const Standing<Real> before = StandingsAfter(flown)[row];
    const uint64 record = board.records[swarm];  // A stale one only costs an idle atomic.
    const uint16 free = 1 - before.best_in;
    const Particle<Real> particle{row, RowIn(before.position_in, row), RowIn(before.best_in, row),
                                  LeaderBest(row, swarm, flown), RowIn(free, row)};
    Slots<Real, Functor> slots;
    const int32 cols = is_active ? flight.move.positions.cols : 0;
    for (int32 col = kQuad * group.lane; col < cols; col += kQuad * group.lanes) {
      [[maybe_unused]] const Quad<Real> x =
          MoveQuad(flight.move, flight.move.iteration + flown, is_whole, particle, col);
      if constexpr (Terms<Real, Functor>::kByCoordinate) slots.AddCoordinates(terms, x, col);
    }
    if constexpr (!Terms<Real, Functor>::kByCoordinate) {
      group.Sync();
      slots.template Start<false>(terms, group, particle.new_position);
      if (is_active) slots.AddTerms(terms, group, particle.new_position);
    }
    const auto total = SumInGroup(SumOfQuad(slots.at), group);
    if (!is_active || group.lane != 0) return;
    const Real value = Ranked(slots.Finish(terms, total));
    StandingsAfter(flown + 1)[row] = Replaces(value, before.value)
                                         ? Standing<Real>{value, free, free}
                                         : Standing<Real>{before.value, before.best_in, free};
    if (KeyOf(value) > record) Announce(value, swarm, flown);
  }

  /// Puts the position and the best back in their own matrices.
  __device__ void Land(int32 row, int32 flown) const {
    if (row >= NumRows()) return;
    const Standing<Real> last = StandingsAfter(flown)[row];
    if (group.lane == 0) flight.best_values[row] = last.value;
    if (last.position_in == 0 && last.best_in == 1) return;
    for (int32 col = group.lane; col < flight.move.positions.cols; col += group.lanes) {
      const Real position = RowIn(last.position_in, row)[col], best = RowIn(last.best_in, row)[col];
      if (last.position_in != 0) RowIn(0, row)[col] = position;
      if (last.best_in != 1) RowIn(1, row)[col] = best;
    }
  }
};

/// A barrier for a grid whose blocks all run at once. Their arrivals add up to 2^31, so the last
/// one flips the counter's top bit, and leaves the rest at 0 for the next time.
__device__ __forceinline__ void SyncGrid(uint32* counter) {
  constexpr uint32 kTopBit = uint32{1} << 31;
  __syncthreads();
  if (gridDim.x == 1) return;
  if (threadIdx.x == 0) {
    const uint32 share = blockIdx.x == 0 ? kTopBit - (gridDim.x - 1) : 1;
    uint32 before, now;
    asm volatile("atom.add.release.gpu.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(counter), "r"(share)
                 : "memory");
    do {
      asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(now) : "l"(counter) : "memory");
    } while (((before ^ now) & kTopBit) == 0);
  }
  __syncthreads();
}

/// In double, a third block would spill registers.
template <class Real, class Functor>
__global__ void __launch_bounds__(kMaxLanes, sizeof(Real) == 4 ? 3 : 2)
    FlightKernel(const __grid_constant__ Flight<Real> flight,
                 const __grid_constant__ Terms<Real, Functor> terms,
                 const __grid_constant__ Board<Real> board, int32 tiles, bool is_whole) {
  gpu::AwaitEarlierWork();
  const Pilot<Real, Functor> pilot{flight, terms, board, ThreadGroup(terms.Lanes()), is_whole};
  pilot.TakeOff();
  SyncGrid(board.barrier);
  int32 flown = 0;
  for (int32 short_of_target = flight.short_of_target;
       flown < flight.iterations && short_of_target > 0; ++flown) {
    if (flight.neighbourhoods.IsGlobal()) {
      pilot.ElectChampions(flown);
      SyncGrid(board.barrier);
    }
    for (int32 tile = blockIdx.x; tile < tiles; tile += gridDim.x)
      pilot.Fly(pilot.group.RowIn(tile), flown);
    SyncGrid(board.barrier);
    if (flight.target > -portable::kInfinity<double>)
      short_of_target -= static_cast<int32>(board.arrivals[flown]);
  }
  for (int32 tile = blockIdx.x; tile < tiles; tile += gridDim.x)
    pilot.Land(pilot.group.RowIn(tile), flown);
  if (blockIdx.x == 0 && threadIdx.x == 0) *board.flown = flown;
}

}  // namespace kaldi::internal::swarm
