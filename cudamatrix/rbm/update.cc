#include "cudamatrix/rbm/update.h"

#include "base/fields.h"
#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/nnet-format.h"

namespace kaldi::internal::rbm {
namespace {

int32 CheckedBatchSize(int32 rows) {
  if (rows < 1 || rows > INT32_MAX / 2)
    CUMATRIX_THROW << "a batch must have 1 to 2^30 - 1 rows, not " << rows;
  return rows;
}

/// With room for one more unit, and rows that start at whole packs.
int32 Widened(int32 units) {
  const int64 cols = RoundUp(int64{units} + 1, 4);
  CheckLength("an RBM's layer", cols);
  return static_cast<int32>(cols);
}

}  // namespace

Update::Update(const Rbm& model, int32 batch_size)
    : rows_(CheckedBatchSize(batch_size)),
      visible_(2 * rows_, Widened(model.NumVisible())),
      hidden_(2 * rows_, Widened(model.NumHidden())),
      gradient_(hidden_.NumCols(), visible_.NumCols(), kUndefined),
      weight_velocity_(model.NumHidden(), model.NumVisible()),
      visible_velocity_(model.NumVisible()),
      hidden_velocity_(model.NumHidden()),
      visible_centre_(model.NumVisible()),
      hidden_centre_(model.NumHidden()) {
  visible_.ColRange(model.NumVisible(), 1).Set(1);
  hidden_.Range(0, rows_, model.NumHidden(), 1).Set(1 / static_cast<float>(rows_));
  hidden_.Range(rows_, rows_, model.NumHidden(), 1).Set(-1 / static_cast<float>(rows_));
}

void Update::InferHidden(const Rbm& model) {
  CuSubMatrix<float> means = Hidden();
  model.HiddenMeans(Visible(), &means);
}

void Update::Centre(const CuVectorBase<float>& data_means) {
  visible_centre_.CopyFromVec(data_means);
  is_centred_ = true;
}

void Update::Apply(const StepSizes& sizes, Rbm* model) {
  const CuRepeatable repeatable;
  if (!is_centred_) return FollowGradient(sizes, model);
  const float share = has_hidden_centre_ ? 0.01F : 1;
  hidden_centre_.AddRowSumMat(share / static_cast<float>(rows_), DataHidden(), 1 - share);
  has_hidden_centre_ = true;
  FollowGradient(sizes, model);
  model->VisibleBias().AddMatVec(-1, weight_velocity_, kTrans, hidden_centre_, 1);
  model->HiddenBias().AddMatVec(-1, weight_velocity_, kNoTrans, visible_centre_, 1);
}

void Update::FollowGradient(const StepSizes& sizes, Rbm* model) {
  const int32 visible = model->NumVisible(), hidden = model->NumHidden();
  // The rows' weights sum to 0, so the centres drop out of the biases' gradients.
  CuSubMatrix<float> means = Hidden();
  Change(&means, op::CentreAndWeigh{}, Reading(hidden_centre_),
         PerRow<float>(hidden_.Data() + hidden, hidden_.Stride()));
  MultiplyStates(visible_, kTrans, hidden_, kNoTrans, &gradient_, kTrans);
  Change(&model->Weights(), op::MoveWeight{sizes}, InOut<float>(SpanOf(weight_velocity_)),
         Reading(gradient_), PerRow<float>(gradient_.Data() + visible, gradient_.Stride()),
         Reading(visible_centre_));
  ForEachPosition<CuFamily>({SpanOf(gradient_).device, {1, int64{visible} + hidden}, "an RBM step"},
                            op::MoveBiases{sizes, Reading(gradient_), visible, hidden,
                                           model->VisibleBias().Data(), visible_velocity_.Data(),
                                           model->HiddenBias().Data(), hidden_velocity_.Data()});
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
  const int32 visible = visible_centre_.Dim(), hidden = hidden_centre_.Dim();
  ExpectToken(is, binary, "<Velocities>");
  ReadSized(is, binary, "the weights' velocity", hidden, visible, &weight_velocity_);
  ReadSized(is, binary, "the visible bias's velocity", visible, &visible_velocity_);
  ReadSized(is, binary, "the hidden bias's velocity", hidden, &hidden_velocity_);
  has_hidden_centre_ = ReadField<bool>(is, binary, "<HiddenCentre>");
  ReadSized(is, binary, "the hidden centre", hidden, &hidden_centre_);
}

}  // namespace kaldi::internal::rbm
