// The assignment module's kernels.
#include "cudamatrix/assignment/gpu/lines.cuh"
#include "cudamatrix/assignment/gpu/thread-groups.cuh"
#include "cudamatrix/gpu/map.cuh"

#include "cudamatrix/assignment/gpu/catalog.h"
