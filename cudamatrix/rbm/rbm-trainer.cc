#include "cudamatrix/rbm/rbm-trainer.h"

#include <cmath>
#include <utility>

#include "base/fields.h"
#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/modes.h"
#include "cudamatrix/rbm/nnet-format.h"
#include "cudamatrix/rbm/update.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

constexpr int32 kTrainingVersion = 2;

const RbmTrainOptions& CheckedOptions(const RbmTrainOptions& options) {
  options.Check();
  return options;
}

}  // namespace

void RbmTrainOptions::Check() const {
  const auto require = [](bool holds, const char* rule, auto value) {
    if (!holds) CUMATRIX_THROW << rule << ", not " << value;
  };
  require(batch_size >= 1, "the batch size must be 1 or more", batch_size);
  require(gibbs_steps >= 1, "the Gibbs steps must be 1 or more", gibbs_steps);
  require(num_temperatures >= 2, "the temperatures must be 2 or more", num_temperatures);
  require(momentum >= 0 && momentum < 1, "the momentum must be from 0 to under 1", momentum);
  require(weight_decay >= 0 && std::isfinite(weight_decay),
          "the weight decay must be finite, and 0 or more", weight_decay);
  require(l1_penalty >= 0 && std::isfinite(l1_penalty),
          "the L1 penalty must be finite, and 0 or more", l1_penalty);
}

void InitializeRbm(const CuVectorBase<float>& data_means, CuRand<float>* rand, Rbm* model) {
  CheckSameShape("InitializeRbm", SpanOf(model->VisibleBias()), SpanOf(data_means));
  model->VisibleBias().CopyFromVec(BiasesFor(model->VisibleLayer(), data_means));
  model->HiddenBias().SetZero();
  model->Weights().SetZero();
  rand->AddGaussNoise(&model->Weights(), 0.01F);
}

RbmTrainer::RbmTrainer(Rbm model, const CuVectorBase<float>& data_means,
                       const RbmTrainOptions& options)
    : RbmTrainer(std::move(model), data_means, options, {}) {}

RbmTrainer::RbmTrainer(Rbm model, const CuVectorBase<float>& data_means,
                       const RbmTrainOptions& options, const Communicator& ranks)
    : options_(CheckedOptions(options)),
      share_(options.batch_size, ranks),
      model_(std::move(model)),
      rand_(options.seed, RandEngine::kPhilox),
      update_(std::in_place, model_, share_, options.optimizer == RbmOptimizer::kAdam),
      hidden_states_(share_.Count(), model_.NumHidden()) {
  CheckSameShape("RbmTrainer", SpanOf(model_.VisibleBias()), SpanOf(data_means));
  if (model_.VisibleUnits() == RbmUnits::kDrelu)
    CUMATRIX_THROW << "dReLU units can be trained only as the hidden layer";
  if (options.learn_variance && model_.VisibleUnits() == RbmUnits::kGaussian)
    update_->LearnVariances(model_);
  if (options.centring) update_->Centre(data_means);
  update_->ModelVisible().CopyRowsFromVec(data_means);
  if (options.method != RbmMethod::kPt) return;
  tempered_
      .emplace(model_, share_.Whole(update_->ModelVisible()), StreamKey(options.seed, 0),
               options.num_temperatures)
      .KeepOnly(share_);
}

CuRand<float>* RbmTrainer::RandFor(const RbmLayer& layer) {
  return FromRow(share_.First(), layer, &rand_);
}

void RbmTrainer::RunChains() {
  CuSubMatrix<float> kept = update_->ModelVisible();
  States* const visible = fence_ ? fence_->Proposed() : &kept;
  model_.SampleVisible(hidden_states_, RandFor(model_.VisibleLayer()), visible);
  for (int32 k = 1; k < options_.gibbs_steps; ++k) {
    model_.SampleHidden(*visible, RandFor(model_.HiddenLayer()), &hidden_states_);
    model_.SampleVisible(hidden_states_, RandFor(model_.VisibleLayer()), visible);
  }
  if (fence_) fence_->Accept(&kept);
}

void RbmTrainer::Step(const CuMatrixBase<float>& batch, float learn_rate) {
  CuSubMatrix<float> data = update_->DataVisible(), data_hidden = update_->DataHidden(),
                     model_hidden = update_->ModelHidden();
  CheckSameShape("RbmTrainer::Step", SpanOf(data), SpanOf(batch));
  CheckNotCapturing(*SpanOf(data).device, "RbmTrainer::Step");
  if (!(learn_rate >= 0 && std::isfinite(learn_rate)))
    CUMATRIX_THROW << "the learning rate must be finite, and 0 or more, not " << learn_rate;
  if (options_.binarize && model_.VisibleUnits() == RbmUnits::kBernoulli) {
    RandFor(model_.VisibleLayer())->BinarizeProbs(batch, &data);
  } else {
    data.CopyFromMat(batch);
  }

  switch (options_.method) {
    case RbmMethod::kCd:
      model_.SampleHidden(data, RandFor(model_.HiddenLayer()), &hidden_states_, &data_hidden);
      RunChains();
      if (model_.HiddenUnits() == RbmUnits::kDrelu) {
        update_->InferHidden(model_);
        break;
      }
      model_.HiddenMeans(update_->ModelVisible(), &model_hidden);
      break;
    case RbmMethod::kPcd:
      // The chains rest at the hidden layer, whose means the gradient needs anyway.
      if (steps_ == 0) {
        update_->ModelVisible().CopyFromMat(data);
        model_.SampleHidden(data, RandFor(model_.HiddenLayer()), &hidden_states_);
      }
      RunChains();
      update_->InferHidden(model_, RandFor(model_.HiddenLayer()), &hidden_states_);
      break;
    case RbmMethod::kPt:
      tempered_->Sweep(model_, options_.gibbs_steps);
      update_->ModelVisible().CopyFromMat(tempered_->Visible());
      update_->InferHidden(model_);
      break;
  }
  update_->Apply({learn_rate, options_.momentum, options_.weight_decay, options_.l1_penalty},
                 &model_);
  ++steps_;
}

bool RbmTrainer::HasDiverged(float max_weight) const {
  const float largest = model_.Weights().LargestAbsElem();
  float others = 0;
  for (const RbmLayer* layer : {&model_.VisibleLayer(), &model_.HiddenLayer()})
    others += layer->Bias().LargestAbsElem() + layer->Shapes().LargestAbsElem();
  return !std::isfinite(largest + others) ||
         largest > max_weight * std::sqrt(std::max(1.0F, model_.VisibleLayer().Precisions().Max()));
}

void RbmTrainer::Write(std::ostream& os, bool binary) const {
  model_.Write(os, binary);
  WriteToken(os, binary, "<Training>");
  WriteField(os, binary, "<Version>", kTrainingVersion);
  WriteField(os, binary, "<Steps>", steps_);
  WriteWhole(os, binary, rand_);
  update_->Write(os, binary);
  share_.Write(os, binary, hidden_states_);
  if (fence_) fence_->Write(os, binary, update_->ModelVisible());
  if (tempered_) tempered_->Write(os, binary);
  WriteLastToken(os, binary, "</Training>");
}

void RbmTrainer::Read(std::istream& is, bool binary) {
  RbmTrainer read(*this);
  read.model_.Read(is, binary);
  const Rbm& saved = read.model_;
  if (!saved.VisibleLayer().HasFormOf(model_.VisibleLayer()) ||
      !saved.HiddenLayer().HasFormOf(model_.HiddenLayer())) {
    CUMATRIX_THROW << "the saved model has other layers: " << saved.NumVisible() << ' '
                   << RbmUnitsName(saved.VisibleUnits()) << " visible and " << saved.NumHidden()
                   << ' ' << RbmUnitsName(saved.HiddenUnits()) << " hidden";
  }
  if (!model_.Columns().IsEmpty()) read.model_.SetColumns(model_.Columns());
  read.ReadAfterModel(is, binary);
  *this = std::move(read);
}

void RbmTrainer::ReadAfterModel(std::istream& is, bool binary) {
  ExpectToken(is, binary, "<Training>");
  const int32 version = ReadVersion(is, binary, "the saved trainer", kTrainingVersion);
  steps_ = ReadField<int64>(is, binary, "<Steps>");
  if (steps_ < 0) CUMATRIX_THROW << "the saved trainer claims " << steps_ << " steps";
  rand_.Read(is, binary);
  update_->Read(is, binary, version);
  CuMatrix<float> states;
  ReadSized(is, binary, "the chains", options_.batch_size, model_.NumHidden(), &states);
  hidden_states_ = share_.Own(states);
  if (CuSubMatrix<float> visible = update_->ModelVisible(); fence_)
    fence_->Read(is, binary, &visible);
  if (tempered_) tempered_->Read(is, binary);
  ExpectToken(is, binary, "</Training>");
}

}  // namespace kaldi
