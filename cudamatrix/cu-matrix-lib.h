// Everything in cudamatrix/ that C++ programs use, except the opt-in cu-functor.h.
#pragma once

#include "cudamatrix/cu-block-matrix.h"
#include "cudamatrix/cu-compressed-matrix.h"
#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/distribution-checks.h"
#include "cudamatrix/distributions.h"
#include "cudamatrix/host-mirror.h"
#include "matrix/matrix-lib.h"
