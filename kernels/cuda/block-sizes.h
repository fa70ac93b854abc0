#pragma once

namespace kaldi::internal::gpu {

constexpr int kWarpSize = 32;
constexpr int kBlockSize = 256;
constexpr int kMaxBlockSize = 1024;

/// Longer rows have too few ends to gain from what sectors.cuh does for them.
constexpr int kMostCompletedRowBytes = 8192;

}  // namespace kaldi::internal::gpu
