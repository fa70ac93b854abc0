#pragma once

#include <iosfwd>
#include <memory>
#include <optional>

#include "base/hidden.h"
#include "cudamatrix/rbm/rbm-chains.h"

namespace kaldi {
namespace internal::rbm {
class ModeFence;
class Update;
class FitLoop;
}  // namespace internal::rbm

/// Where the gradient's samples of the model come from.
enum class RbmMethod {
  kCd,   ///< Contrastive divergence: chains that start at each batch.
  kPcd,  ///< Persistent CD: chains that go on from batch to batch.
  kPt    ///< Persistent chains with parallel tempering.
};

enum class RbmOptimizer {
  kMomentum,  ///< velocity = momentum * velocity + learn_rate * gradient, which is the step.
  kAdam       ///< With the momentum and 0.999 as its rates of decay.
};

struct RbmTrainOptions {
  RbmMethod method = RbmMethod::kPcd;
  int32 batch_size = 100;  ///< There are as many chains.
  int32 gibbs_steps = 1;   ///< The k of CD-k.
  int32 num_temperatures = 10;
  float momentum = 0.5F;
  float weight_decay = 0.0001F;
  bool centring = true;
  /// With Bernoulli visible units, draws each value of a batch as 0 or 1 with that probability.
  bool binarize = true;
  uint64 seed = 0;
  RbmOptimizer optimizer = RbmOptimizer::kMomentum;
  /// Pulls each weight toward 0, by this times the mean |w| of its hidden unit.
  float l1_penalty = 0;
  bool learn_variance = false;  ///< Of Gaussian visible units.

  /// Throws if one is out of range.
  void Check() const;
};

/// Small random weights, and the visible bias at which the model has these means.
void InitializeRbm(const CuVectorBase<float>& data_means, CuRand<float>* rand, Rbm* model);

/// Trains its own copy of a model, a batch at a time.
class RbmTrainer {
 public:
  RbmTrainer(Rbm model, const CuVectorBase<float>& data_means, const RbmTrainOptions& options);

  /// Follows the gradient, less weight_decay * weights and the L1 penalty. It does not wait for the
  /// device.
  void Step(const CuMatrixBase<float>& batch, float learn_rate);

  const Rbm& Model() const { return model_; }
  int64 NumSteps() const { return steps_; }

  /// Whether a parameter is not finite, or a weight is larger than `max_weight`, in standard
  /// deviations of the sharpest visible unit. It waits.
  bool HasDiverged(float max_weight) const;

  /// The model, as a file of its own would have it, and then the rest of the state. After Read, a
  /// trainer made with the same arguments goes on as this one would. A failed read changes nothing.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  friend class internal::rbm::FitLoop;

  /// Step then takes only this rank's rows. Every rank must call it, and Write.
  RbmTrainer(Rbm model, const CuVectorBase<float>& data_means, const RbmTrainOptions& options,
             const Communicator& ranks);

  /// The generator, set to draw that layer.
  CuRand<float>* RandFor(const RbmLayer& layer);
  /// From hidden_states_ to the model's visible rows.
  void RunChains();
  void ReadAfterModel(std::istream& is, bool binary);

  RbmTrainOptions options_;
  internal::rbm::RowShare share_;
  Rbm model_;
  CuRand<float> rand_;
  internal::Hidden<internal::rbm::Update> update_;
  CuMatrix<float> hidden_states_;
  std::optional<RbmChains> tempered_;
  std::shared_ptr<internal::rbm::ModeFence> fence_;
  int64 steps_ = 0;
};

}  // namespace kaldi
