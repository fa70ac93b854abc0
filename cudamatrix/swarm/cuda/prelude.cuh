// What a formula's kernels are made of. The library holds this as text, with all that it includes.
#pragma once

#include "cudamatrix/swarm/cuda/flight.cuh"
#include "cudamatrix/swarm/cuda/formula.cuh"
#include "cudamatrix/swarm/cuda/resident.cuh"
