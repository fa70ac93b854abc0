// What the kernels share: 16-byte packs, and finding a pack's row and column.
#pragma once

#include "base/integer-math.h"
#include "kernels/cuda/block.cuh"
#include "kernels/cuda/sectors.cuh"

namespace kaldi::internal::gpu {

/// How many elements of the widest operand make 16 bytes.
template <class... Operands>
constexpr int kPackSize = ((Operands::kElementBytes > 8) || ...)   ? 1
                          : ((Operands::kElementBytes > 4) || ...) ? 2
                                                                   : 4;

/// The position of an element from its index, by a multiplication in place of a division. Rows and
/// columns are below 2^31.
class Locator {
 public:
  explicit Locator(int64 cols) : cols_(LowWord(cols)), reciprocal_(~uint64{0} / cols) {}

  __device__ uint32 Cols() const { return cols_; }

  __device__ Position operator()(int64 index) const {
    const uint32 row = LowWord(__umul64hi(index, reciprocal_));
    return Corrected(row, LowWord(index) - row * cols_);
  }

  /// The position `offset` elements after `start`, in 32-bit arithmetic.
  __device__ Position After(Position start, uint32 offset) const {
    const uint32 col = LowWord(start.col) + offset;
    const uint32 rows = __umulhi(col, HighWord(reciprocal_));
    return Corrected(LowWord(start.row) + rows, col - rows * cols_);
  }

 private:
  // A quotient from the reciprocal is at most 1 too small.
  __device__ Position Corrected(uint32 row, uint32 col) const {
    return {col < cols_ ? row : row + 1, min(col, col - cols_)};
  }

  uint32 cols_;
  uint64 reciprocal_;
};

/// The Locator of one long row.
struct FlatLocator {
  __device__ Position operator()(int64 index) const { return {0, index}; }
};

/// Locates kLength single elements from `first` on. It takes them in a circle that begins where a
/// sector of the output does, so that warps store whole sectors.
template <uint32 kLength>
class Stretch {
 public:
  template <class Output, class... Others>
  __device__ Stretch(const Locator& locate, int64 first, const Output& output, const Others&...)
      : locate_(locate), corner_(locate(first)) {
    if constexpr (kStoresRows<Output>) shift_ = ElementsToSector(output.Address(corner_));
  }

  __device__ uint32 OffsetOf(uint32 turn) const { return (turn + shift_) % kLength; }
  __device__ Position operator()(int64 turn) const {
    return locate_.After(corner_, OffsetOf(LowWord(turn)));
  }

  __device__ bool IsInsideRow() const { return LowWord(corner_.col) + kLength <= locate_.Cols(); }
  /// A cheaper locator, for such a stretch of one warp.
  __device__ auto InsideRow() const {
    return [*this](int64 turn) {
      // Only the last warp's width can go round.
      const uint32 lane = threadIdx.x % kWarpSize, step = LowWord(turn) - lane;
      return step + kWarpSize < kLength
                 ? Position{corner_.row, corner_.col + (lane + shift_) + step}
                 : Position{corner_.row, corner_.col + OffsetOf(LowWord(turn))};
    };
  }

 private:
  const Locator& locate_;
  Position corner_;
  uint32 shift_ = 0;
};

/// The kThreads that have stored the elements [begin, end) complete the rows that start there.
template <int kThreads, class Locate, class... Operands>
__device__ __forceinline__ void CompleteRows(const Locate& locate, int64 begin, int64 end,
                                             const Operands&... operands) {
  if constexpr (std::is_same_v<Locate, Locator>) {
    const uint32 cols = locate.Cols();
    if (!(NeedsCompleting(operands, cols) || ...)) return;
    if (kThreads > kWarpSize) __syncthreads();  // It is quickest just after the stores.
    const Position corner = locate(begin);
    const uint32 reach = LowWord(corner.col + end - begin);
#pragma unroll 1
    for (uint32 row = ThreadIndexAnew() % kThreads + (corner.col > 0 ? 1 : 0); row * cols < reach;
         row += kThreads)
      (CompleteRow(operands, corner.row + row, cols), ...);
  }
}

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
  for (int k = 0; k < kCount; ++k) {
    if constexpr (N == 1 && std::is_same_v<Locate, Locator>) {
      at[k] = k == 0 ? locate(first) : locate.After(at[0], k * LowWord(step));
    } else {
      at[k] = locate(first + k * step);
    }
  }
  [&](auto... loaded) {
#pragma unroll
    for (int k = 0; k < kCount; ++k) {
      visit(k, loaded.packs[k]...);
      (operands.Store(at[k], loaded.packs[k]), ...);
    }
  }(LoadedPacks<N, kCount, Operands>(operands, at)...);
}

/// The same for those of the packs that start less than `reach` elements after the first, which is
/// one of them. The others load the first again, since a branch would keep the loads apart.
template <int N, int kCount, class Locate, class Visit, class... Operands>
__device__ __forceinline__ void VisitPacksWithin(const Locate& locate, int64 first, int64 step,
                                                 int64 reach, const Visit& visit,
                                                 const Operands&... operands) {
  const auto end = LowWord(min(reach, kCount * step));
  Position at[kCount] = {locate(first)};
#pragma unroll
  for (int k = 1; k < kCount; ++k) {
    const uint32 offset = k * LowWord(step) < end ? k * LowWord(step) : 0;
    if constexpr (std::is_same_v<Locate, Locator>) {
      at[k] = locate.After(at[0], offset);
    } else {
      at[k] = locate(first + offset);
    }
  }
  [&](auto... loaded) {
#pragma unroll
    for (int k = 0; k < kCount; ++k) {
      if (k > 0 && k * LowWord(step) >= end) continue;
      visit(k, loaded.packs[k]...);
      (operands.Store(at[k], loaded.packs[k]), ...);
    }
  }(LoadedPacks<N, kCount, Operands>(operands, at)...);
}

/// Calls visit(values...) on each element before `end` of the packs at first, first + step, ...
/// It takes kUnroll packs at a time, and those that are left over kLast at a time.
template <int N, int kUnroll, int kLast = (kUnroll > 4 ? 4 : kUnroll - 1), class Locate,
          class Visit, class... Operands>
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
  if constexpr (kUnroll > 1) {
#pragma unroll 1
    while (first + N <= end) {
      VisitPacksWithin<N, kLast>(locate, first, step, end - N + 1 - first, visit_pack, operands...);
#pragma unroll
      for (int k = 0; k < kLast; ++k) first += first + N <= end ? step : 0;
    }
  }
  if constexpr (N > 1) {
#pragma unroll 1
    for (; first < end; ++first) VisitElement(locate(first), visit, operands...);
  }
}

}  // namespace kaldi::internal::gpu
