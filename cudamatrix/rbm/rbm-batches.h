#pragma once

#include <map>
#include <vector>

#include "cudamatrix/comm/stripes.h"
#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-matrix.h"

namespace kaldi {

/// Shuffled minibatches on the selected device. Each epoch has a new order, and leaves out the rows
/// that do not fill a batch. A batch depends only on its step. The data must outlive this object.
class RbmBatches {
 public:
  /// Data of more than `max_device_bytes` stays on the host, and is streamed a piece at a time.
  /// With -1, the limit is half of the GPU's free memory. The batches are the same either way.
  RbmBatches(const MatrixBase<float>& data, int32 batch_size, uint64 seed,
             int64 max_device_bytes = -1);

  /// From now on, each row of a batch is drawn independently, in proportion to these weights, which
  /// may be empty. If groups are given, position i of every batch has a row of the group
  /// `group_of_place[i]`.
  void DrawInProportion(const VectorBase<float>& weights,
                        const std::vector<int32>& group_of_row = {},
                        const std::vector<int32>& group_of_place = {});

  /// From now on, Batch returns only this part of each batch, which must have at least one row.
  void KeepRows(Stripe rows);

  /// The number of whole batches in the data.
  int32 BatchesPerEpoch() const { return data_.NumRows() / batch_size_; }
  /// Whether the data stays on the host.
  bool IsStreamed() const { return resident_.NumRows() == 0; }

  /// Batch number `step`, counted over all epochs. It is valid until the next call.
  CuSubMatrix<float> Batch(int64 step);

 private:
  struct Group {
    std::vector<int32> rows;
    std::vector<double> weights;
  };

  void Order(int64 epoch);
  void Gather(int64 epoch, int32 first_batch);

  const SubMatrix<float> data_;
  const int32 batch_size_;
  const uint64 seed_;
  int32 first_kept_ = 0, kept_;
  int32 batches_in_piece_;
  CuMatrix<float> resident_, piece_;
  internal::Storage<float> staging_;
  int64 ordered_epoch_ = -1, first_step_of_piece_ = -1;
  std::map<int32, Group> groups_;
  std::vector<int32> group_of_place_, order_;
  CuArray<int32> resident_order_;
};

}  // namespace kaldi
