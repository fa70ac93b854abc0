#include "bench/limits.h"

namespace kaldi::bench {
namespace {

constexpr unsigned kThreads = 256, kLoadsPerThread = 4;

__global__ void StoreKernel(uint4* memory) {
  const unsigned index = blockIdx.x * kThreads + threadIdx.x;
  memory[index] = {index, index * 3, index * 5, index * 7};
}

__global__ void LoadKernel(uint4* memory) {
  const unsigned first = blockIdx.x * kThreads * kLoadsPerThread + threadIdx.x;
  unsigned mixed = 0;
  for (unsigned i = 0; i < kLoadsPerThread; ++i) {
    const uint4 words = memory[first + i * kThreads];
    mixed += words.x ^ words.y ^ words.z ^ words.w;
  }
  // A store that almost never happens keeps the compiler from dropping the loads.
  if (mixed == 0x9E3779B9) memory[first].x = mixed;
}

__global__ void EmptyKernel() {}

}  // namespace

void LaunchStore(void* memory, size_t bytes, CuStream stream) {
  StoreKernel<<<bytes / sizeof(uint4) / kThreads, kThreads, 0, stream>>>(
      static_cast<uint4*>(memory));
}

void LaunchLoad(void* memory, size_t bytes, CuStream stream) {
  LoadKernel<<<bytes / sizeof(uint4) / kThreads / kLoadsPerThread, kThreads, 0, stream>>>(
      static_cast<uint4*>(memory));
}

void LaunchEmpty(CuStream stream) { EmptyKernel<<<1, 1, 0, stream>>>(); }

}  // namespace kaldi::bench
