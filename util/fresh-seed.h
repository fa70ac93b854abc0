#pragma once

#include <random>

#include "base/kaldi-types.h"

namespace kaldi::internal {

/// From the system's entropy. It is below 2^53, so that every reader of JSON keeps it whole.
inline uint64 FreshSeed() {
  std::random_device entropy;
  return std::uniform_int_distribution<uint64>(0, (uint64{1} << 53) - 1)(entropy);
}

}  // namespace kaldi::internal
