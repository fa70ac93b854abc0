#pragma once

namespace kaldi::internal::gpu {

constexpr int kWarpSize = 32;
constexpr int kBlockSize = 256;
constexpr int kMaxBlockSize = 1024;

}  // namespace kaldi::internal::gpu
