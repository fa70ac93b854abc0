/// Include `cudamatrix/assignment/assignment-lib.h`, which has everything on this page except
/// FunctorCosts. All of it works in float and double, and gives the same bits on the CPU and on a
/// GPU. The pages on [assignment](docs/assignment.md) and [tracking](docs/tracking.md) explain the
/// problems and the methods.
///
/// ```cpp
/// #include "cudamatrix/assignment/assignment-lib.h"
///
/// const SparseEntries costs{2, 3, {{0, 2, 0.0}, {1, 2, 1.0}, {1, 0, 8.0}}};  // Row, column, cost.
/// KALDI_ASSERT(SolveAssignment(costs).cost == 8);
/// AssignmentOptions options;
/// options.cost_limit = 5;
/// KALDI_ASSERT(SolveAssignment(costs, options).columns[1] == -1);
/// ```
#pragma once

#include "cudamatrix/assignment/box-tracks.h"
#include "cudamatrix/assignment/linear-assignment.h"
#include "cudamatrix/assignment/multiframe.h"
#include "cudamatrix/assignment/short-tracks.h"
#include "cudamatrix/assignment/tensor-ops.h"
#include "cudamatrix/assignment/tracking.h"
