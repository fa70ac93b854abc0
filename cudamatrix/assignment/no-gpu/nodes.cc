#include "cudamatrix/assignment/gpu/nodes.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal::assign {

template <class Program>
void ForEachNodeOnGpu(NodeRange /*nodes*/, const Program& /*program*/) {
  Refuse();
}

CUMATRIX_FOR_EACH_NODE_PROGRAM(CUMATRIX_COMPILE_NODE_PROGRAM)

}  // namespace kaldi::internal::assign
