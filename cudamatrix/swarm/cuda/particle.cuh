// What a group of adjacent threads does for one particle: moving it, and adding its terms.
#pragma once

#include "cudamatrix/swarm/ops/state.h"
#include "cudamatrix/swarm/ops/terms.h"
#include "kernels/cuda/groups.cuh"

namespace kaldi::internal::swarm {

static_assert(kMaxLanes == gpu::kBlockSize && kWarpLanes == gpu::kWarpSize);

/// A block's groups take a tile of adjacent rows. A group is part of a warp, or the whole block.
struct ThreadGroup {
  int lanes, lane, index, per_block;

  __device__ explicit ThreadGroup(int size)
      : lanes(size),
        lane(threadIdx.x & (size - 1)),
        index(threadIdx.x / size),
        per_block(kMaxLanes / size) {}

  __device__ int32 RowIn(int32 tile) const { return tile * per_block + index; }
  __device__ void Sync() const { lanes > kWarpLanes ? __syncthreads() : __syncwarp(); }
};

template <class Real>
__device__ __forceinline__ Real* RowOf(const Span<Real>& span, int32 row) {
  return span.data + int64{row} * span.stride;
}

template <class Real>
struct alignas(16) Quad {
  static constexpr int kPack = 16 / sizeof(Real);
  Real at[kQuad];

  /// One that is cut short repeats its last element.
  template <bool kIsWhole>
  __device__ __forceinline__ void Load(const Real* first, [[maybe_unused]] int count) {
#pragma unroll
    for (int i = 0; i < kQuad; i += kIsWhole ? kPack : 1) {
      if constexpr (kIsWhole) {
        const Pack<Real, kPack> pack = LoadPack<kPack>(first + i);
        memcpy(at + i, &pack, sizeof pack);
      } else {
        at[i] = i == 0 || i < count ? first[i] : at[0];
      }
    }
  }

  __device__ __forceinline__ void Store(bool is_whole, Real* first, int count) const {
    if (is_whole) {
#pragma unroll
      for (int i = 0; i < kQuad; i += kPack) {
        Pack<Real, kPack> pack;
        memcpy(&pack, at + i, sizeof pack);
        StorePack(first + i, pack);
      }
    } else {
#pragma unroll
      for (int i = 0; i < kQuad; ++i) {
        if (i < count) first[i] = at[i];
      }
    }
  }
};

/// Four coordinates of a particle, and all that their move needs but the leader's best.
template <class Real>
struct MovingQuad {
  Quad<Real> x, v, own, lower, upper;

  template <bool kIsWhole>
  __device__ __forceinline__ void LoadBounds(const Move<Real>& move, int32 col) {
    lower.template Load<kIsWhole>(move.lower + col, move.positions.cols - col);
    upper.template Load<kIsWhole>(move.upper + col, move.positions.cols - col);
  }

  template <bool kIsWhole>
  __device__ __forceinline__ void Load(const Move<Real>& move, const Real* position,
                                       const Real* own_best, int32 row, int32 col) {
    const int count = move.positions.cols - col;
    x.template Load<kIsWhole>(position + col, count);
    v.template Load<kIsWhole>(RowOf(move.velocities, row) + col, count);
    own.template Load<kIsWhole>(own_best + col, count);
    LoadBounds<kIsWhole>(move, col);
  }

  __device__ __forceinline__ void Fly(const Move<Real>& move, const Quad<Real>& led,
                                      const DrawPair<Real> (&draws)[kQuad]) {
    UpdateEach([&](int i, Motion<Real> now, Range<Real> range) {
      return move.dynamics.Flown(now, own.at[i], led.at[i], range, draws[i]);
    });
  }

  /// A particle that is lost need not have flown, and needs only its bounds.
  __device__ __forceinline__ void MeetWalls(const Move<Real>& move, int64 iteration, int64 number,
                                            bool is_lost) {
    const Dynamics<Real>& dynamics = move.dynamics;
    if (dynamics.MayRestart(is_lost)) {
      DrawPair<Real> draws[kQuad];
      DrawQuad(move.keys, SubsequenceOf(Purpose::kScatter, iteration), number, draws);
      UpdateEach([&](int i, Motion<Real> flown, Range<Real> range) {
        return dynamics.Restarts(flown.position, range, is_lost) ? Scattered(range, draws[i])
                                                                 : flown;
      });
    } else {
      UpdateEach([&](int, Motion<Real> flown, Range<Real> range) {
        return dynamics.Bounced(flown, range);
      });
    }
  }

  template <class MotionOf>
  __device__ __forceinline__ void UpdateEach(const MotionOf& motion_of) {
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      const Motion<Real> motion =
          motion_of(i, Motion<Real>{x.at[i], v.at[i]}, Range<Real>{lower.at[i], upper.at[i]});
      x.at[i] = motion.position;
      v.at[i] = motion.velocity;
    }
  }
};

/// Where a particle's rows are. The new position may overwrite the old.
template <class Real>
struct Particle {
  int32 row;
  const Real *position, *own_best;
  const Real* leader_best;  ///< Null if the particle is lost.
  Real* new_position;
};

/// Moves the coordinates from `col` on, and returns where they went.
template <class Real>
__device__ __forceinline__ Quad<Real> MoveQuad(const Move<Real>& move, int64 iteration,
                                               bool is_whole, const Particle<Real>& particle,
                                               int32 col) {
  const int count = move.positions.cols - col;
  const int64 number = move.first_quad + int64{particle.row} * move.QuadsPerRow() + col / kQuad;
  const bool is_lost = particle.leader_best == nullptr;
  MovingQuad<Real> quad;
  quad.x = quad.v = {};
  Quad<Real> led;
  const auto load = [&]<bool kIsWhole>(std::bool_constant<kIsWhole>) {
    if (is_lost) return quad.template LoadBounds<kIsWhole>(move, col);
    quad.template Load<kIsWhole>(move, particle.position, particle.own_best, particle.row, col);
    led.template Load<kIsWhole>(particle.leader_best + col, count);
  };
  is_whole ? load(std::true_type{}) : load(std::false_type{});

  if (!is_lost) {
    DrawPair<Real> draws[kQuad];
    DrawQuad(move.keys, SubsequenceOf(Purpose::kMove, iteration), number, draws);
    quad.Fly(move, led, draws);
  }
  quad.MeetWalls(move, iteration, number, is_lost);
  quad.x.Store(is_whole, particle.new_position + col, count);
  quad.v.Store(is_whole, RowOf(move.velocities, particle.row) + col, count);
  return quad.x;
}

/// Every lane gets the total of a group that is within a warp. All threads of the warp must call
/// it.
template <class Total>
__device__ __forceinline__ Total SumInWarp(Total total, const ThreadGroup& group) {
#pragma unroll
  for (int half = kWarpLanes / 2; half > 0; half /= 2) {
    const Total other = gpu::FromPartner(total, half);  // A branch around it would cost more.
    if (half < group.lanes) total = total + other;
  }
  return total;
}

/// Lane 0 gets the total of any group. All threads of the block must call it.
template <class Total>
__device__ __forceinline__ Total SumInGroup(Total total, const ThreadGroup& group) {
  if (group.lanes > kWarpLanes) {
    __shared__ alignas(Total) char bytes[kMaxLanes * sizeof(Total)];
    auto* lanes = reinterpret_cast<Total*>(bytes);
#pragma unroll 1
    for (int half = kMaxLanes / 2; half >= kWarpLanes; half /= 2) {
      if (group.lane >= half && group.lane < 2 * half) lanes[group.lane] = total;
      __syncthreads();
      if (group.lane < half) total = total + lanes[group.lane + half];
    }
  }
  total = SumInWarp(total, group);
  if (group.lanes > kWarpLanes) __syncthreads();  // The next call writes `lanes` again.
  return total;
}

/// One lane's slots, in the order that terms.h gives. formula.cuh has those of a formula.
template <class Real, class Functor>
struct Slots {
  using Total = TotalOf<Real, Functor>;
  Total at[kQuad] = {};

  /// Says that the lane will only ever have the quad of terms from `first` on.
  __device__ __forceinline__ void Settle(const Terms<Real, Functor>& /*terms*/, int32 /*first*/) {}
  /// It comes before AddTerms, and all threads of the block call it, each with some point.
  template <bool kIsInWarp>
  __device__ __forceinline__ void Start(const Terms<Real, Functor>& /*terms*/,
                                        const ThreadGroup& /*group*/, const Real* /*x*/) {}

  __device__ __forceinline__ void AddCoordinates(const Terms<Real, Functor>& terms,
                                                 const Quad<Real>& x, int32 col) {
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      if (col + i < terms.Count()) at[i] = at[i] + terms.OfCoordinate(x.at[i], col + i);
    }
  }

  __device__ __forceinline__ void AddTerms(const Terms<Real, Functor>& terms,
                                           const ThreadGroup& group, const Real* x) {
    constexpr int kUsed = Terms<Real, Functor>::kIsWhole ? 1 : kQuad;
    const uint32 count = terms.Count();
    for (uint32 k = kQuad * group.lane; k < count; k += kQuad * group.lanes) {
#pragma unroll
      for (int i = 0; i < kUsed; ++i) {
        if (k + i < count) at[i] = at[i] + terms.Of(x, k + i);
      }
    }
  }

  __device__ __forceinline__ Real Finish(const Terms<Real, Functor>& terms,
                                         const Total& total) const {
    return terms.Finish(total);
  }
};

}  // namespace kaldi::internal::swarm
