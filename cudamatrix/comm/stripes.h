// How a sequence is dealt out to several processes.
#pragma once

#include "base/kaldi-types.h"

namespace kaldi {

/// # Splitting a sequence among ranks

/// A contiguous part of a sequence: `count` elements, from `first` on.
struct Stripe {
  int64 first, count;

  /// The index after its last element.
  int64 End() const { return first + count; }
  /// Whether it contains that index.
  bool Holds(int64 index) const { return index >= first && index < End(); }
};

/// A rank's part of `length` elements. The parts are adjacent and in order, and the first `length %
/// num_ranks` have one more element than the rest.
Stripe StripeOf(int64 length, int32 rank, int32 num_ranks);

namespace internal::comm {

/// The rank whose stripe has that element.
int32 OwnerOf(int64 index, int64 length, int32 num_ranks);
/// It is empty if they have nothing in common.
Stripe Overlap(Stripe a, Stripe b);

}  // namespace internal::comm

}  // namespace kaldi
