// Training an RBM from start to end: hold-out, epochs, reports and checkpoints.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/rbm/rbm-binarize.h"
#include "cudamatrix/rbm/rbm-report.h"
#include "cudamatrix/rbm/rbm-trainer.h"
#include "util/checkpoint.h"

namespace kaldi {

/// # Training a model

/// The data for FitRbm, before any scaling. FitRbm scales and reorders these matrices in place, so
/// move your data in to avoid a copy.
struct RbmFitData {
  Matrix<float> rows;  ///< One example in each row.
  /// Your own validation rows. If there are none, a fraction of `rows` is held out.
  Matrix<float> held_out = {};
  std::vector<std::string> column_names = {};  ///< For the model to record.
  /// How much each row counts. If they are empty, all rows count equally.
  Vector<float> weights = {}, held_out_weights = {};
  /// For text, the symbols of each column. The rows then hold indexes into those, and so do samples
  /// and later data.
  std::vector<std::vector<std::string>> alphabets = {};
  bool is_alignment = false;  ///< Whether the rows are the sequences of a FASTA alignment.
};

/// The options of FitRbm. An optional field that is left empty gets a default that suits the data.
struct RbmFitOptions {
  int32 num_hidden = 500;  ///< The number of hidden units.
  /// By default `UnitsToSuit(rows)`, or categorical for text. Categorical units take one-hot
  /// columns as they are, and otherwise have a state for each value of a column.
  std::optional<RbmUnits> visible_units;
  /// By default Bernoulli, or dReLU with categorical visible units.
  std::optional<RbmUnits> hidden_units;
  /// A categorical hidden layer has `num_hidden` sites, each with this many states.
  int32 hidden_states = 4;
  /// For Gaussian visible units, whether to scale each column to mean 0 and variance 1. The model
  /// records the scaling.
  bool standardize = true;
  /// A model to start from, in place of the five fields above.
  std::optional<Rbm> init;
  /// Whether Gaussian visible units learn their variance. By default they do if the data is
  /// standardised, or if the model has units that Kaldi lacks.
  std::optional<bool> learn_variance;

  /// By default `kPcd`, which then also keeps separate modes apart and weighs them. With two real
  /// layers the default is `kCd`.
  std::optional<RbmMethod> method;
  /// By default Adam, unless a method, a learning rate or a momentum is given.
  std::optional<RbmOptimizer> optimizer;
  /// How Bernoulli visible units treat values between 0 and 1. `kSample` draws afresh at each use
  /// of a row.
  RbmBinarizing binarizing = RbmBinarizing::kSample;
  /// The rows in a batch, which is also the number of chains; and the temperatures of `kPt`.
  int32 batch_size = 100, num_temperatures = 10;
  /// The Gibbs sweeps for each update: by default 1, or 3 for Adam on categorical or correlated
  /// Gaussian data.
  std::optional<int32> gibbs_steps;
  /// By default 0.5, or 0 for Adam.
  std::optional<float> momentum;
  /// By default 0. For Adam on discrete data it grows with the ratio of hidden units to rows.
  std::optional<float> l1_penalty;
  float weight_decay = 0.0001F;  ///< The L2 penalty on the weights. Biases do not decay.
  bool centring = true;          ///< Whether the gradient is taken about each layer's means.

  /// With 0, enough for about 12,000 updates, or 20,000 for Adam on categorical data.
  int32 num_epochs = 0;
  /// The initial learning rate. By default it suits the optimiser and the units.
  std::optional<float> learn_rate;
  float final_learn_rate = 0;  ///< The learning rate moves linearly to this.
  float max_weight = 100;      ///< A larger weight counts as divergence.

  /// If true, the result is the running average of the parameters where its likelihood was best. If
  /// false, it is the last model. By default it is true for Adam or for separate modes. Otherwise
  /// the last model is kept, unless it is clearly worse.
  std::optional<bool> keep_best;
  /// The fraction of the rows to hold out: up to 0.5, and 2,000 rows at most.
  float held_out_share = 0.05F;
  /// Larger data is streamed from the host. With -1, the limit is half of the GPU's free memory.
  int64 max_device_bytes = -1;
  /// By default the checkpoint's, or else a fresh one.
  std::optional<uint64> seed;
  /// Where to save the run. It is also saved at each report. The file is that of `rbm-train`, so
  /// either can resume from the other's. The library never removes it.
  CheckpointOptions checkpoint;
  /// The ranks that share the rows of each batch, and the chains. Each needs all the data, and gets
  /// the model that one process would.
  Communicator ranks = {};

  /// Throws if a field is out of range.
  void Check() const;
};

/// How the model of a finished run scores on the held-out rows, or on the training rows if none are
/// held out.
struct RbmVerdict {
  int32 epoch = 0;  ///< The epoch that the model is from.
  /// The model's score, and that of independent units. Unless the model is small, the first comes
  /// from a short annealing.
  double log_likelihood = 0, independent_log_likelihood = 0;
  /// Whether the model is better by more than chance would explain. `rbm-train` fails unless this
  /// is true, and a program should check it.
  bool beats_independent_units = false;
};

/// The settings that a run chose, and its progress.
struct RbmFitStatus {
  uint64 seed = 0;                                            ///< The seed that repeats the run.
  int32 num_rows = 0, num_held_out_rows = 0, num_epochs = 0;  ///< The size of the run.
  int32 num_modes = 1;       ///< How many separate clusters of rows were found.
  float learn_rate = 0;      ///< The initial learning rate.
  bool is_resumed = false;   ///< Whether the run went on from a checkpoint.
  bool is_streamed = false;  ///< Whether the data is sent to a GPU a piece at a time.

  /// The updates so far, in all, and at the last save. They include those before a resume.
  int64 updates_done = 0, num_updates = 0, updates_saved = 0;
  /// The scores at epoch 0, and at up to 50 later epochs, which include the last.
  std::vector<RbmReport> reports;
  std::optional<RbmVerdict> verdict;  ///< It is set once the run is finished.

  /// Whether all the updates are done, which is false after a cancellation.
  bool IsFinished() const { return updates_done == num_updates; }
};

/// What FitRbm returns: the `model`, and the run's `status`.
struct RbmFit {
  Rbm model;
  RbmFitStatus status;
};

/// It is called before the first update and after each. It returns false to cancel the run, on
/// every rank.
using RbmFitObserver = std::function<bool(const RbmFitStatus& status, const Rbm& model)>;

/// Training has diverged: a parameter is not finite, or a weight is too large. It has the run's
/// `status` and the `largest_weight`. FitRbm throws it even while it is being cancelled. The last
/// good checkpoint stays, as it does when an observer throws.
class RbmDivergedError : public KaldiFatalError {
 public:
  RbmDivergedError(const std::string& message, RbmFitStatus reached, float largest)
      : KaldiFatalError(message), status(std::move(reached)), largest_weight(largest) {}

  RbmFitStatus status;
  float largest_weight;
};

/// Trains a model on the selected device. A cancelled run saves its checkpoint, and returns the
/// model so far. The same call then resumes with the checkpoint's seed, and ends with the model of
/// an uninterrupted run:
///
/// ```cpp
/// #include "cudamatrix/rbm/rbm-lib.h"
///
/// Matrix<float> rows(200, 16);
/// rows.SetRandUniform();
/// RbmFitOptions options;
/// options.num_hidden = 8;
/// options.checkpoint.path = "small.checkpoint";
///
/// const auto for_ten_updates = [](const RbmFitStatus& status, const Rbm&) {
///   return status.updates_done < 10;
/// };
/// const RbmFit part = FitRbm(rows, options, for_ten_updates);
/// const RbmFit whole = FitRbm(rows, options);  // It goes on from update 10.
/// ```
RbmFit FitRbm(RbmFitData data, const RbmFitOptions& options = {},
              const RbmFitObserver& observer = nullptr);
/// The same, on a copy of the rows.
RbmFit FitRbm(const MatrixBase<float>& rows, const RbmFitOptions& options = {},
              const RbmFitObserver& observer = nullptr);

namespace internal::rbm {

/// Throws, naming `what`, if there is only one row, as there is in a file of labels.
void CheckManyExamples(const std::string& what, const MatrixBase<float>& rows);

}  // namespace internal::rbm
}  // namespace kaldi
