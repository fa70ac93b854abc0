#include "bench/limits.h"

namespace kaldi::bench {
namespace {

constexpr unsigned kThreads = 256;

__global__ void StoreKernel(uint4* memory) {
  const unsigned index = blockIdx.x * kThreads + threadIdx.x;
  memory[index] = {index, index * 3, index * 5, index * 7};
}

__global__ void EmptyKernel() {}

}  // namespace

void LaunchStore(void* memory, size_t bytes, CuStream stream) {
  StoreKernel<<<bytes / sizeof(uint4) / kThreads, kThreads, 0, stream>>>(
      static_cast<uint4*>(memory));
}

void LaunchEmpty(CuStream stream) { EmptyKernel<<<1, 1, 0, stream>>>(); }

}  // namespace kaldi::bench
