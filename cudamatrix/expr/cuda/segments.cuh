// The warps that share a row tell each other the totals of their segments. They may be in one
// block, or from Hopper on in a cluster.
#pragma once

#include "cudamatrix/expr/cuda/values.cuh"

namespace kaldi::internal::fusion {

class Segments {
 public:
  __device__ __forceinline__ explicit Segments(const Patches& patches)
      : count_(static_cast<int>(patches.across.value)), blocks_(patches.blocks) {}

  __device__ __forceinline__ void Open() const {
#if __CUDA_ARCH__ >= 900
    if (blocks_ == 1) return;
    if (threadIdx.x < 2) {
      asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(
                       SharedAddress(&BoardAt(threadIdx.x).barrier))
                   : "memory");
    }
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
  }

  template <class How, class Value>
  __device__ __forceinline__ Value Fold(int segment, Value own) {
    const int lane = threadIdx.x % kWarpSize;
    // Two take turns, so that one is filled while a slow warp still reads the other.
    Board& board = BoardAt(folds_ % 2);
    const double* totals = board.totals;
    if (blocks_ > 1) {
      SendToCluster(&board, segment, own);
    } else if (count_ > 1) {
      totals += threadIdx.x / kWarpSize - segment;
      if (lane == 0) *At<Value>(board.totals + threadIdx.x / kWarpSize) = own;
      __syncthreads();
    }
    ++folds_;
    if (count_ == 1) return own;
    const auto at = [&](int index) {
      return index < count_ ? *reinterpret_cast<const Value*>(totals + index)
                            : Value(How::kIdentity);
    };
    if (count_ <= 4) return FoldOf<How, 4>(0, at);
    if (count_ <= 16)
      return FoldInGroup<How, 2, 1>(8, [&](int k, int /*i*/) { return at(k * 8 + lane % 8); });
    return FoldInGroup<How, kMost / kWarpSize, 1>(
        kWarpSize, [&](int k, int /*i*/) { return at(k * kWarpSize + lane); });
  }

  /// After this, all of the row's threads have made their earlier loads. Within one block, a fold
  /// has seen to that.
  __device__ __forceinline__ void Meet() const {
#if __CUDA_ARCH__ >= 900
    if (blocks_ > 1) asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#endif
  }

 private:
  static constexpr int kMost = 256;

  struct Board {
    double totals[kMost];
    uint64 barrier;
  };

  __device__ __forceinline__ static Board& BoardAt(int index) {
    __shared__ Board boards[2];
    return boards[index];
  }
  __device__ __forceinline__ static uint32 SharedAddress(const void* pointer) {
    return __cvta_generic_to_shared(pointer);
  }

  /// Each block's barrier counts the bytes that reach it. The cluster's own barrier would wait for
  /// all of a thread's loads and stores.
  template <class Value>
  __device__ __forceinline__ void SendToCluster(Board* board, int segment, Value own) const {
#if __CUDA_ARCH__ >= 900
    if (folds_ == 0) asm volatile("barrier.cluster.wait;" ::: "memory");
    const uint32 barrier = SharedAddress(&board->barrier), block = threadIdx.x % kWarpSize;
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier),
                   "r"(8 * count_)
                   : "memory");
    }
    if (block < blocks_) {
      asm volatile(
          "{ .reg .b32 place, barrier;\n"
          "mapa.shared::cluster.u32 place, %0, %2; mapa.shared::cluster.u32 barrier, %1, %2;\n"
          "st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [place], %3, [barrier]; }" ::
              "r"(SharedAddress(board->totals + segment)),
          "r"(barrier), "r"(block), "l"(uint64{portable::BitCast<portable::Bits<Value>>(own)})
          : "memory");
    }
    for (uint32 is_full = 0; is_full == 0;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
          : "=r"(is_full)
          : "r"(barrier), "r"(folds_ / 2 % 2)
          : "memory");
    }
#endif
  }

  const int count_, blocks_;
  int folds_ = 0;
};

}  // namespace kaldi::internal::fusion
