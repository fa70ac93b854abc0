#include "cudamatrix/rbm/row-share.h"

#include "base/integer-math.h"
#include "cudamatrix/comm/buffers.h"
#include "cudamatrix/comm/collectives.h"

namespace kaldi::internal::rbm {

RowShare::RowShare(int32 all, Communicator ranks, int32 granule)
    : ranks_(std::move(ranks)), all_(all), granule_(granule), count_(std::min(all, 1)) {
  const Stripe own = all > 0 ? OwnedBy(ranks_.Rank()) : Stripe{};
  if (own.count == 0) return;
  first_ = static_cast<int32>(own.first);
  count_ = static_cast<int32>(own.count);
}

Stripe RowShare::OwnedBy(int32 rank) const {
  const Stripe granules = StripeOf(DivideRoundingUp(all_, granule_), rank, ranks_.Size());
  const int64 first = std::min<int64>(granules.first * granule_, all_);
  return {first, std::min<int64>(granules.count * granule_, all_ - first)};
}

CuMatrix<float> RowShare::Own(const CuMatrixBase<float>& whole, int32 levels) const {
  CuMatrix<float> own(levels * count_, whole.NumCols(), kUndefined);
  for (int32 level = 0; level < levels; ++level)
    own.RowRange(level * count_, count_).CopyFromMat(whole.RowRange(level * all_ + first_, count_));
  return own;
}

CuMatrix<float> RowShare::Whole(const CuMatrixBase<float>& own, int32 levels) const {
  if (ranks_.Size() == 1) return CuMatrix<float>(own);
  CuMatrix<float> whole(levels * all_, own.NumCols(), kUndefined);
  for (int32 level = 0; level < levels; ++level) {
    const CuSubMatrix<float> rows = whole.RowRange(level * all_, all_);
    rows.RowRange(first_, count_).CopyFromMat(own.RowRange(level * count_, count_));
    comm::GatherRows(ranks_, SpanOf(rows), [&](int32 rank) { return OwnedBy(rank); });
  }
  return whole;
}

std::vector<double> RowShare::Whole(const VectorBase<double>& own) const {
  return comm::Joined(ranks_, std::vector(own.Data(), own.Data() + OwnedBy(ranks_.Rank()).count));
}

}  // namespace kaldi::internal::rbm
