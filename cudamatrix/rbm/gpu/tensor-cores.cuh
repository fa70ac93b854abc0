// The integer tensor cores' instructions. In all of them, lane 4g + t of a warp has rows g and
// g + 8 of 16. Of 32 bytes in depth it gives those from 4t on and from 16 + 4t on, four of each.
#pragma once

#include "cudamatrix/rbm/gpu/slices.cuh"

namespace kaldi::internal::rbm {

/// sums += (16 x 32) (32 x 8). The lane gives column g of the right factor.
__device__ __forceinline__ void MultiplyBytes(int32 (&sums)[4], const uint32 (&a)[4], uint32 first,
                                              uint32 second) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(first), "r"(second));
#else
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+r"(sums[n % 2 * 2]), "+r"(sums[n % 2 * 2 + 1])
        : "r"(a[n]), "r"(n < 2 ? first : second));
  }
#endif
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

#define CUMATRIX_TILE(g, n)                                                        \
  "+r"(sums[g].tiles[n][0]), "+r"(sums[g].tiles[n][1]), "+r"(sums[g].tiles[n][2]), \
      "+r"(sums[g].tiles[n][3])
#define CUMATRIX_GROUP(g)                                                             \
  CUMATRIX_TILE(g, 0), CUMATRIX_TILE(g, 1), CUMATRIX_TILE(g, 2), CUMATRIX_TILE(g, 3), \
      CUMATRIX_TILE(g, 4), CUMATRIX_TILE(g, 5)
#define CUMATRIX_TEN(n)                                                                            \
  "%" #n "0, %" #n "1, %" #n "2, %" #n "3, %" #n "4, %" #n "5, %" #n "6, %" #n "7, %" #n "8, %" #n \
  "9, "

using WordSums = GroupSums[kWordGroups];

// Four adjacent warps call the rest together, and their products run while they go on.

/// Keeps the compiler from moving uses of the sums across the start or the end of a product.
__device__ __forceinline__ void Pin(WordSums& sums) {
  asm volatile(""
               : CUMATRIX_GROUP(0), CUMATRIX_GROUP(1), CUMATRIX_GROUP(2),
                 CUMATRIX_GROUP(3)::"memory");
}

/// sums += (16 x 32) (pieces t and t + 1 of a panel in shared memory), for two bands.
__device__ __forceinline__ void StartProducts(WordSums (&both)[2], uint32 (&states)[2][4],
                                              uint32 panel, int t) {
  // In units of 16 bytes: the start, an unused offset, and the step from a tile to the next.
  constexpr uint64 kLayout = uint64{1} << 16 | uint64{32} << 32, kSwizzle = uint64{2} << 62;
  const uint64 descriptor = (panel / 16 + t) | kLayout | kSwizzle;
#pragma unroll
  for (auto& a : states) asm volatile("" : "+r"(a[0]), "+r"(a[1]), "+r"(a[2]), "+r"(a[3]));
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int band = 0; band < 2; ++band) {
    WordSums& sums = both[band];
    const uint32(&a)[4] = states[band];
    asm volatile("wgmma.mma_async.sync.aligned.m64n192k32.s32.s8.s8 {"                           //
                 CUMATRIX_TEN() CUMATRIX_TEN(1) CUMATRIX_TEN(2) CUMATRIX_TEN(3) CUMATRIX_TEN(4)  //
                 CUMATRIX_TEN(5) CUMATRIX_TEN(6) CUMATRIX_TEN(7) CUMATRIX_TEN(8)                 //
                 "%90, %91, %92, %93, %94, %95}, {%96, %97, %98, %99}, %100, 1;"
                 : CUMATRIX_GROUP(0), CUMATRIX_GROUP(1), CUMATRIX_GROUP(2), CUMATRIX_GROUP(3)
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(descriptor));
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits for all calls of StartProducts but the last kPending.
template <int kPending>
__device__ __forceinline__ void AwaitProducts() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
}

#endif

}  // namespace kaldi::internal::rbm
