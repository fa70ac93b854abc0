// Takes the place of cusolver.cc in a build without the toolkit.
#include "matrix/algebra/solver.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal {

bool FactorCholesky(Gpu, const Span<double>&) { Refuse(); }
int FactorLu(Gpu, const Span<double>&, const Span<double>&) { Refuse(); }
void InvertLower(Gpu, const Span<double>&, const Span<double>&) { Refuse(); }

template <class Real>
void EliminateColumns(Gpu, const Span<Real>&, int32) {
  Refuse();
}
void ReflectColumns(Gpu, const Span<double>&, int32) { Refuse(); }
bool FactorGram(Gpu, const Span<double>&) { Refuse(); }
template <class Real>
void SolveUpper(Gpu, const Span<Real>&, MatrixTransposeType, const Span<Real>&) {
  Refuse();
}

template void EliminateColumns(Gpu, const Span<float>&, int32);
template void EliminateColumns(Gpu, const Span<double>&, int32);
CUMATRIX_COMPILE_SUBSTITUTION(Gpu, float)
CUMATRIX_COMPILE_SUBSTITUTION(Gpu, double)

}  // namespace kaldi::internal
