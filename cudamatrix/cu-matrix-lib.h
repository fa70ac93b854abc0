// Everything in cudamatrix/ that C++ programs use.
#pragma once

#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/cu-math.h"
#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-rand.h"
#include "cudamatrix/cu-vector.h"
#include "cudamatrix/host-mirror.h"
#include "matrix/matrix-lib.h"
