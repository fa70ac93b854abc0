// Takes the place of running-sums.cu and sort.cu in a build without the toolkit.
#include "matrix/sequences.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal {

template <class Real>
void SumAlongRows(Gpu, const Span<Real>&, const Span<Real>&) {
  Refuse();
}
template <class Real>
void SumDownColumns(Gpu, const Span<Real>&, const Span<Real>&) {
  Refuse();
}
template <class Order, class Real>
void SortRows(Gpu, Order, const Span<typename Order::Result>&, const Span<Real>&) {
  Refuse();
}

CUMATRIX_COMPILE_RUNNING_SUMS(Gpu, float)
CUMATRIX_COMPILE_RUNNING_SUMS(Gpu, double)
CUMATRIX_COMPILE_SORTS(Gpu, float)
CUMATRIX_COMPILE_SORTS(Gpu, double)

}  // namespace kaldi::internal
