// Solves a large problem on a core of its pairs. An auction finds good duals, shortest paths solve
// the core exactly, and a pass over all the costs proves that optimal or adds what the core lacks.
#pragma once

#include "cudamatrix/assignment/shortlister.h"

namespace kaldi::internal::assign {

/// Up to so many rows, plain shortest paths are as quick.
constexpr int32 kMostRowsOfSmall = 256;

/// `pairing` is new. False if there is no optimum, or none was found in `most_passes` after the
/// auction. The column duals are then still finite and at most 0.
bool MatchOnCore(Shortlister* shortlister, int most_passes, Pairing* pairing);

/// Only the start of that, for a problem whose pairs are too few to need a core.
void WarmUp(Shortlister* shortlister, Pairing* pairing);

}  // namespace kaldi::internal::assign
