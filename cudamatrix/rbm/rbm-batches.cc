#include "cudamatrix/rbm/rbm-batches.h"

#include <algorithm>

#include "cudamatrix/gpu/runtime.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/weighted-picks.h"
#include "kernels/random/permutation.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

RbmBatches::RbmBatches(const MatrixBase<float>& data, int32 batch_size, uint64 seed,
                       int64 max_device_bytes)
    : data_(SpanOf(data)),
      batch_size_(batch_size),
      seed_(seed),
      kept_(batch_size),
      order_(data.NumRows()) {
  if (batch_size < 1 || batch_size > data.NumRows()) {
    CUMATRIX_THROW << "a batch must have 1 to " << data.NumRows() << " rows, as the data has, not "
                   << batch_size;
  }
  // A GPU wants few copies, and the CPU wants a batch that is still in its cache.
  const bool on_gpu = CuDevice::Instantiate().Enabled();
  const int32 piece_elements = on_gpu ? 1 << 22 : 1;
  batches_in_piece_ =
      std::clamp(piece_elements / data.NumCols() / batch_size, 1, BatchesPerEpoch());
  piece_.Resize(batches_in_piece_ * batch_size, data.NumCols(), kUndefined);

  if (max_device_bytes < 0)
    max_device_bytes =
        on_gpu ? static_cast<int64>(gpu::MemoryOfCard(*SpanOf(piece_).device).free / 2) : 0;
  if (SpanOf(data).Size() * int64{sizeof(float)} <= max_device_bytes) {
    resident_ = data;
  } else if (on_gpu) {
    staging_ = {"RbmBatches", SpanOf(piece_).device->StagingMemory(), piece_.NumRows(),
                piece_.NumCols()};
  }
}

void RbmBatches::DrawInProportion(const VectorBase<float>& weights,
                                  const std::vector<int32>& group_of_row,
                                  const std::vector<int32>& group_of_place) {
  CheckRowWeights(weights, data_.NumRows());
  const bool has_groups = !group_of_row.empty() || !group_of_place.empty();
  if (has_groups &&
      (std::ssize(group_of_row) != data_.NumRows() || std::ssize(group_of_place) != batch_size_))
    CUMATRIX_THROW << "DrawInProportion: each row, and each place in a batch, needs a group";
  const std::vector<double> all = WeightsOfRows(weights, data_.NumRows());
  std::map<int32, Group> named;
  for (int32 row = 0; row < data_.NumRows(); ++row) {
    if (all[row] == 0) continue;
    Group& group = named[has_groups ? group_of_row[row] : 0];
    group.rows.push_back(row);
    group.weights.push_back(all[row]);
  }
  std::vector<int32> places = has_groups ? group_of_place : std::vector<int32>(batch_size_);
  for (const int32 name : places) {
    if (!named.contains(name))
      CUMATRIX_THROW << "DrawInProportion: group " << name << " has no rows";
  }
  groups_ = std::move(named);
  group_of_place_ = std::move(places);
  ordered_epoch_ = first_step_of_piece_ = -1;
}

void RbmBatches::KeepRows(Stripe rows) {
  CheckRange("KeepRows", "rows", rows.first, std::max<int64>(rows.count, 1), batch_size_);
  first_kept_ = static_cast<int32>(rows.first);
  kept_ = static_cast<int32>(rows.count);
  ordered_epoch_ = first_step_of_piece_ = -1;
}

void RbmBatches::Order(int64 epoch) {
  const Stripe kept{first_kept_, kept_};
  const int32 used = BatchesPerEpoch() * batch_size_;
  auto next = order_.begin();
  if (groups_.empty()) {
    const RandOrder order(StreamKey(seed_, epoch), data_.NumRows());
    for (int32 i = 0; i < used; ++i) {
      if (kept.Holds(i % batch_size_)) *next++ = order(i);
    }
    return;
  }
  std::map<int32, WeightedPicks> picks;
  for (const auto& [name, group] : groups_) picks.emplace(name, group.weights);
  RandStream rand(seed_, epoch, 0);
  for (int32 i = 0; i < used; ++i) {
    const int32 name = group_of_place_[i % batch_size_];
    const double share = NextUniform(&rand);
    if (kept.Holds(i % batch_size_)) *next++ = groups_.at(name).rows[picks.at(name).At(share)];
  }
}

CuSubMatrix<float> RbmBatches::Batch(int64 step) {
  if (step < 0) CUMATRIX_THROW << "Batch: the step is " << step;
  const auto batch = static_cast<int32>(step % BatchesPerEpoch());
  const int32 in_piece = batch % batches_in_piece_;
  if (step - in_piece != first_step_of_piece_) Gather(step / BatchesPerEpoch(), batch - in_piece);
  first_step_of_piece_ = step - in_piece;
  return piece_.RowRange(in_piece * kept_, kept_);
}

void RbmBatches::Gather(int64 epoch, int32 first_batch) {
  if (epoch != ordered_epoch_) {
    Order(epoch);
    if (!IsStreamed()) resident_order_.CopyFromVec(order_);
    ordered_epoch_ = epoch;
  }
  const int32 first = first_batch * kept_;
  const int32 rows = std::min(batches_in_piece_, BatchesPerEpoch() - first_batch) * kept_;
  CuSubMatrix<float> piece = piece_.RowRange(0, rows);
  if (!IsStreamed())
    return piece.CopyRows(resident_, CuSubArray<int32>(resident_order_, first, rows));
  if (!piece.IsOnGpu()) return piece.Mat().CopyRows(data_, &order_[first]);
  // The GPU is still at work on the last piece while the host gathers this one.
  SubMatrix<float> staged(staging_.span.data, rows, piece.NumCols(), piece.NumCols());
  staged.CopyRows(data_, &order_[first]);
  piece.CopyFromMat(staged);
}

}  // namespace kaldi
