// The code of the GPU's patterns, for whatever compiles uses of them.
#pragma once

#include "cudamatrix/gpu/columns.cuh"
#include "cudamatrix/gpu/map.cuh"
#include "cudamatrix/gpu/rows.cuh"
#include "cudamatrix/gpu/sample.cuh"
#include "cudamatrix/gpu/search.cuh"
#include "cudamatrix/gpu/total.cuh"
