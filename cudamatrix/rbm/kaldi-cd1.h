// The update rule and schedule of Kaldi's rbm-train-cd1-frmshuff.
#pragma once

#include "base/hidden.h"
#include "cudamatrix/rbm/rbm.h"
#include "itf/options-itf.h"

namespace kaldi {
namespace internal::rbm {
class Update;
}

/// The options of `rbm-train-cd1-frmshuff`, with Kaldi's names and defaults.
struct KaldiCd1Options {
  /// The learning rate, the first and the last momentum, and the weight decay. The rate that is
  /// used is `learn_rate * (1 - momentum)`.
  float learn_rate = 0.4F, momentum = 0.5F, momentum_max = 0.9F, l2_penalty = 0.0002F;
  /// The momentum rises in this many steps, one for each period of this many frames; and the frames
  /// in a batch.
  int32 momentum_steps = 40, momentum_step_period = 500000, minibatch_size = 100;
  /// Kaldi's default, which uses `momentum_max` from the second update on. Only the learning rate
  /// then follows the steps.
  bool with_bug = true;

  /// Registers the fields as command-line options.
  void Register(OptionsItf* options);
  /// Throws if a field is out of range.
  void Check() const;
};

/// Trains its own copy of a model, with the update rule and the schedule of
/// `rbm-train-cd1-frmshuff`. Unlike RbmTrainer, it reconstructs with means instead of draws.
class KaldiCd1Trainer {
 public:
  KaldiCd1Trainer(Rbm model, const KaldiCd1Options& options, uint64 seed);

  /// Makes one update. With Gaussian visible units it waits for the device, and throws if they are
  /// not finite.
  void Step(const CuMatrixBase<float>& batch);

  /// The model so far.
  const Rbm& Model() const { return model_; }
  /// The number of frames so far.
  int64 NumFrames() const { return frames_; }
  /// Half the squared reconstruction error, summed over all the frames so far.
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
