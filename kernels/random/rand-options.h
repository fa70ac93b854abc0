#pragma once

#include "base/kaldi-types.h"

namespace kaldi {

/// # Engines and their options

/// The algorithm that makes a generator's random words.
enum class RandEngine {
  kTausworthe = 0,  ///< Keeps 16 bytes of state per element on the device, up to a limit.
  kPhilox = 1,      ///< Keeps only a counter. Any part of a fill can be drawn alone.
};

/// Together with the calls made, these determine every value that a generator draws.
struct RandOptions {
  /// The default of `max_states`.
  static constexpr int64 kDefaultMaxStates = int64{1} << 19;

  uint64 seed = 0;                              ///< Any 64-bit number.
  RandEngine engine = RandEngine::kTausworthe;  ///< Its algorithm.
  /// Element e uses Tausworthe state `e % max_states`. It is a multiple of 4. Raising it changes
  /// the values of larger fills, and slows them down.
  int64 max_states = kDefaultMaxStates;
};

}  // namespace kaldi
