// Takes the place of the assignment module's kernels in a build without the toolkit.
#include "cudamatrix/assignment/gpu/loops.h"
#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal::assign {

template <class Program>
void GpuLoops::Lines(LineShape, Program) {
  Refuse();
}
template <class Program>
void GpuLoops::ThreadGroups(GroupShape, Program) {
  Refuse();
}

}  // namespace kaldi::internal::assign

#include "cudamatrix/assignment/gpu/catalog.h"
