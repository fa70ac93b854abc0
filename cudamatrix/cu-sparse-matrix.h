// CuSparseMatrix, with every class that its members take.
#pragma once

#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-sparse-class.h"
