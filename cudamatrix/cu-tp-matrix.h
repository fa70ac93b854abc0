// CuTpMatrix, with every class that its members take.
#pragma once

#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-packed-classes.h"
