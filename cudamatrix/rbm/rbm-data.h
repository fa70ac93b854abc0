// Data for an RBM: rows in host memory. Messages count rows and columns from 1.
#pragma once

#include <vector>

#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

/// Throws, naming the first bad element, unless there are rows, they have this width, and they are
/// finite; for Bernoulli units, from 0 to 1.
void CheckRbmData(const MatrixBase<float>& data, int32 width, RbmUnits units);

// These apply and undo a model's scaling, if it has one. A constant column gets its value back.
void DataToUnits(const Rbm& model, MatrixBase<float>* data);
void DataToUnits(const Rbm& model, CuMatrixBase<float>* data);
void UnitsToData(const Rbm& model, MatrixBase<float>* units);

/// Gives a model with Gaussian visible units the scaling that standardises `data`. A constant
/// column is only shifted, and the model's columns record its value.
void FitScaling(const MatrixBase<float>& data, Rbm* model);
/// Forgets those of the constants that further data, before scaling, does not keep to.
void KeepConstantsOf(const MatrixBase<float>& data, RbmColumns* columns);

/// Shuffled minibatches on the selected device. Each epoch has a new order, and leaves out the rows
/// that do not fill a batch. The data must outlive this object.
class RbmBatches {
 public:
  /// Data of more than `max_device_bytes` stays on the host, and is sent a piece at a time. With -1
  /// the limit is half of the GPU's free memory. The batches are the same either way.
  RbmBatches(const MatrixBase<float>& data, int32 batch_size, uint64 seed,
             int64 max_device_bytes = -1);

  int32 BatchesPerEpoch() const { return data_.NumRows() / batch_size_; }
  bool IsStreamed() const { return resident_.NumRows() == 0; }

  /// Batch number `step`, counted over all epochs. It lasts until the next call.
  CuSubMatrix<float> Batch(int64 step);

 private:
  void Gather(int64 epoch, int32 first_batch);

  const SubMatrix<float> data_;
  const int32 batch_size_;
  const uint64 seed_;
  CuMatrix<float> resident_, piece_;
  internal::Storage<float> staging_;
  int64 ordered_epoch_ = -1, first_step_of_piece_ = -1;
  std::vector<int32> order_;
  CuArray<int32> resident_order_;
};

namespace internal::rbm {

Vector<float> ColumnMeans(const MatrixBase<float>& data);
/// Throws unless that row is all 0 or 1.
void CheckBinaryRow(const MatrixBase<float>& data, int32 row);

}  // namespace internal::rbm
}  // namespace kaldi
