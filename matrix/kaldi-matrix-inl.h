// Some of Kaldi's sources include this, for what is in kaldi-matrix.h here.
#pragma once

#include "matrix/kaldi-matrix.h"
