// Kaldi's name for scalar-math.h, with all that it brings in there.
#pragma once

#include "base/kaldi-common.h"
#include "base/scalar-math.h"
