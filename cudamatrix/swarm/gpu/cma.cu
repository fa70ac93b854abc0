#include <algorithm>
#include <bit>

#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/swarm/gpu/cma.h"
#include "cudamatrix/swarm/ops/cma.h"

namespace kaldi::internal::swarm {
namespace {

constexpr int kMostCmaThreads = 512;

struct BlockTeam {
  template <class Visit>
  __device__ __forceinline__ void ForEach(int32 count, const Visit& visit) const {
    for (int32 i = threadIdx.x; i < count; i += blockDim.x) visit(i);
    __syncthreads();
  }
  template <class Visit>
  __device__ __forceinline__ void ForEachCell(int32 rows, uint32 cols, const Visit& visit) const {
    ForEach(rows * cols, [&](uint32 cell) { visit(cell / cols, cell % cols); });
  }
  /// All wait before it too, since they may still be reading what it writes.
  template <class Work>
  __device__ __forceinline__ void Once(const Work& work) const {
    __syncthreads();
    ForEach(1, [&](int32) { work(); });
  }
  template <class Test>
  __device__ __forceinline__ bool Any(int32 count, const Test& test) const {
    bool holds = false;
    for (int32 i = threadIdx.x; i < count; i += blockDim.x) holds |= test(i);
    return __syncthreads_or(holds) != 0;
  }

  /// A thread makes two neighbours, which share each a(r, k).
  template <class A>
  __device__ __forceinline__ void Multiply(const TeamProduct& p, const A& a) const {
    ForEachCell(p.rows, p.cols / 2, [&](int32 r, int32 pair) {
      const int32 c = 2 * pair, cell = r * p.cols + c, depth = p.DepthUpTo(c + 1);
      if (c < p.FirstCol(r)) return;
      double2 sum{0, 0};
      if (p.start != nullptr) sum = {p.keep * p.start[cell], p.keep * p.start[cell + 1]};
#pragma unroll 4
      for (int32 k = 0; k < depth; ++k) {
        const double2 b = *reinterpret_cast<const double2*>(p.b + k * p.cols + c);
        const double factor = a(r, k);
        sum = {portable::Fma(factor, b.x, sum.x), portable::Fma(factor, b.y, sum.y)};
      }
      *reinterpret_cast<double2*>(p.result + cell) = sum;
    });
  }

  __device__ __forceinline__ void DrawNormals(uint64 key, uint64 subsequence, int64 count,
                                              double* normals) const {
    ForEach(static_cast<int32>(count / kQuad), [&](int32 quad) {
      const PhiloxBlock<uint32> words = Philox(key, subsequence, quad);
      float drawn[kQuad];
      NormalVariate<float>::ConvertPair(words.at, drawn);
      NormalVariate<float>::ConvertPair(words.at + 2, drawn + 2);
#pragma unroll
      for (int i = 0; i < kQuad; ++i) normals[kQuad * quad + i] = drawn[i];
    });
  }

  __device__ __forceinline__ void Copy(const double* from, int64 count, double* to) const {
    ForEach(static_cast<int32>(count / 2), [&](int32 i) {
      reinterpret_cast<double2*>(to)[i] = reinterpret_cast<const double2*>(from)[i];
    });
  }
};

/// A generation is dozens of short steps, so a row that fits is worked on in shared memory.
template <bool kFits>
__global__ void __launch_bounds__(kMostCmaThreads, 2)
    CmaKernel(const __grid_constant__ CmaWork work) {
  extern __shared__ double2 near_row[];
  gpu::AwaitEarlierWork();
  const BlockTeam team;
  const CmaLayout& layout = work.layout;
  double* home = work.rows + work.active[blockIdx.x] * layout.size;
  double* row = kFits ? reinterpret_cast<double*>(near_row) : home;
  if (kFits) team.Copy(home, layout.mean_step, row);
  CmaRun<BlockTeam>(team, work, blockIdx.x, row).Advance();
  if (kFits) team.Copy(row, layout.mean_step, home);
}

}  // namespace

void AdvanceCmaOnGpu(const CmaWork& work) {
  const gpu::Card& card = gpu::Card::Current();
  const int64 bytes = work.layout.size * static_cast<int64>(sizeof(double));
  const bool fits = bytes <= card.MostSharedBytes();
  const auto kernel = fits ? CmaKernel<true> : CmaKernel<false>;
  if (fits) card.AllowSharedBytes(gpu::AddressOf(kernel), card.MostSharedBytes());
  const int64 pairs = int64{work.layout.width} / 2 * work.layout.population;
  const int64 threads = std::clamp<int64>(std::bit_ceil<uint64>(pairs), 64, kMostCmaThreads);
  gpu::Launch(kernel, work.num_active,
              {static_cast<int>(threads), static_cast<size_t>(fits ? bytes : 0)}, work);
}

}  // namespace kaldi::internal::swarm
