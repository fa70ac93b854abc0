// Everything in base/ that programs use.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "base/io-funcs.h"
#include "base/kaldi-error.h"
#include "base/kaldi-math.h"
#include "base/kaldi-types.h"
#include "base/thread-pool.h"
#include "base/timer.h"
