// Kaldi's name for basic-io.h, with all that it brings in there.
#pragma once

#include "base/basic-io.h"
#include "base/kaldi-common.h"
