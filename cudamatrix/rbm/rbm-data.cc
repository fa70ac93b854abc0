#include "cudamatrix/rbm/rbm-data.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/number-text.h"
#include "cudamatrix/gpu/runtime.h"
#include "kernels/random/permutation.h"

namespace kaldi {

using namespace internal;

namespace {

/// Throws at the first element of the row that is not valid.
template <class IsValid>
void CheckRow(const MatrixBase<float>& data, int32 row, const IsValid& is_valid, const char* rule) {
  const float *begin = data.RowData(row), *end = begin + data.NumCols();
  // A count is vectorised, and a search is not.
  if (std::count_if(begin, end, is_valid) == data.NumCols()) return;
  const float* bad = std::find_if_not(begin, end, is_valid);
  CUMATRIX_THROW << "row " << row + 1 << ", column " << bad - begin + 1 << " is "
                 << NumberText(*bad) << ": " << rule;
}

template <class Row, class Rows>
void Standardize(const Rbm& model, Rows* data) {
  if (!model.HasScaling() || data->NumRows() == 0) return;
  Row factors(model.DataStddevs());
  factors.InvertElements();
  data->AddVecToRows(-1, Row(model.DataMeans()));
  data->MulColsVec(factors);
}

}  // namespace

void CheckRbmData(const MatrixBase<float>& data, int32 width, RbmUnits units) {
  if (data.NumRows() == 0) CUMATRIX_THROW << "the data has no rows";
  if (data.NumCols() != width) {
    CUMATRIX_THROW << "row 1 has " << data.NumCols() << " values, and the model has " << width
                   << " visible units: give each example as one row of " << width;
  }
  for (int32 row = 0; row < data.NumRows(); ++row) {
    CheckRow(
        data, row, [](float x) { return std::abs(x) <= FLT_MAX; },
        "remove the row, or fill in the value");
    if (units != RbmUnits::kBernoulli) continue;
    CheckRow(
        data, row, [](float x) { return x >= 0 && x <= 1; },
        "Bernoulli units take 0 to 1, so scale the data, or use Gaussian visible units");
  }
}

void rbm::CheckBinaryRow(const MatrixBase<float>& data, int32 row) {
  CheckRow(
      data, row, [](float x) { return x == 0 || x == 1; }, "binarize the data first");
}

Vector<float> rbm::ColumnMeans(const MatrixBase<float>& data) {
  const CuRepeatable repeatable;
  Vector<float> means(data.NumCols(), kUndefined);
  means.AddRowSumMat(1 / static_cast<float>(data.NumRows()), data, 0);
  return means;
}

void DataToUnits(const Rbm& model, MatrixBase<float>* data) {
  Standardize<Vector<float>>(model, data);
}

void DataToUnits(const Rbm& model, CuMatrixBase<float>* data) {
  Standardize<CuVector<float>>(model, data);
}

void UnitsToData(const Rbm& model, MatrixBase<float>* units) {
  if (units->NumRows() == 0) return;
  if (model.HasScaling()) {
    units->MulColsVec(Vector<float>(model.DataStddevs()));
    units->AddVecToRows(1, Vector<float>(model.DataMeans()));
  }
  for (const auto& [col, value] : model.Columns().constants) units->ColRange(col, 1).Set(value);
}

void FitScaling(const MatrixBase<float>& data, Rbm* model) {
  CheckRbmData(data, model->NumVisible(), RbmUnits::kGaussian);
  const Vector<float> means = rbm::ColumnMeans(data);
  std::vector<double> squares(data.NumCols());
  for (int32 row = 0; row < data.NumRows(); ++row) {
    for (int32 col = 0; col < data.NumCols(); ++col) {
      const double gap = double{data.RowData(row)[col]} - means.Data()[col];
      squares[col] += gap * gap;
    }
  }
  Vector<float> stddevs(data.NumCols());
  RbmColumns columns{model->Columns().names, {}};
  for (int32 col = 0; col < data.NumCols(); ++col) {
    const auto stddev = static_cast<float>(std::sqrt(squares[col] / data.NumRows()));
    const bool is_constant = stddev <= std::max(4 * FLT_EPSILON * std::abs(means(col)), FLT_MIN);
    stddevs(col) = is_constant ? 1 : stddev;
    if (is_constant) columns.constants[col] = data(0, col);
  }
  model->SetScaling(CuVector<float>(means), CuVector<float>(stddevs));
  model->SetColumns(std::move(columns));
}

void KeepConstantsOf(const MatrixBase<float>& data, RbmColumns* columns) {
  std::erase_if(columns->constants, [&](const auto& constant) {
    int32 row = 0;
    while (row < data.NumRows() && data(row, constant.first) == constant.second) ++row;
    return row < data.NumRows();
  });
}

RbmBatches::RbmBatches(const MatrixBase<float>& data, int32 batch_size, uint64 seed,
                       int64 max_device_bytes)
    : data_(SpanOf(data)), batch_size_(batch_size), seed_(seed), order_(data.NumRows()) {
  if (batch_size < 1 || batch_size > data.NumRows()) {
    CUMATRIX_THROW << "a batch must have 1 to " << data.NumRows() << " rows, as the data has, not "
                   << batch_size;
  }
  // A GPU wants few copies, and the CPU wants a batch that is still in its cache.
  const bool on_gpu = CuDevice::Instantiate().Enabled();
  const int64 piece_elements = on_gpu ? 1 << 22 : 1;
  const int64 batches =
      std::clamp<int64>(piece_elements / data.NumCols() / batch_size, 1, BatchesPerEpoch());
  piece_.Resize(static_cast<int32>(batches) * batch_size, data.NumCols(), kUndefined);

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

CuSubMatrix<float> RbmBatches::Batch(int64 step) {
  if (step < 0) CUMATRIX_THROW << "Batch: the step is " << step;
  const auto batch = static_cast<int32>(step % BatchesPerEpoch());
  const int32 in_piece = batch % (piece_.NumRows() / batch_size_);
  if (step - in_piece != first_step_of_piece_) Gather(step / BatchesPerEpoch(), batch - in_piece);
  first_step_of_piece_ = step - in_piece;
  return piece_.RowRange(in_piece * batch_size_, batch_size_);
}

void RbmBatches::Gather(int64 epoch, int32 first_batch) {
  if (epoch != ordered_epoch_) {
    const RandOrder order(StreamKey(seed_, epoch), data_.NumRows());
    for (int32 i = 0; i < data_.NumRows(); ++i) order_[i] = order(i);
    if (!IsStreamed()) resident_order_.CopyFromVec(order_);
    ordered_epoch_ = epoch;
  }
  const int32 first = first_batch * batch_size_;
  const int32 rows = std::min(piece_.NumRows(), BatchesPerEpoch() * batch_size_ - first);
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
