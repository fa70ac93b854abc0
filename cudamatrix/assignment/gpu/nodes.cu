#include "base/integer-math.h"
#include "cudamatrix/assignment/gpu/nodes.h"
#include "cudamatrix/gpu/launch.cuh"

namespace kaldi::internal::assign {

constexpr int kNodeThreads = 128;

template <class Program>
__global__ void __launch_bounds__(kNodeThreads)
    NodeKernel(NodeRange nodes, const __grid_constant__ Program program) {
  gpu::AwaitEarlierWork();
  const int64 node = nodes.begin + int64{blockIdx.x} * kNodeThreads + threadIdx.x;
  if (node < nodes.end) program(static_cast<int32>(node));
}

template <class Program>
void ForEachNodeOnGpu(NodeRange nodes, const Program& program) {
  gpu::Launch(NodeKernel<Program>, DivideRoundingUp(nodes.Size(), kNodeThreads), kNodeThreads,
              nodes, program);
}

CUMATRIX_FOR_EACH_NODE_PROGRAM(CUMATRIX_COMPILE_NODE_PROGRAM)

}  // namespace kaldi::internal::assign
