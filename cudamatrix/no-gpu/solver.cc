// Takes the place of cusolver.cc in a build without the toolkit.
#include "matrix/algebra/solver.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal {

bool FactorCholesky(Gpu, const Span<double>&) { Refuse(); }
int FactorLu(Gpu, const Span<double>&, const Span<double>&) { Refuse(); }
void InvertLower(Gpu, const Span<double>&, const Span<double>&) { Refuse(); }

}  // namespace kaldi::internal
