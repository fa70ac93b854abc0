// Everything about restricted Boltzmann machines.
#pragma once

#include "cudamatrix/rbm/frame-shuffler.h"
#include "cudamatrix/rbm/kaldi-cd1.h"
#include "cudamatrix/rbm/rbm-chains.h"
#include "cudamatrix/rbm/rbm-compare.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/rbm-fit.h"
#include "cudamatrix/rbm/rbm-likelihood.h"
#include "cudamatrix/rbm/rbm-log-z.h"
#include "cudamatrix/rbm/rbm-sample.h"
#include "cudamatrix/rbm/rbm-scores.h"
#include "cudamatrix/rbm/rbm-trainer.h"
#include "cudamatrix/rbm/rbm-weights.h"
#include "cudamatrix/rbm/rbm.h"
