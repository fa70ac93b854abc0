// All of the optimiser, but for the opt-in swarm-functor.h.
#pragma once

#include "cudamatrix/swarm/minimize.h"
#include "cudamatrix/swarm/swarm-disguises.h"
#include "cudamatrix/swarm/swarm-functions.h"
#include "cudamatrix/swarm/swarm-history.h"
#include "cudamatrix/swarm/swarm-search.h"
#include "cudamatrix/swarm/swarm-steps.h"
#include "cudamatrix/swarm/swarm.h"
