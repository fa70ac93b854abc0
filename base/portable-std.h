// The parts of the standard library that device code may use. NVRTC has no standard headers.
#pragma once

#ifdef __CUDACC_RTC__
#include "base/nvrtc-std.h"
#else
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#endif
