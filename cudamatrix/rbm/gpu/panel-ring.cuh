// Brings panels, and the states that go with them, through shared memory with Hopper's bulk copies.
// One group of warps fills the ring, and each of two others reads all of it at its own pace.
#pragma once

#include "cudamatrix/rbm/gpu/slices.cuh"
#include "kernels/cuda/async-copies.cuh"

namespace kaldi::internal::rbm {

constexpr uint32 kRingPlaces = 16, kRingBands = 16, kRingReaders = 2, kGroupWarps = 4;

/// A place has a panel, and then a word of states for each band.
constexpr uint32 kPanelBytes = sizeof(Panel), kBandBytes = kBandLanes * sizeof(uint32);
constexpr uint32 kPlaceBytes = kPanelBytes + kRingBands * kBandBytes;
/// After the places come their barriers: one that says it is full, and one for each reader.
constexpr uint32 kRingBarriers = (1 + kRingReaders) * kRingPlaces;
constexpr uint32 kRingBytes = kRingPlaces * kPlaceBytes + kRingBarriers * sizeof(uint64);

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// Each n counts the panels that the block has had before. Whole warps make the calls.
class PanelRing {
 public:
  /// The block must then wait at a barrier.
  __device__ explicit PanelRing(void* room)
      : start_(__shfl_sync(~0U, gpu::SharedAddress(room), 0)) {  // Else it is found at each use.
    if (threadIdx.x >= kRingBarriers) return;
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1; fence.proxy.async.shared::cta;" ::"r"(
                     Barrier(threadIdx.x / kRingPlaces, threadIdx.x)),
                 "r"(threadIdx.x < kRingPlaces ? 1 : kGroupWarps * gpu::kWarpSize)
                 : "memory");
  }

  __device__ __forceinline__ void Fill(uint32 n, const Panel* panel, const uint32* states,
                                       uint32 bands) const {
    for (uint32 reader = 0; reader < kRingReaders && n >= kRingPlaces; ++reader)
      AwaitRelease(reader, n - kRingPlaces);
#define CUMATRIX_COPY "@one cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
    asm volatile(
        "{ .reg .pred one; elect.sync _|one, ~0;"
        "@one mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"  //
        CUMATRIX_COPY "[%2], [%3], %4, [%0];"                          //
        CUMATRIX_COPY "[%2 + %4], [%5], %6, [%0]; }" ::"r"(Barrier(0, n)),
        "r"(kPanelBytes + bands * kBandBytes), "r"(PlaceOf(n)), "l"(panel), "n"(kPanelBytes),
        "l"(states), "r"(bands * kBandBytes)
        : "memory");
#undef CUMATRIX_COPY
  }

  __device__ __forceinline__ void AwaitFill(uint32 n) const { Await(Barrier(0, n), n); }
  /// It is the panel's address too.
  __device__ uint32 PlaceOf(uint32 n) const { return start_ + n % kRingPlaces * kPlaceBytes; }

  /// Two adjacent lanes' states, from `offset` bytes into those of the place.
  __device__ __forceinline__ Pack<uint32, 2> States(uint32 n, uint32 offset) const {
    Pack<uint32, 2> bits;
    asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];"
                 : "=r"(bits.at[0]), "=r"(bits.at[1])
                 : "r"(PlaceOf(n) + kPanelBytes + offset));
    return bits;
  }

  /// Every lane arrives, since an arrival orders only that lane's reads before the next fill.
  __device__ __forceinline__ void Release(uint32 reader, uint32 n, bool is_due = true) const {
    asm volatile(
        "{ .reg .pred due; setp.ne.u32 due, %1, 0;"
        "@due mbarrier.arrive.shared::cta.b64 _, [%0]; }" ::"r"(Barrier(1 + reader, n)),
        "r"(uint32{is_due})
        : "memory");
  }
  __device__ __forceinline__ void AwaitRelease(uint32 reader, uint32 n) const {
    Await(Barrier(1 + reader, n), n);
  }

 private:
  __device__ uint32 Barrier(uint32 kind, uint32 n) const {
    return start_ + kRingPlaces * kPlaceBytes + 8 * (kind * kRingPlaces + n % kRingPlaces);
  }

  __device__ __forceinline__ static void Await(uint32 barrier, uint32 n) {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
        "@!done bra again; }" ::"r"(barrier),
        "r"(n / kRingPlaces % 2)
        : "memory");
  }

  uint32 start_;
};

#endif

}  // namespace kaldi::internal::rbm
