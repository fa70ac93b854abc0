// The Draw kernels, for code that nvcc does not compile. Each returns a cudaError_t.
#pragma once

#include "cudamatrix/gpu/types.h"
#include "matrix/catalog/draws.h"

namespace kaldi::internal::gpu {

int LaunchSeeding(CuStream stream, TauswortheTable table, uint64 seed, int64 begin, int64 end);
int LaunchIncrement(CuStream stream, uint64* count);

template <class Functor, class... Operands>
int LaunchDraw(CuStream stream, const RandomSource& source, Extent extent, Functor functor,
               Operands... operands);

const char* ErrorString(int code);

}  // namespace kaldi::internal::gpu
