// Takes the place of gpu/ in a build without the toolkit.
#include "cudamatrix/expr/gpu/run.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal::fusion {

int32 MostHeldCols(const Device&, bool) { Refuse(); }
bool TryKernels(const Plan&, const Graph&, Generator*) { Refuse(); }
void RunStepwise(const Plan&, const Graph&, Generator*) { Refuse(); }

}  // namespace kaldi::internal::fusion
