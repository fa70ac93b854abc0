#include "cudamatrix/comm/stripes.h"

#include <algorithm>

#include "base/kaldi-error.h"

namespace kaldi {

Stripe StripeOf(int64 length, int32 rank, int32 num_ranks) {
  if (length < 0 || rank < 0 || rank >= num_ranks) {
    CUMATRIX_THROW << "rank " << rank << " of " << num_ranks << " has no stripe of a length of "
                   << length;
  }
  const int64 each = length / num_ranks, longer = length % num_ranks;
  return {rank * each + std::min<int64>(rank, longer), each + (rank < longer ? 1 : 0)};
}

namespace internal::comm {

int32 OwnerOf(int64 index, int64 length, int32 num_ranks) {
  const int64 each = length / num_ranks, longer = length % num_ranks;
  return static_cast<int32>(index < longer * (each + 1) ? index / (each + 1)
                                                        : (index - longer) / each);
}

Stripe Overlap(Stripe a, Stripe b) {
  const int64 first = std::max(a.first, b.first);
  return {first, std::max<int64>(std::min(a.End(), b.End()) - first, 0)};
}

}  // namespace internal::comm
}  // namespace kaldi
