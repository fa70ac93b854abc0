// What generated kernels are made of. The library holds this as text, with all that it includes.
#pragma once

#include "cudamatrix/expr/cuda/draws.cuh"
#include "cudamatrix/expr/cuda/functions.cuh"
#include "cudamatrix/expr/cuda/patch.cuh"
#include "cudamatrix/expr/cuda/stream.cuh"
