// The choice of a kernel and its grid for an objective, whether nvcc or NVRTC has compiled it. A
// kernel here has LoadedKernel's MaxClusterBlocks, ResidentBlocks and LaunchWith.
#pragma once

#include <algorithm>
#include <optional>

#include "cudamatrix/gpu/loaded-kernel.h"
#include "cudamatrix/swarm/gpu/board.h"
#include "cudamatrix/swarm/ops/terms.h"

namespace kaldi::internal::swarm {

inline int32 NumTiles(int32 rows, int lanes) {
  return static_cast<int32>(DivideRoundingUp(rows, kMaxLanes / lanes));
}

/// Whether every quad that the move touches is whole and aligned.
template <class Real>
bool HasWholeQuads(const Move<Real>& move) {
  const auto is_aligned = [](const Real* data, int32 stride) {
    return (reinterpret_cast<uintptr_t>(data) | stride * sizeof(Real)) % 16 == 0;
  };
  return move.positions.cols % kQuad == 0 && is_aligned(move.lower, 0) &&
         is_aligned(move.upper, 0) && is_aligned(move.positions.data, move.positions.stride) &&
         is_aligned(move.velocities.data, move.velocities.stride) &&
         is_aligned(move.bests.data, move.bests.stride);
}

template <class Kernel, class ItsTerms, class Real>
void LaunchEvaluation(const Kernel& kernel, const ItsTerms& terms, const Span<Real>& points,
                      Real* values) {
  kernel.LaunchWith({NumTiles(points.rows, terms.Lanes()), kMaxLanes}, terms, points, values);
}

/// The grid of ResidentKernel, unless the flight does not suit it on any card.
template <class Real, class ItsTerms>
std::optional<gpu::Grid> ResidentGridOf(const Flight<Real>& flight, const ItsTerms& terms) {
  constexpr int64 kMaxClusterBlocks = 16;
  constexpr int64 kMaxGlobal = 1024;  // Each warp finds the global best for itself.
  const int64 particles = flight.neighbourhoods.NumParticles(), threads = particles * terms.Lanes();
  const int64 blocks = DivideRoundingUp(threads, kResidentThreads);
  // Clusters cannot wait for each other, as swarms that must all reach a target do.
  const bool keeps_step = flight.num_swarms > 1 && flight.target > -portable::kInfinity<double>;
  if (blocks > kMaxClusterBlocks || keeps_step ||
      std::max(flight.move.positions.cols, terms.Count()) > kQuad * kWarpLanes ||
      (flight.neighbourhoods.IsGlobal() && particles > kMaxGlobal))
    return std::nullopt;
  const int64 each = std::min<int64>(kResidentThreads, RoundUp(threads, kWarpLanes));
  return gpu::Grid{flight.num_swarms * blocks, static_cast<int>(each), 0, static_cast<int>(blocks)};
}

/// The last two give a pointer to ResidentKernel and to FlightKernel, and are called only if that
/// is needed. Nothing is flown if the pointers are null.
template <class Real, class ItsTerms, class FindResident, class FindInMemory>
std::optional<FlightLog<Real>> LaunchFlight(const Flight<Real>& flight, const ItsTerms& terms,
                                            const FindResident& find_resident,
                                            const FindInMemory& find_in_memory) {
  const auto fly = [&](const auto* kernel, const gpu::Grid& grid, const auto&... more) {
    const BoardMemory<Real> board(flight);
    kernel->LaunchWith(grid, flight, terms, board.View(), more...);
    return board.Collect();
  };
  if (const std::optional<gpu::Grid> grid = ResidentGridOf(flight, terms)) {
    const auto* kernel = find_resident();
    if (kernel != nullptr && grid->cluster <= kernel->MaxClusterBlocks(kResidentThreads))
      return fly(kernel, *grid, grid->cluster);
  }
  const auto* kernel = find_in_memory();
  if (kernel == nullptr) return std::nullopt;
  const int32 tiles = NumTiles(flight.move.positions.rows, terms.Lanes());
  gpu::Grid grid{std::min<int64>(tiles, kernel->ResidentBlocks(kMaxLanes)), kMaxLanes};
  grid.is_together = true;
  return fly(kernel, grid, tiles, HasWholeQuads(flight.move));
}

}  // namespace kaldi::internal::swarm
