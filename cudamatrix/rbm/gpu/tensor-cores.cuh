// The tensor cores' instructions, which need Ampere or later. In all of them, lane 4g + t of a warp
// holds rows g and g + 8 of 16; of each 8 columns of sums, it holds 2t and 2t + 1.
#pragma once

#include "base/kaldi-types.h"

namespace kaldi::internal::gpu {

/// sums += (16 x 8) (8 x 8), in TF32. The lane gives depths t and t + 4, and column g of `b`.
__device__ __forceinline__ void MultiplyTf32(float (&sums)[4], const uint32 (&a)[4],
                                             const uint32 (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#endif
}

// A panel is a right-hand factor in shared memory, with 64 halves for each of its columns.
constexpr int kPanelSteps = 4, kPanelColumnBytes = 128, kPanelAlignment = 1024;

/// Where a column keeps its halves from 8 * `chunk` on. This is Hopper's 128-byte swizzle.
__device__ __forceinline__ int PanelOffset(int column, int chunk) {
  return column * kPanelColumnBytes + (chunk ^ (column & 7)) * 16;
}

__device__ __forceinline__ uint32 SharedAddress(const void* pointer) {
  return static_cast<uint32>(__cvta_generic_to_shared(pointer));
}

/// The whole block calls this between writing panels and multiplying by them.
__device__ __forceinline__ void PublishPanels() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
  __syncthreads();
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define CUMATRIX_4_SUMS(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define CUMATRIX_16_SUMS(i) \
  CUMATRIX_4_SUMS(i), CUMATRIX_4_SUMS(i + 4), CUMATRIX_4_SUMS(i + 8), CUMATRIX_4_SUMS(i + 12)
#define CUMATRIX_FIRST_32_OPERANDS                                                             \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, " \
  "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"

__device__ __forceinline__ void StartProduct(float (&sums)[32], const uint32 (&a)[4], uint64 b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {" CUMATRIX_FIRST_32_OPERANDS
               "}, {%32, %33, %34, %35}, %36, 1, 1, 1, 0;"
               : CUMATRIX_16_SUMS(0), CUMATRIX_16_SUMS(16)
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));
}

__device__ __forceinline__ void StartProduct(float (&sums)[64], const uint32 (&a)[4], uint64 b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" CUMATRIX_FIRST_32_OPERANDS
      ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, "
      "%50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
      "{%64, %65, %66, %67}, %68, 1, 1, 1, 0;"
      : CUMATRIX_16_SUMS(0), CUMATRIX_16_SUMS(16), CUMATRIX_16_SUMS(32), CUMATRIX_16_SUMS(48)
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));
}

/// Keeps the compiler from moving uses of the sums across the asynchronous product.
template <int N>
__device__ __forceinline__ void Pin(float (&sums)[N]) {
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}
#endif

/// sums += (16 x 64 halves) (a panel of 2N columns). Of each step of 16, the lane gives depths 2t
/// and 2t + 1 for both its rows, and then those 8 further. Four adjacent warps call it together.
template <int N>
__device__ __forceinline__ void MultiplyByPanel(float (&sums)[N], uint32 (&a)[kPanelSteps][4],
                                                uint32 panel) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  // In units of 16 bytes: the start, an unused offset, and that between groups of 8 columns.
  constexpr uint64 kLayout = uint64{1} << 16 | uint64{8 * kPanelColumnBytes / 16} << 32;
  constexpr uint64 kSwizzle = uint64{1} << 62;
  const uint64 descriptor = (panel & 0x3ffff) / 16 | kLayout | kSwizzle;
#pragma unroll
  for (auto& step : a)
    asm volatile("" : "+r"(step[0]), "+r"(step[1]), "+r"(step[2]), "+r"(step[3]));
  Pin(sums);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int step = 0; step < kPanelSteps; ++step) StartProduct(sums, a[step], descriptor + 2 * step);
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  Pin(sums);
#elif __CUDA_ARCH__ >= 800
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int step = 0; step < kPanelSteps; ++step) {
#pragma unroll
    for (int first = 0; first < N; first += 4) {
      uint32 b[2];
      asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                   : "=r"(b[0]), "=r"(b[1])
                   : "r"(panel + PanelOffset(2 * first + lane % 8, 2 * step + lane / 8 % 2)));
      asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(sums[first]), "+f"(sums[first + 1]), "+f"(sums[first + 2]), "+f"(sums[first + 3])
          : "r"(a[step][0]), "r"(a[step][1]), "r"(a[step][2]), "r"(a[step][3]), "r"(b[0]),
            "r"(b[1]));
    }
  }
#endif
}

}  // namespace kaldi::internal::gpu
