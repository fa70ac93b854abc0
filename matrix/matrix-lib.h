// Everything in matrix/ that programs use, except the opt-in eigen.h.
#pragma once

#include "base/kaldi-common.h"
#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"
