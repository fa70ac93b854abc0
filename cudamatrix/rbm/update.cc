#include "cudamatrix/rbm/update.h"

#include "base/fields.h"
#include "cudamatrix/rbm/binary-product.h"
#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/nnet-format.h"

namespace kaldi::internal::rbm {
namespace {

int32 CheckedBatchSize(int32 rows) {
  if (rows < 1 || rows > INT32_MAX / 2)
    CUMATRIX_THROW << "a batch must have 1 to 2^30 - 1 rows, not " << rows;
  return rows;
}

}  // namespace

Update::Update(const Rbm& model, int32 batch_size)
    : rows_(CheckedBatchSize(batch_size)),
      visible_(2 * rows_, model.NumVisible()),
      hidden_(2 * rows_, model.NumHidden()),
      row_weights_(2 * rows_, kUndefined),
      weight_velocity_(model.NumHidden(), model.NumVisible()),
      visible_velocity_(model.NumVisible()),
      hidden_velocity_(model.NumHidden()),
      visible_centre_(model.NumVisible()),
      hidden_centre_(model.NumHidden()),
      hidden_totals_(model.NumHidden()) {
  row_weights_.Range(0, rows_).Set(1 / static_cast<float>(rows_));
  row_weights_.Range(rows_, rows_).Set(-1 / static_cast<float>(rows_));
}

void Update::Centre(const CuVectorBase<float>& data_means) {
  visible_centre_.CopyFromVec(data_means);
  is_centred_ = true;
}

void Update::Apply(const StepSizes& sizes, Rbm* model) {
  if (!is_centred_) return FollowGradient(sizes, model);
  const float share = has_hidden_centre_ ? 0.01F : 1;
  hidden_centre_.AddRowSumMat(share / static_cast<float>(rows_), DataHidden(), 1 - share);
  has_hidden_centre_ = true;
  FollowGradient(sizes, model);
  model->VisibleBias().AddMatVec(-1, weight_velocity_, kTrans, hidden_centre_, 1);
  model->HiddenBias().AddMatVec(-1, weight_velocity_, kNoTrans, visible_centre_, 1);
}

void Update::FollowGradient(const StepSizes& sizes, Rbm* model) {
  const auto in_one_launch = [&] {
    if (!gpu::IsMinibatch(SpanOf(model->Weights()), SpanOf(visible_))) return false;
    gpu::FollowGradient({SpanOf(visible_), visible_centre_.Data(), model->VisibleBias().Data(),
                         visible_velocity_.Data()},
                        {SpanOf(hidden_), hidden_centre_.Data(), model->HiddenBias().Data(),
                         hidden_velocity_.Data()},
                        SpanOf(model->Weights()), SpanOf(weight_velocity_), sizes);
    return true;
  };
  if (TryOnGpu({SpanOf(visible_), "an RBM's update"}, in_one_launch)) return;
  const auto [rate, momentum, decay] = sizes;
  // The rows' weights sum to 0, so the centres drop out of the biases' gradients.
  Change(&hidden_, op::CentreAndWeigh{}, Reading(hidden_centre_),
         PerRow<float>(SpanOf(row_weights_)));
  AccelerateWeights(rate, momentum);
  visible_velocity_.AddMatVec(rate, visible_, kTrans, row_weights_, momentum);
  hidden_velocity_.AddRowSumMat(rate, hidden_, momentum);

  Change(&model->Weights(), op::DecayAndMove{rate * decay}, InOut<float>(SpanOf(weight_velocity_)));
  model->VisibleBias().AddVec(1, visible_velocity_);
  model->HiddenBias().AddVec(1, hidden_velocity_);
}

void Update::AccelerateWeights(float rate, float momentum) {
  const Product<float> transposed{
      rate,     SpanOf(visible_),        kTrans, SpanOf(hidden_), kNoTrans,
      momentum, SpanOf(weight_velocity_)};
  if (!TryOnCpu(transposed.c, [&] { return cpu::TryBinaryProduct(transposed, kTrans); })) {
    if (is_centred_) visible_.AddVecToRows(-1, visible_centre_);
    weight_velocity_.AddMatMat(rate, hidden_, kTrans, visible_, kNoTrans, momentum);
  } else if (is_centred_) {
    hidden_totals_.AddRowSumMat(1, hidden_, 0);
    weight_velocity_.AddVecVec(-rate, hidden_totals_, visible_centre_);
  }
}

void Update::ForgetMomentum() {
  weight_velocity_.SetZero();
  visible_velocity_.SetZero();
  hidden_velocity_.SetZero();
}

void Update::Write(std::ostream& os, bool binary) const {
  WriteToken(os, binary, "<Velocities>");
  weight_velocity_.Write(os, binary);
  visible_velocity_.Write(os, binary);
  hidden_velocity_.Write(os, binary);
  WriteField(os, binary, "<HiddenCentre>", has_hidden_centre_);
  hidden_centre_.Write(os, binary);
}

void Update::Read(std::istream& is, bool binary) {
  const int32 visible = visible_.NumCols(), hidden = hidden_.NumCols();
  ExpectToken(is, binary, "<Velocities>");
  ReadSized(is, binary, "the weights' velocity", hidden, visible, &weight_velocity_);
  ReadSized(is, binary, "the visible bias's velocity", visible, &visible_velocity_);
  ReadSized(is, binary, "the hidden bias's velocity", hidden, &hidden_velocity_);
  has_hidden_centre_ = ReadField<bool>(is, binary, "<HiddenCentre>");
  ReadSized(is, binary, "the hidden centre", hidden, &hidden_centre_);
}

}  // namespace kaldi::internal::rbm
