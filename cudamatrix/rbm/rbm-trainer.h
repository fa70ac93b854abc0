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

/// # Training step by step

/// Where the gradient's samples from the model come from.
enum class RbmMethod {
  kCd,   ///< Contrastive divergence: chains that start at each batch.
  kPcd,  ///< Persistent CD: chains that continue from batch to batch.
  kPt    ///< Persistent chains with parallel tempering.
};

/// How a gradient becomes a step.
enum class RbmOptimizer {
  /// The step is `velocity = momentum * velocity + learn_rate * gradient`.
  kMomentum,
  kAdam  ///< Adam, whose decay rates are the momentum and 0.999.
};

/// The options of RbmTrainer.
struct RbmTrainOptions {
  RbmMethod method = RbmMethod::kPcd;  ///< Where the model's samples come from.
  int32 batch_size = 100;              ///< The rows in a batch, and the number of chains.
  int32 gibbs_steps = 1;               ///< The Gibbs sweeps for each update: the k of CD-k.
  int32 num_temperatures = 10;         ///< For parallel tempering.
  float momentum = 0.5F;               ///< See RbmOptimizer.
  float weight_decay = 0.0001F;        ///< The L2 penalty on the weights.
  bool centring = true;                ///< Whether the gradient is taken about each layer's means.
  /// With Bernoulli visible units, whether each value of a batch is replaced by a draw of 0 or 1
  /// with that probability.
  bool binarize = true;
  uint64 seed = 0;                                   ///< The seed of all the trainer's draws.
  RbmOptimizer optimizer = RbmOptimizer::kMomentum;  ///< How a gradient becomes a step.
  /// Pulls each weight towards 0, by this times the mean magnitude of its hidden unit's weights.
  float l1_penalty = 0;
  bool learn_variance = false;  ///< Whether Gaussian visible units learn their variance.

  /// Throws if a field is out of range.
  void Check() const;
};

/// Gives a model small random weights, and the visible bias at which it has the data's means.
void InitializeRbm(const CuVectorBase<float>& data_means, CuRand<float>* rand, Rbm* model);

/// Trains its own copy of a model by CD-k, persistent CD or parallel tempering, a batch at a time.
class RbmTrainer {
 public:
  RbmTrainer(Rbm model, const CuVectorBase<float>& data_means, const RbmTrainOptions& options);

  /// Makes one update, along the gradient minus `weight_decay * weights` and the L1 penalty. It
  /// does not wait for the device, and with Bernoulli layers it does not allocate.
  void Step(const CuMatrixBase<float>& batch, float learn_rate);

  /// The model so far.
  const Rbm& Model() const { return model_; }
  /// The number of updates so far.
  int64 NumSteps() const { return steps_; }

  /// Whether a parameter is not finite, or a weight is larger than `max_weight`, measured in
  /// standard deviations of the visible unit that varies least. It waits for the device.
  bool HasDiverged(float max_weight) const;

  /// Saves or restores the model, in the format of its own file, and then the rest of the state.
  /// After Read, a trainer that was made with the same arguments continues as the saved one would.
  /// A failed read changes nothing.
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
