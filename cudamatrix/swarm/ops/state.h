// What the devices' code is given. The public functions have checked all of it.
#pragma once

#include "cudamatrix/swarm/ops/motion.h"
#include "cudamatrix/swarm/ops/ranking.h"
#include "kernels/span.h"

namespace kaldi::internal::swarm {

template <class Real>
struct Bests {
  Span<Real> positions;
  Real* values;
};

/// One iteration's move.
template <class Real>
struct Move {
  Move(const SwarmOptions& options, int64 number, const Real* lower_bounds,
       const Real* upper_bounds, const Span<Real>& x, const Span<Real>& v, const Span<Real>& own)
      : dynamics(options),
        keys(options.seed),
        seed(options.seed),
        iteration(number),
        lower(lower_bounds),
        upper(upper_bounds),
        positions(x),
        velocities(v),
        bests(own) {}

  Dynamics<Real> dynamics;
  PhiloxKeys keys;
  uint64 seed;
  int64 iteration;
  const Real *lower, *upper;
  Span<Real> positions, velocities, bests;
  /// A row whose leader is not a row is scattered, and so is every row if this is null.
  const int32* leaders = nullptr;
  /// Of these rows among all, for the random words. It is not 0 if other ranks have earlier swarms.
  int64 first_quad = 0;

  CUMATRIX_HOST_DEVICE int32 QuadsPerRow() const {
    return static_cast<int32>(DivideRoundingUp(positions.cols, kQuad));
  }
  CUMATRIX_HOST_DEVICE int32 LeaderOf(int64 row) const {
    const int32 leader = leaders == nullptr ? kNoLeader : leaders[row];
    return leader >= 0 && leader < positions.rows ? leader : kNoLeader;
  }
};

/// Whole iterations, from move.iteration on, with no call to the host.
template <class Real>
struct Flight {
  Move<Real> move;
  Neighbourhoods neighbourhoods;
  Real* best_values;
  int32 num_swarms, iterations;
  /// It ends early once this many more swarms have a value at most `target`.
  int32 short_of_target;
  double target;
};

}  // namespace kaldi::internal::swarm
