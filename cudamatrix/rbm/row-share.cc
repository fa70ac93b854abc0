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

void RowShare::Write(std::ostream& os, bool binary, const CuMatrixBase<float>& own,
                     int32 levels) const {
  if (ranks_.Size() == 1) return own.Write(os, binary);
  const bool writes = ranks_.Rank() == 0;
  const Stripe cols{0, own.NumCols()};
  const Matrix<float> whole(writes ? levels * all_ : 0, writes ? own.NumCols() : 0, kUndefined);
  std::vector<comm::Parcel> sends, receives;
  for (int64 level = 0; level < levels; ++level) {
    const Stripe rows{level * count_, OwnedBy(ranks_.Rank()).count};
    sends.push_back({0, comm::PartOf(SpanOf(own), {rows, cols})});
    for (int32 rank = 0; writes && rank < ranks_.Size(); ++rank) {
      const Stripe place{level * all_ + OwnedBy(rank).first, OwnedBy(rank).count};
      receives.push_back({rank, comm::PartOf(SpanOf(whole), {place, cols})});
    }
  }
  comm::Exchange(ranks_, std::move(sends), std::move(receives));
  if (writes) whole.Write(os, binary);
}

CuMatrix<float> RowShare::Whole(const CuMatrixBase<float>& own) const {
  CuMatrix<float> whole(all_, own.NumCols(), kUndefined);
  whole.RowRange(first_, count_).CopyFromMat(own);
  comm::GatherRows(ranks_, SpanOf(whole), [&](int32 rank) { return OwnedBy(rank); });
  return whole;
}

Matrix<float> RowShare::Whole(const CuMatrixBase<float>& own,
                              const std::vector<int32>& rows) const {
  const auto places_of = [&](int32 rank) {
    const int64 first = std::ranges::lower_bound(rows, OwnedBy(rank).first) - rows.begin();
    return Stripe{first,
                  std::ranges::lower_bound(rows, OwnedBy(rank).End()) - rows.begin() - first};
  };
  Matrix<float> chosen(static_cast<int32>(rows.size()), own.NumCols(), kUndefined);
  const Stripe places = places_of(ranks_.Rank());
  for (auto place = static_cast<int32>(places.first); place < places.End(); ++place)
    chosen.Row(place).CopyFromVec(own.Row(rows[place] - first_));
  comm::GatherRows(ranks_, SpanOf(chosen), places_of);
  return chosen;
}

std::vector<double> RowShare::Whole(const VectorBase<double>& own) const {
  return comm::Joined(ranks_, std::vector(own.Data(), own.Data() + OwnedBy(ranks_.Rank()).count));
}

}  // namespace kaldi::internal::rbm
