// The assignment module's kernels.
#include "cudamatrix/assignment/gpu/fibres.cuh"
#include "cudamatrix/assignment/gpu/teams.cuh"
#include "cudamatrix/gpu/map.cuh"

#include "cudamatrix/assignment/gpu/catalog.h"
