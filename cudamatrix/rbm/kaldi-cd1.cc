#include "cudamatrix/rbm/kaldi-cd1.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/update.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

int32 MinibatchSizeOf(const KaldiCd1Options& options) {
  options.Check();
  return options.minibatch_size;
}

double StddevOfAll(const States& matrix) {
  const auto count = static_cast<double>(SpanOf(matrix).Size());
  const double mean = matrix.Sum() / count, norm = matrix.FrobeniusNorm();
  const double variance = norm * norm / count - mean * mean;
  return variance < 0 ? 0 : std::sqrt(variance);
}

}  // namespace

void KaldiCd1Options::Register(OptionsItf* options) {
  options->Register("learn-rate", &learn_rate, "Each step uses this times 1 - momentum");
  options->Register("momentum", &momentum, "Where the momentum starts");
  options->Register("momentum-max", &momentum_max, "Where it ends");
  options->Register("momentum-steps", &momentum_steps, "It rises in this many steps");
  options->Register("momentum-step-period", &momentum_step_period, "The frames between them");
  options->Register("l2-penalty", &l2_penalty, "The decay of the weights");
  options->Register("minibatch-size", &minibatch_size, "Frames in each update");
  options->Register("with-bug", &with_bug,
                    "Use momentum-max from the second update on; only the rate follows the steps");
}

void KaldiCd1Options::Check() const {
  const auto require = [](bool holds, const char* name, const char* rule, auto value) {
    if (!holds) CUMATRIX_THROW << "--" << name << " must be " << rule << ", not " << value;
  };
  for (const auto& [name, value] :
       {std::pair("learn-rate", learn_rate), {"l2-penalty", l2_penalty}})
    require(value >= 0 && std::isfinite(value), name, "finite, and 0 or more", value);
  for (const auto& [name, value] :
       {std::pair("momentum", momentum), {"momentum-max", momentum_max}})
    require(value >= 0 && value < 1, name, "from 0 to under 1", value);
  for (const auto& [name, value] : {std::pair("momentum-steps", momentum_steps),
                                    {"momentum-step-period", momentum_step_period},
                                    {"minibatch-size", minibatch_size}})
    require(value >= 1, name, "1 or more", value);
}

KaldiCd1Trainer::KaldiCd1Trainer(Rbm model, const KaldiCd1Options& options, uint64 seed)
    : options_(options),
      model_(std::move(model)),
      rand_(seed, RandEngine::kPhilox),
      update_(std::in_place, model_, RowShare(MinibatchSizeOf(options))),
      learn_rate_(options.learn_rate * (1 - options.momentum)),
      momentum_(options.momentum),
      hidden_states_(options.minibatch_size, model_.NumHidden()),
      losses_(options.minibatch_size) {
  if (!model_.HasKaldisUnits()) {
    CUMATRIX_THROW << "Kaldi's rule takes only Bernoulli units, and Gaussian ones of variance 1; "
                      "train this model with rbm-train --init";
  }
}

void KaldiCd1Trainer::Step(const CuMatrixBase<float>& batch) {
  CuSubMatrix<float> data = update_->DataVisible(), data_hidden = update_->DataHidden(),
                     rebuilt = update_->ModelVisible(), rebuilt_hidden = update_->ModelHidden();
  CheckSameShape("KaldiCd1Trainer::Step", SpanOf(data), SpanOf(batch));
  CheckNotCapturing(*SpanOf(data).device, "KaldiCd1Trainer::Step");
  const CuRepeatable repeatable;
  data.CopyFromMat(batch);
  model_.SampleHidden(data, &rand_, &hidden_states_, &data_hidden);
  model_.VisibleMeans(hidden_states_, &rebuilt);
  model_.HiddenMeans(rebuilt, &rebuilt_hidden);
  AddRowTotals(&losses_, 0.5, 1, op::SquaredGap{}, data, Reading(rebuilt));
  if (model_.VisibleUnits() == RbmUnits::kBernoulli || !ShrinksAfterExplosion())
    update_->Apply({learn_rate_, momentum_, options_.l2_penalty}, &model_);
  frames_ += batch.NumRows();
  AdvanceSchedule();
}

double KaldiCd1Trainer::TotalLoss() const {
  const CuRepeatable repeatable;
  return losses_.Sum();
}

bool KaldiCd1Trainer::ShrinksAfterExplosion() {
  const double of_data = StddevOfAll(update_->DataVisible());
  const double of_rebuilt = StddevOfAll(update_->ModelVisible());
  if (!std::isfinite(of_data + of_rebuilt + update_->DataHidden().Sum() +
                     update_->ModelHidden().Sum())) {
    CUMATRIX_THROW << "training diverged after " << frames_
                   << " frames; lower --learn-rate, and standardise the features";
  }
  if (of_rebuilt <= 2 * of_data) return false;
  const auto factor = static_cast<float>(of_data / of_rebuilt);
  KALDI_WARN << "The reconstruction's standard deviation is " << of_rebuilt
             << ", and the data's is " << of_data << ". Scaling the model by " << factor
             << ", and skipping this update";
  model_.Weights().Scale(factor);
  model_.VisibleBias().Scale(factor);
  model_.HiddenBias().Scale(factor);
  learn_rate_ *= 0.9F;
  update_->ForgetMomentum();
  return true;
}

void KaldiCd1Trainer::AdvanceSchedule() {
  const int64 period = frames_ / options_.momentum_step_period;
  if (std::exchange(period_, period) == period) return;
  const auto steps = static_cast<float>(std::min<int64>(period, options_.momentum_steps));
  const float momentum = options_.momentum + steps * (options_.momentum_max - options_.momentum) /
                                                 static_cast<float>(options_.momentum_steps);
  learn_rate_ = options_.learn_rate * (1 - momentum);
  momentum_ = options_.with_bug ? options_.momentum_max : momentum;
}

}  // namespace kaldi
