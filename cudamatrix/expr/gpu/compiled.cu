// The kernels that are not generated: folds, and the single steps.
#include "cudamatrix/expr/cuda/fold.cuh"
#include "cudamatrix/expr/gpu/compiled.h"
#include "cudamatrix/gpu/map.cuh"

namespace kaldi::internal {

void fusion::Launch(const Fold& fold) {
  const int threads = gpu::GroupSize(fold.length, Fold::kEach, Fold::kMostThreads);
  const int64 lists = fold.groups * static_cast<int64>(fold.lists_in_group.value);
  WithMerger(fold.reducer, [&](auto how) {
    gpu::Launch(FoldKernel<decltype(how)>, DivideRoundingUp(lists * threads, gpu::kBlockSize),
                gpu::kBlockSize, fold, threads);
  });
}

#define CUMATRIX_COMPILE(Step)                                            \
  template void Gpu::Map(Extent, fusion::Step<float>, SingleCoordinates); \
  template void Gpu::Map(Extent, fusion::Step<double>, SingleCoordinates);
CUMATRIX_COMPILE(LoadStep)
CUMATRIX_COMPILE(IndexStep)
CUMATRIX_COMPILE(FunctionStep)
CUMATRIX_COMPILE(StoreStep)
CUMATRIX_COMPILE(MergeStep)

}  // namespace kaldi::internal
