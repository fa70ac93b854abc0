// CuVector, with the functions in cu::.
#pragma once

#include "cudamatrix/cu-dense-vector.h"
#include "cudamatrix/cu-math.h"
