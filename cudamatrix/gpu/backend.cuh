// The code of the GPU's patterns, for whatever compiles uses of them.
#pragma once

#include "cudamatrix/gpu/map.cuh"
#include "cudamatrix/gpu/reduce.cuh"
