#pragma once

#include "base/kaldi-types.h"

namespace kaldi::test {

/// Repeats one word, and counts them.
struct StuckGenerator {
  uint32 word;
  int calls = 0;

  static constexpr uint32 min() { return 0; }
  static constexpr uint32 max() { return ~0U; }
  uint32 operator()() {
    ++calls;
    return word;
  }
};

}  // namespace kaldi::test
