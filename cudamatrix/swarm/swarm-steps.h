/// # Single steps
///
/// These work on your own matrices, which have a row for each particle, and give the same bits as
/// Swarm. After ScatterSwarm, iteration 0 is SwarmObjective::Evaluate and UpdatePersonalBests. Each
/// later iteration puts FindNeighbourhoodBests and MoveSwarm before those two.
#pragma once

#include "cudamatrix/swarm/swarm-box.h"
#include "cudamatrix/swarm/swarm-options.h"

namespace kaldi {

/// Sets uniform starting positions, and velocities that lead halfway to other uniform points.
template <class Real>
void ScatterSwarm(const SwarmOptions& options, const SwarmBox<Real>& box,
                  CuMatrixBase<Real>* positions, CuMatrixBase<Real>* velocities);

/// A particle whose value is finite, and lower than its best, takes its position as its new best.
/// Start the best values at infinity. While one stays there, its best position follows the
/// particle.
template <class Real>
void UpdatePersonalBests(const CuMatrixBase<Real>& positions, const CuVectorBase<Real>& values,
                         CuMatrixBase<Real>* best_positions, CuVectorBase<Real>* best_values);

/// Resizes `leaders`, and sets `leaders[r]` to the row with the lowest value in r's neighbourhood.
/// A tie goes to the lowest row, and it is -1 if no value there is finite.
template <class Real>
void FindNeighbourhoodBests(const SwarmOptions& options, int64 iteration,
                            const CuVectorBase<Real>& best_values, CuArray<int32>* leaders);

/// Updates the velocities, adds them to the positions, and applies the walls. A particle whose
/// leader is not a valid row is scattered again.
template <class Real>
void MoveSwarm(const SwarmOptions& options, int64 iteration, const SwarmBox<Real>& box,
               const CuMatrixBase<Real>& best_positions, const CuArrayBase<int32>& leaders,
               CuMatrixBase<Real>* positions, CuMatrixBase<Real>* velocities);

}  // namespace kaldi
