// Kaldi's name for matrix-fwd.h, with all that it brings in there.
#pragma once

#include "base/kaldi-common.h"
#include "matrix/matrix-fwd.h"
