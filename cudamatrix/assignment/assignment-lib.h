// Everything about assignment and tracking, except costs from a functor: see functor-costs.h.
#pragma once

#include "cudamatrix/assignment/box-tracks.h"
#include "cudamatrix/assignment/linear-assignment.h"
#include "cudamatrix/assignment/multiframe.h"
#include "cudamatrix/assignment/short-tracks.h"
#include "cudamatrix/assignment/tensor-ops.h"
#include "cudamatrix/assignment/tracking.h"
