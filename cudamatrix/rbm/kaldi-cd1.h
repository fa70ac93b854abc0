// The update rule and schedule of Kaldi's rbm-train-cd1-frmshuff.
#pragma once

#include "base/hidden.h"
#include "cudamatrix/rbm/rbm.h"
#include "itf/options-itf.h"

namespace kaldi {
namespace internal::rbm {
class Update;
}

struct KaldiCd1Options {
  float learn_rate = 0.4F, momentum = 0.5F, momentum_max = 0.9F, l2_penalty = 0.0002F;
  int32 momentum_steps = 40, momentum_step_period = 500000, minibatch_size = 100;
  bool with_bug = true;

  void Register(OptionsItf* options);
  /// Throws if one is out of range.
  void Check() const;
};

/// Trains its own copy of a model. Unlike RbmTrainer's, its reconstructions are means, not draws.
class KaldiCd1Trainer {
 public:
  KaldiCd1Trainer(Rbm model, const KaldiCd1Options& options, uint64 seed);

  /// With Gaussian visible units it waits for the device, and throws if they are not finite.
  void Step(const CuMatrixBase<float>& batch);

  const Rbm& Model() const { return model_; }
  int64 NumFrames() const { return frames_; }
  /// The sum over all frames so far of half the squared error of their reconstruction.
  double TotalLoss() const;

 private:
  /// If the reconstruction spreads over twice as wide as the data, shrinks the model to suit.
  bool ShrinksAfterExplosion();
  void AdvanceSchedule();

  KaldiCd1Options options_;
  Rbm model_;
  CuRand<float> rand_;
  internal::Hidden<internal::rbm::Update> update_;
  float learn_rate_, momentum_;
  CuMatrix<float> hidden_states_;
  CuVector<double> losses_;
  int64 frames_ = 0, period_ = -1;
};

}  // namespace kaldi
