// Everything in matrix/ that programs use, except the opt-in eigen.h.
#pragma once

#include "base/kaldi-common.h"
#include "matrix/compressed-matrix.h"
#include "matrix/htk-io.h"
#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"
#include "matrix/matrix-functions.h"
#include "matrix/numpy-array.h"
#include "matrix/optimization.h"
#include "matrix/sp-matrix.h"
#include "matrix/sparse-matrix.h"
#include "matrix/srfft.h"
#include "matrix/tp-matrix.h"
