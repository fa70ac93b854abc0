#pragma once

#include <cstddef>

#include "cudamatrix/cu-device.h"

namespace kaldi::bench {

/// Only stores, 16 bytes per thread. `bytes` is a multiple of 4096.
void LaunchStore(void* memory, size_t bytes, CuStream stream);
/// Only loads, 64 bytes per thread. `bytes` is a multiple of 16384.
void LaunchLoad(void* memory, size_t bytes, CuStream stream);
void LaunchEmpty(CuStream stream);

}  // namespace kaldi::bench
