// A thread's share of one of the Patches. It holds K packs of one row, a group's width apart.
#pragma once

#include "cudamatrix/expr/cuda/values.cuh"

namespace kaldi::internal::fusion {

/// Length is int32 unless the shapes are vast.
template <class Real, class Length, int kRoomBytes>
class Patch {
 public:
  static constexpr int N = kPackLength<Real>, K = kSegment / (kWarpSize * N), kPacks = K;
  template <class T>
  using Of = Values<T, K, N>;

  __device__ __forceinline__ explicit Patch(const Patches& patches)
      : patches_(patches), group_(1 << patches.log2_group) {
    const int lane = threadIdx.x % kWarpSize, height = kWarpSize >> patches.log2_group;
    const Length warp = Length(blockIdx.x) * (blockDim.x / kWarpSize) + threadIdx.x / kWarpSize;
    const Spot<Length> stack = SplitBy(patches.across, warp >> patches.log2_stack);
    const Length down =
        (stack.row << patches.log2_stack) + (warp & ((1 << patches.log2_stack) - 1));
    segment_ = static_cast<int>(stack.col);
    corner_ = {down * height, stack.col * Offset(K)};
    rows_ = min(static_cast<Length>(patches.extent.rows) - corner_.row, Length{height});
    cols_ = min(static_cast<Length>(patches.extent.cols) - corner_.col, Length{Offset(K)});
    line_ = lane >> patches.log2_group;
    own_ = (lane & (group_ - 1)) * N;
    left_ = line_ < rows_ ? cols_ - own_ : 0;
#if __CUDA_ARCH__ >= 900
    if (patches.blocks > 1) asm volatile("barrier.cluster.arrive.relaxed;");
#endif
  }

  __device__ __forceinline__ bool WarpHas(int k) const { return Offset(k) < cols_; }
  __device__ __forceinline__ bool Has(int k, int i) const { return Offset(k) + i < left_; }
  __device__ __forceinline__ bool Draws(int k) const { return WarpHas(k); }
  __device__ __forceinline__ Length Row(int /*k*/ = 0, int /*i*/ = 0) const {
    return corner_.row + line_;
  }
  __device__ __forceinline__ Length Column(int k, int i) const {
    return corner_.col + own_ + Offset(k) + i;
  }
  __device__ __forceinline__ int64 Index(int k) const {
    return Row() * patches_.extent.cols + Column(k, 0);
  }

  template <class T>
  __device__ __forceinline__ Of<Held<T>> Load(const Array& array) const {
    Of<Held<T>> values;
    char* first = At<char>(array, Own());
    if (array.has_whole_packs) {
#pragma unroll
      for (int k = 0; k < K; ++k) {
        values.packs[k] =
            Has(k, 0) ? LoadPack<N>(At<Held<T>>(first) + Offset(k)) : Pack<Held<T>, N>{};
      }
    } else {
#pragma unroll
      for (int k = 0; k < K; ++k, first = Stepped<Length>(first, Offset(1), array.step)) {
#pragma unroll
        for (int i = 0; i < N; ++i)
          values(k, i) = LoadIf(
              Has(k, i), At<Held<T>>(i == 0 ? first : Stepped<Length>(first, i, array.step)));
      }
    }
    return values;
  }

  template <class T>
  __device__ __forceinline__ Real LoadOfRow(const Array& array) const {
    return ValueOf<Real, T>(LoadIf(line_ < rows_, At<Held<T>>(array, Spot<Length>{Row(), 0})));
  }

  template <class T>
  __device__ __forceinline__ void Store(const Array& array, const Of<Real>& values) const {
    Of<T> narrowed;
#pragma unroll
    for (int k = 0; k < K; ++k) narrowed.packs[k] = NarrowedPack<T>(values.packs[k]);
    if (array.has_whole_packs) {
      T* first = At<T>(array, Own());
#pragma unroll
      for (int k = 0; k < K; ++k) {
        if (Has(k, 0)) StorePack(first + Offset(k), narrowed.packs[k]);
      }
      return;
    }
    T* room = RoomOfWarp<T, kRoomBytes>();
    const int pitch = Offset(K + 1);  // The spare pack spreads the rows over the banks.
    __syncwarp();
#pragma unroll
    for (int k = 0; k < K; ++k)
      *reinterpret_cast<Pack<T, N>*>(room + line_ * pitch + own_ + Offset(k)) = narrowed.packs[k];
    __syncwarp();
    const Array patch{At<char>(array, corner_), array.step, array.row_step};
    const int lane = threadIdx.x % kWarpSize;
    if (rows_ == 1 && array.step == sizeof(T)) {
#pragma unroll
      for (int col = lane; col < lane + kSegment; col += kWarpSize) {
        if (col < cols_) At<T>(patch.data)[col] = room[col];
      }
    } else if (cols_ > 0) {
      const SmallDivisor cols(cols_);
#pragma unroll 4
      for (int place = lane; place < rows_ * cols_; place += kWarpSize) {
        const int row = cols.Quotient(place), col = place - row * cols_;
        *At<T>(patch, Spot<Length>{row, col}) = room[row * pitch + col];
      }
    }
  }

  template <class T, class Value>
  __device__ __forceinline__ void StoreOfRow(const Array& array, Value value) const {
    if (Column(0, 0) == 0 && line_ < rows_) *At<T>(array, Own()) = portable::Narrowed<T>(value);
  }

  /// Of the whole row, for all of its threads.
  template <Reducer kWhich>
  __device__ __forceinline__ auto Total(Of<Real> values) {
    using How = Merger<kWhich>;
    using Value = TotalOf<How, Real>;
#pragma unroll
    for (int k = 0; k < K; ++k) values.packs[k] = Masked<How>(*this, k, values.packs[k]);
    Value total = FoldInGroup<How, K, N>(group_, [&](int k, int i) -> Value { return values(k, i); });
    if (patches_.across.value > 1) total = FoldSegments<How>(total);
    if constexpr (kWhich == Reducer::kMean) total /= static_cast<double>(patches_.extent.cols);
    return total;
  }

  /// Waits for the other threads of the row.
  __device__ __forceinline__ void Meet() const {
#if __CUDA_ARCH__ >= 900
    if (patches_.blocks > 1) {
      asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
      return;
    }
#endif
    __syncthreads();
  }

 private:
  static constexpr int kMostSegments = 256;

  __device__ __forceinline__ Spot<Length> Own() const { return {Row(), Column(0, 0)}; }
  __device__ __forceinline__ int Offset(int k) const { return k * N * group_; }

  /// Two take turns, so that one is filled while a slow warp still reads the other.
  __device__ __forceinline__ double* NextBoard() {
    __shared__ double boards[2][kMostSegments];
    return boards[totals_++ % 2];
  }

  template <class How, class Value>
  __device__ __forceinline__ Value FoldSegments(Value own) {
    const int lane = threadIdx.x % kWarpSize, count = static_cast<int>(patches_.across.value);
    Value* board = reinterpret_cast<Value*>(NextBoard());
    if (patches_.blocks == 1) {
      board += threadIdx.x / kWarpSize - segment_;
      if (lane == 0) board[segment_] = own;
    } else {
#if __CUDA_ARCH__ >= 900
      // A block's memory may be written only once that block has begun.
      if (totals_ == 1) asm volatile("barrier.cluster.wait;" ::: "memory");
      if (lane < patches_.blocks)
        *static_cast<Value*>(__cluster_map_shared_rank(board + segment_, lane)) = own;
#endif
    }
    Meet();
    const auto at = [&](int index) {
      return index < count ? board[index] : static_cast<Value>(How::kIdentity);
    };
    if (count > kWarpSize) {
      return FoldInGroup<How, kMostSegments / kWarpSize, 1>(
          kWarpSize, [&](int k, int /*i*/) { return at(k * kWarpSize + lane); });
    }
    const int group = 1 << CeilingOfLog2(count);
    return FoldAcrossThreads<How>(Pack<Value, 1>{{at(lane & (group - 1))}}, group >> 1);
  }

  const Patches& patches_;
  const int group_;
  // Of the warp's patch.
  Spot<Length> corner_;
  int rows_, cols_, segment_;
  // Of the thread: its row and first column in the patch, and the columns from there on.
  int line_, own_, left_;
  int totals_ = 0;
};

}  // namespace kaldi::internal::fusion
