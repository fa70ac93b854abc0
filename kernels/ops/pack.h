#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"

namespace kaldi::internal {

/// N adjacent elements, which the GPU moves with one instruction.
template <class T, int N>
struct alignas(N == 1 ? alignof(T) : sizeof(T) * N) Pack {
  T at[N];
};

template <int N, class T>
CUMATRIX_HOST_DEVICE Pack<T, N> LoadPack(const T* address) {
  if constexpr (N == 1) {
    return {{*address}};
  } else {
    return *reinterpret_cast<const Pack<T, N>*>(address);
  }
}

template <int N, class T>
CUMATRIX_HOST_DEVICE void StorePack(T* address, const Pack<T, N>& pack) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof pack == 16) {
    // nvcc 13 often splits a plain assignment into four stores, which halves the speed.
    const auto words = portable::BitCast<uint4>(pack);
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(words.x),
                 "r"(words.y), "r"(words.z), "r"(words.w)
                 : "memory");
    return;
  }
#endif
  if constexpr (N == 1) {
    *address = pack.at[0];
  } else {
    *reinterpret_cast<Pack<T, N>*>(address) = pack;
  }
}

}  // namespace kaldi::internal
