// Kaldi's name for families.h, with all that it brings in there.
#pragma once

#include "base/kaldi-common.h"
#include "matrix/families.h"
