#include "cudamatrix/cu-array.h"

#include "cudamatrix/on-device.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/reductions.h"
#include "matrix/run.h"

namespace kaldi::internal {

void IndexArray::Set(int32 value) const {
  MapOver<CuTraits>(span, op::Set<int32>{value}, Out<int32>(span));
}

void IndexArray::Add(int32 value) const {
  MapOver<CuTraits>(span, op::Add<int32>{value}, InOut<int32>(span));
}

void IndexArray::Sequence(int32 first) const {
  MapOver<CuTraits>(span, op::Count<int32>{first}, Out<int32>(span), Coordinates{});
}

int32 IndexArray::Min() const {
  return TotalOver<CuTraits>(span, op::Min<int32>{}, In<int32>(span));
}

int32 IndexArray::Max() const {
  return TotalOver<CuTraits>(span, op::Max<int32>{}, In<int32>(span));
}

}  // namespace kaldi::internal
