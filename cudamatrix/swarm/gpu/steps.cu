#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/swarm/cuda/particle.cuh"
#include "cudamatrix/swarm/gpu/launches.h"
#include "cudamatrix/swarm/gpu/steps.h"

namespace kaldi::internal::swarm {
namespace {

template <class Real>
__global__ void __launch_bounds__(kMaxLanes)
    MoveKernel(const __grid_constant__ Move<Real> move, gpu::Locator locate_quad, bool is_whole) {
  gpu::AwaitEarlierWork();
  const Position quad = locate_quad(int64{blockIdx.x} * kMaxLanes + threadIdx.x);
  if (quad.row >= move.positions.rows) return;
  const auto row = static_cast<int32>(quad.row), leader = move.LeaderOf(row);
  Real* position = RowOf(move.positions, row);
  const Particle<Real> particle{row, position, RowOf(move.bests, row),
                                leader == kNoLeader ? nullptr : RowOf(move.bests, leader),
                                position};
  MoveQuad(move, move.iteration, is_whole, particle, static_cast<int32>(quad.col) * kQuad);
}

template <class Real>
__global__ void __launch_bounds__(kMaxLanes) LeadersKernel(FindLeader<Real> find, int32 rows) {
  gpu::AwaitEarlierWork();
  if (const int32 row = blockIdx.x * kMaxLanes + threadIdx.x; row < rows) find(row);
}

struct BetterLeader {
  using Total = Leader<FindLeader<double>::Standing>;

  __device__ static Total Start() { return {INT32_MAX, {portable::kInfinity<double>}}; }
  __device__ Total Merge(Total a, const Total& b) const {
    a.Consider(b);
    return a;
  }
};

/// A block takes one swarm.
template <class Real>
__global__ void __launch_bounds__(kMaxLanes) ChampionsKernel(FindLeader<Real> find) {
  gpu::AwaitEarlierWork();
  const int32 particles = find.neighbourhoods.NumParticles(), first = blockIdx.x * particles;
  BetterLeader::Total champion = BetterLeader::Start();
  for (int32 row = first + threadIdx.x; row < first + particles; row += kMaxLanes)
    champion.Consider({row, {find.At(row).standing.value}});
  champion = gpu::MergeGroup(BetterLeader{}, champion, kMaxLanes);
  for (int32 row = first + threadIdx.x; row < first + particles; row += kMaxLanes)
    find.leaders[row] = champion.RowIfFound();
}

template <class Real>
__global__ void __launch_bounds__(kMaxLanes)
    UpdateBestsKernel(Span<Real> positions, const Real* values, Bests<Real> bests, int lanes) {
  gpu::AwaitEarlierWork();
  const ThreadGroup group(lanes);
  const int32 row = group.RowIn(blockIdx.x);
  const bool is_active = row < positions.rows;
  const Real value = is_active ? Ranked(values[row]) : 0;
  const bool replaces = is_active && Replaces(value, bests.values[row]);
  group.Sync();
  if (!replaces) return;
  if (group.lane == 0) bests.values[row] = value;
  const Real* __restrict__ from = RowOf(positions, row);
  Real* __restrict__ to = RowOf(bests.positions, row);
#pragma unroll 4
  for (int32 col = group.lane; col < positions.cols; col += lanes) to[col] = from[col];
}

}  // namespace

template <class Real>
void GpuSteps<Real>::MoveAll(const Move<Real>& move) {
  const int64 quads = int64{move.positions.rows} * move.QuadsPerRow();
  gpu::Launch(MoveKernel<Real>, DivideRoundingUp(quads, kMaxLanes), kMaxLanes, move,
              gpu::Locator(move.QuadsPerRow()), HasWholeQuads(move));
}

template <class Real>
void GpuSteps<Real>::FindLeaders(const FindLeader<Real>& find, int32 rows) {
  gpu::Launch(LeadersKernel<Real>, DivideRoundingUp(rows, kMaxLanes), kMaxLanes, find, rows);
}

template <class Real>
void GpuSteps<Real>::FindChampions(const FindLeader<Real>& find, int32 swarms) {
  gpu::Launch(ChampionsKernel<Real>, swarms, kMaxLanes, find);
}

template <class Real>
void GpuSteps<Real>::UpdateBests(const Span<Real>& positions, const Real* values,
                                 const Bests<Real>& bests) {
  const int lanes = LanesFor(positions.cols);
  gpu::Launch(UpdateBestsKernel<Real>, NumTiles(positions.rows, lanes), kMaxLanes, positions,
              values, bests, lanes);
}

template struct GpuSteps<float>;
template struct GpuSteps<double>;

}  // namespace kaldi::internal::swarm
