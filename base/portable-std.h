// The parts of the standard library that device code may use. NVRTC has no standard headers, so
// there they come from CUDA's.
#pragma once

#ifdef __CUDACC_RTC__
#include <cuda/std/cstdint>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

namespace std {
using namespace ::cuda::std;
using ::abs, ::copysign, ::exp, ::floor, ::lround, ::pow, ::rint, ::sqrt;
}  // namespace std
#else
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#endif
