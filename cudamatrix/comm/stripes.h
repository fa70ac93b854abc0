// How a sequence is dealt out to several processes.
#pragma once

#include "base/kaldi-types.h"

namespace kaldi {

/// The elements [first, first + count).
struct Stripe {
  int64 first, count;

  int64 End() const { return first + count; }
  bool Holds(int64 index) const { return index >= first && index < End(); }
};

/// The ranks have adjacent stripes, in order. The first length % num_ranks have one more element.
Stripe StripeOf(int64 length, int32 rank, int32 num_ranks);

namespace internal::comm {

/// The rank whose stripe has that element.
int32 OwnerOf(int64 index, int64 length, int32 num_ranks);
/// It is empty if they have nothing in common.
Stripe Overlap(Stripe a, Stripe b);

}  // namespace internal::comm

}  // namespace kaldi
