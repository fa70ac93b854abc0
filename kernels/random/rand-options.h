#pragma once

#include "base/kaldi-types.h"

namespace kaldi {

enum class RandEngine {
  kTausworthe = 0,  ///< Keeps a state per element, on the device.
  kPhilox = 1,      ///< Keeps only a counter. Any part of a fill can be drawn alone.
};

/// Together with the calls made, these decide every value that a generator draws.
struct RandOptions {
  static constexpr int64 kDefaultMaxStates = int64{1} << 19;

  uint64 seed = 0;
  RandEngine engine = RandEngine::kTausworthe;
  /// Element e uses Tausworthe state e mod max_states. A multiple of 4; each takes 16 bytes.
  int64 max_states = kDefaultMaxStates;
};

}  // namespace kaldi
