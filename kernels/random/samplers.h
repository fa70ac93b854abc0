// The maths of every distribution in distribution-list.h.
#pragma once

#include "kernels/ops/transforms.h"
#include "kernels/random/chi-squares.h"
#include "kernels/random/continuous.h"
#include "kernels/random/counts.h"
#include "kernels/random/distribution-list.h"
#include "kernels/random/hypergeometric.h"
#include "kernels/random/unbounded-counts.h"
#include "kernels/random/von-mises.h"
#include "kernels/random/wald.h"
