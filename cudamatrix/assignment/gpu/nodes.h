#pragma once

#include "cudamatrix/assignment/ops/link-costs.h"
#include "cudamatrix/assignment/ops/link-sweeps.h"

namespace kaldi::internal::assign {

/// Queues program(node) for each node. It is compiled for CUMATRIX_FOR_EACH_NODE_PROGRAM.
template <class Program>
void ForEachNodeOnGpu(NodeRange nodes, const Program& program);

#define CUMATRIX_COMPILE_NODE_PROGRAM(...) \
  template void ForEachNodeOnGpu(NodeRange, const __VA_ARGS__&);

}  // namespace kaldi::internal::assign
