// Copies into shared memory that a thread does not wait for. Before Ampere they are plain ones.
#pragma once

#include "base/kaldi-types.h"

namespace kaldi::internal::gpu {

__device__ __forceinline__ uint32 SharedAddress(const void* pointer) {
  return static_cast<uint32>(__cvta_generic_to_shared(pointer));
}

/// Copies 4, 8 or 16 bytes. Unless the source exists, it is not read, and they are zeros.
template <class T>
__device__ __forceinline__ void StartCopy(T* to, const T* from, bool exists = true) {
#if __CUDA_ARCH__ >= 800
  const int bytes = exists ? sizeof(T) : 0;
  if constexpr (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(SharedAddress(to)),
                 "l"(from), "r"(bytes));
  } else {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2, %3;" ::"r"(SharedAddress(to)),
                 "l"(from), "n"(sizeof(T)), "r"(bytes));
  }
#else
  *to = exists ? *from : T{};
#endif
}

__device__ __forceinline__ void EndGroupOfCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for the thread's own groups, except the last kPending.
template <int kPending>
__device__ __forceinline__ void AwaitCopies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
#endif
}

}  // namespace kaldi::internal::gpu
