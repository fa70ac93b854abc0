#include <algorithm>
#include <bit>

#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/swarm/gpu/cma.h"
#include "cudamatrix/swarm/ops/board.h"
#include "cudamatrix/swarm/ops/cma.h"
#include "kernels/cuda/async-copies.cuh"

namespace kaldi::internal::swarm {
namespace {

constexpr int kMostCmaThreads = 512;
/// With fewer blocks on a multiprocessor, too little hides their barriers.
constexpr int kLeastSideBySide = 3;

__device__ __forceinline__ double2& PairAt(const double* first) {
  return *reinterpret_cast<double2*>(const_cast<double*>(first));
}
__device__ __forceinline__ double2 Scaled(double2 pair, double factor) {
  return {pair.x * factor, pair.y * factor};
}

struct PairsInRows {
  double2 at[kQuad];

  __device__ __forceinline__ void Add(int row, double a, double2 b) {
    at[row] = {portable::Fma(a, b.x, at[row].x), portable::Fma(a, b.y, at[row].y)};
  }
};

struct WholeBlock {
  template <class Visit>
  __device__ __forceinline__ void ForEach(int32 count, const Visit& visit) const {
    for (int32 i = threadIdx.x; i < count; i += blockDim.x) visit(i);
    __syncthreads();
  }
  template <class Visit>
  __device__ __forceinline__ void ForEachCell(int32 rows, uint32 cols, const Visit& visit) const {
    ForEach(rows * cols, [&](uint32 cell) { visit(cell / cols, cell % cols); });
  }
  template <class Work>
  __device__ __forceinline__ void Once(const Work& work) const {
    if (threadIdx.x == 0) work();
    __syncthreads();
  }
  template <class Test>
  __device__ __forceinline__ bool Any(int32 count, const Test& test) const {
    bool holds = false;
    for (int32 i = threadIdx.x; i < count; i += blockDim.x) holds |= test(i);
    return __syncthreads_or(holds) != 0;
  }

  __device__ __forceinline__ void Multiply(const GroupProduct<ProductForm::kMean>& p) const {
    ForEach(p.b.width, [&](int32 c) {
      double sum = 0;
#pragma unroll 4
      for (int32 k = 0; k < p.depth; ++k) sum = portable::Fma(p.weights[k], p.b[k][c], sum);
      p.result.data[c] = sum;
    });
  }

  // In these two, a thread makes a pair of columns in four rows.
  __device__ __forceinline__ void Multiply(const GroupProduct<ProductForm::kSteps>& p) const {
    ForEachCell((p.rows + kQuad - 1) / kQuad, p.b.width / 2, [&](int32 tile, int32 pair) {
      const int32 first = kQuad * tile, c = 2 * pair;
      PairsInRows sums{};
      for (int32 k = 0, depth = p.DepthAt(c); k < depth; k += kQuad) {
        double2 b[kQuad];
#pragma unroll
        for (int j = 0; j < kQuad; ++j) b[j] = PairAt(p.b[k] + j * (p.b.width - k) + c);
#pragma unroll
        for (int j = 0; j < kQuad; j += 2) {
          const double2 weights = PairAt(p.weights + k + j);
          const double2 upper = Scaled(b[j], weights.x), lower = Scaled(b[j + 1], weights.y);
#pragma unroll
          for (int r = 0; r < kQuad; ++r) {
            const double2 a = PairAt(p.a_or_start[min(first + r, p.rows - 1)] + k + j);
            sums.Add(r, a.x, upper);
            sums.Add(r, a.y, lower);
          }
        }
      }
#pragma unroll
      for (int r = 0; r < kQuad; ++r) {
        if (first + r < p.rows) PairAt(p.result[first + r] + c) = sums.at[r];
      }
    });
  }

  __device__ __forceinline__ void Multiply(const GroupProduct<ProductForm::kSquares>& p) const {
    // A long row of tiles is paired with a short one, so that few threads are idle.
    const int32 tiles = p.rows / kQuad, pairs = (p.b.width - p.first_row) / 2;
    ForEachCell((tiles + 1) / 2, pairs + 2, [&](int32 upper, int32 place) {
      const bool is_upper = place < pairs - 2 * upper;
      const int32 tile = is_upper ? upper : tiles - 1 - upper, first = kQuad * tile;
      if (!is_upper && tile == upper) return;
      const int32 c = p.first_row + 2 * (is_upper ? place + 2 * upper : place - 2);
      PairsInRows sums;
#pragma unroll
      for (int r = 0; r < kQuad; ++r)
        sums.at[r] = Scaled(PairAt(p.a_or_start[p.first_row + first + r] + c), p.keep);
#pragma unroll 4
      for (int32 k = 0; k < p.depth; ++k) {
        const double* row = p.b[k];
        const double2 b = Scaled(PairAt(row + c), p.weights[k]);
#pragma unroll
        for (int r = 0; r < kQuad; r += 2) {
          const double2 a = PairAt(row + p.first_row + first + r);
          sums.Add(r, a.x, b);
          sums.Add(r + 1, a.y, b);
        }
      }
#pragma unroll
      for (int r = 0; r < kQuad; ++r) PairAt(p.result[first + r] + c) = sums.at[r];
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
};

/// What of a run's row is worked on in shared memory, since a generation is dozens of short steps.
enum class Near { kNothing, kAllButMatrices, kAll };

template <class Copy>
__device__ __forceinline__ void CopyPairs(const double* from, int32 count, double* to,
                                          const Copy& copy) {
  for (int32 i = 2 * threadIdx.x; i < count; i += 2 * blockDim.x)
    copy(reinterpret_cast<double2*>(to + i), reinterpret_cast<const double2*>(from + i));
}

template <Near kNear>
__global__ void __launch_bounds__(kMostCmaThreads, 2)
    CmaKernel(const __grid_constant__ CmaWork work) {
  extern __shared__ double2 near_row[];
  gpu::AwaitEarlierWork();
  const CmaLayout& at = work.layout;
  double* home = work.rows + int64{work.active[blockIdx.x]} * at.size;
  if (work.HasReachedTarget()) {
    if (blockIdx.x == 0 && threadIdx.x == 0) work.log[1] = work.log[0];
    return;
  }
  double* row = kNear == Near::kNothing ? home : reinterpret_cast<double*>(near_row);
  double* matrices = (kNear == Near::kAll ? row : home) + at.matrices;
  const auto fetch = [](double2* to, const double2* from) { gpu::StartCopy(to, from); };
  if (kNear != Near::kNothing) CopyPairs(home, at.mean_step, row, fetch);
  if (kNear == Near::kAll) CopyPairs(home + at.matrices, 2 * at.matrix_size, matrices, fetch);
  // Otherwise each term of a product would wait for memory itself.
  for (int32 i = 16 * threadIdx.x; kNear == Near::kAllButMatrices && i < 2 * at.matrix_size;
       i += 16 * blockDim.x)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(matrices + i));
  gpu::EndGroupOfCopies();
  gpu::AwaitCopies<0>();
  __syncthreads();
  const auto& header = *reinterpret_cast<const CmaHeader*>(row);
  if (header.status != CmaHeader::kRunning) return;

  const WholeBlock group;
  CmaRun<WholeBlock>(group, work, blockIdx.x, row, matrices).Advance();
  if (threadIdx.x == 0 && work.values != nullptr && header.best_generation == header.generation)
    atomicMax(reinterpret_cast<unsigned long long*>(work.log + 1), KeyOf(header.best_key));
  const auto store = [](double2* to, const double2* from) { *to = *from; };
  const bool has_new_factor = header.is_due_for_factor != 0 || work.values == nullptr;
  if (kNear != Near::kNothing) CopyPairs(row, at.mean_step, home, store);
  if (kNear == Near::kAll)
    CopyPairs(matrices, (has_new_factor ? 2 : 1) * at.matrix_size, home + at.matrices, store);
}

}  // namespace

void AdvanceCmaOnGpu(const CmaWork& work) {
  const gpu::Card& card = gpu::Card::Current();
  const CmaLayout& at = work.layout;
  const int64 most = card.MostSharedBytes() / static_cast<int64>(sizeof(double));
  const int64 on_each = DivideRoundingUp(work.num_active, card.Multiprocessors());
  const bool fits = at.size * std::min<int64>(on_each, kLeastSideBySide) <= most;
  const int64 near = fits ? at.size : at.matrices <= most ? at.matrices : 0;
  const auto kernel = fits       ? CmaKernel<Near::kAll>
                      : near > 0 ? CmaKernel<Near::kAllButMatrices>
                                 : CmaKernel<Near::kNothing>;
  card.AllowSharedBytes(gpu::AddressOf(kernel), card.MostSharedBytes());
  // The blocks of a multiprocessor share its threads. Those that wait for memory need more.
  const int64 side_by_side = std::min(on_each, most / std::max<int64>(near, 1));
  const int64 share = (fits ? 2 : 4) * kMostCmaThreads / side_by_side;
  const auto threads =
      std::clamp<uint64>(std::min(std::bit_ceil<uint64>(at.width / kQuad * at.population),
                                  std::bit_floor<uint64>(share)),
                         gpu::kWarpSize, kMostCmaThreads);
  gpu::Launch(kernel, work.num_active, {static_cast<int>(threads), near * sizeof(double)}, work);
}

}  // namespace kaldi::internal::swarm
