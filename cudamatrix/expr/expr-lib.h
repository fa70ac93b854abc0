// Everything for expressions, in the namespace kaldi::expr.
#pragma once

#include "cudamatrix/cu-matrix-lib.h"
#include "cudamatrix/expr/draws.h"
#include "cudamatrix/expr/evaluate.h"
#include "cudamatrix/expr/formula.h"
#include "cudamatrix/expr/functions.h"
