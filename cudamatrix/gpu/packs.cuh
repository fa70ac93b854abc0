// What the kernels share: 16-byte packs, and finding a pack's row and column.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <type_traits>

#include "base/integer-math.h"
#include "cudamatrix/gpu/cuda-support.h"
#include "matrix/ops/operands.h"

namespace kaldi::internal::gpu {

constexpr int kWarpSize = 32;
constexpr int kBlockSize = 256;

/// How many elements of the widest operand make 16 bytes.
template <class... Operands>
constexpr int kPackSize = 16 / std::max({4, Operands::kElementBytes...});

/// Whether every pack of n is aligned and within one row. One long row may end in a partial pack.
template <class... Operands>
bool CanUsePacks(int n, Extent extent, const Operands&... operands) {
  return (extent.rows == 1 || extent.cols % n == 0) && (operands.IsAligned(n) && ...);
}

/// Calls launch(N) with the widest pack that the operands allow, as a compile-time constant.
template <class Launcher, class... Operands>
void WithPackSize(Extent extent, const Launcher& launch, const Operands&... operands) {
  constexpr int kWidest = kPackSize<Operands...>;
  CanUsePacks(kWidest, extent, operands...) ? launch(std::integral_constant<int, kWidest>{})
                                            : launch(std::integral_constant<int, 1>{});
}

/// The position of an element from its index, by a multiplication in place of a division.
class Locator {
 public:
  explicit Locator(int64 cols) : cols_(cols), reciprocal_(~uint64{0} / cols) {}

  __device__ Position operator()(int64 index) const {
    const auto row = static_cast<int64>(__umul64hi(index, reciprocal_));  // At most 1 too small.
    const int64 col = index - row * cols_;
    return col < cols_ ? Position{row, col} : Position{row + 1, col - cols_};
  }

 private:
  int64 cols_;
  uint64 reciprocal_;
};

/// The Locator of one long row.
struct FlatLocator {
  __device__ Position operator()(int64 index) const { return {0, index}; }
};

template <int N, int kCount, class Operand>
struct LoadedPacks {
  Pack<typename Operand::Value, N> packs[kCount];

  __device__ LoadedPacks(const Operand& operand, const Position (&at)[kCount]) {
#pragma unroll
    for (int k = 0; k < kCount; ++k) packs[k] = operand.template Load<N>(at[k]);
  }
};

/// Takes the kCount packs that start at elements first, first + step, and so on. It loads them all,
/// so that the loads are in flight together. Then for each it calls visit(k, packs...) and stores.
template <int N, int kCount, class Locate, class Visit, class... Operands>
__device__ __forceinline__ void VisitPacks(const Locate& locate, int64 first, int64 step,
                                           const Visit& visit, const Operands&... operands) {
  Position at[kCount];
#pragma unroll
  for (int k = 0; k < kCount; ++k) at[k] = locate(first + k * step);
  [&](auto... loaded) {
#pragma unroll
    for (int k = 0; k < kCount; ++k) {
      visit(k, loaded.packs[k]...);
      (operands.Store(at[k], loaded.packs[k]), ...);
    }
  }(LoadedPacks<N, kCount, Operands>(operands, at)...);
}

/// Calls visit(values...) on each element before `end` of the packs at first, first + step, ...
template <int N, int kUnroll, class Locate, class Visit, class... Operands>
__device__ __forceinline__ void VisitStrided(const Locate& locate, int64 first, int64 step,
                                             int64 end, const Visit& visit,
                                             const Operands&... operands) {
  const auto visit_pack = [&](int /*k*/, auto&... packs) {
#pragma unroll
    for (int i = 0; i < N; ++i) visit(packs.at[i]...);
  };
#pragma unroll 1
  for (; first + (kUnroll - 1) * step + N <= end; first += kUnroll * step) {
    VisitPacks<N, kUnroll>(locate, first, step, visit_pack, operands...);
  }
#pragma unroll 1
  for (; first + N <= end; first += step) {
    VisitPacks<N, 1>(locate, first, step, visit_pack, operands...);
  }
  if constexpr (N > 1) {
#pragma unroll 1
    for (; first < end; ++first) VisitElement(locate(first), visit, operands...);
  }
}

/// Grids are one-dimensional, since the other dimensions stop at 65,535 blocks.
template <class... Parameters, class... Arguments>
cudaError_t TryLaunch(void (*kernel)(Parameters...), int64 blocks, int threads, cudaStream_t stream,
                      const Arguments&... arguments) {
  if (blocks > INT32_MAX) return cudaErrorInvalidConfiguration;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(threads);
  config.stream = stream;
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <class Kernel, class... Arguments>
void Launch(Kernel kernel, int64 blocks, int threads, const Arguments&... arguments) {
  Check(TryLaunch(kernel, blocks, threads, CurrentStream(), arguments...), "launching a kernel");
}

}  // namespace kaldi::internal::gpu
