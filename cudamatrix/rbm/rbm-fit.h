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

/// One example in each row, before any scaling. FitRbm works in these matrices, so move them in.
struct RbmFitData {
  Matrix<float> rows;
  Matrix<float> held_out = {};  ///< If it is empty, a share of `rows` is held out.
  std::vector<std::string> column_names = {};
  /// How much each row counts. If they are empty, all count alike.
  Vector<float> weights = {}, held_out_weights = {};
  /// For text: each column's symbols, of which the rows hold the indexes.
  std::vector<std::vector<std::string>> alphabets = {};
  bool is_alignment = false;
};

struct RbmFitOptions {
  int32 num_hidden = 500;
  /// By default UnitsToSuit(rows), or categorical for text. Categorical units take one-hot columns
  /// as they are, and otherwise have a state for each value of a column.
  std::optional<RbmUnits> visible_units;
  /// By default Bernoulli, or dReLU with categorical visible units.
  std::optional<RbmUnits> hidden_units;
  int32 hidden_states = 4;  ///< Categorical hidden units are `num_hidden` sites of this many.
  /// For Gaussian visible units: gives each column mean 0 and variance 1, and records how.
  bool standardize = true;
  /// A model to start from, in place of the five above.
  std::optional<Rbm> init;
  /// Of Gaussian visible units. By default it is learned, unless Kaldi could read the model.
  std::optional<bool> learn_variance;

  /// By default kPcd, which also keeps separate modes apart and weighs them; or kCd with two real
  /// layers.
  std::optional<RbmMethod> method;
  /// By default Adam, unless a method, a learning rate or a momentum is given.
  std::optional<RbmOptimizer> optimizer;
  /// kSample draws afresh at each use of a row.
  RbmBinarizing binarizing = RbmBinarizing::kSample;
  int32 batch_size = 100, num_temperatures = 10;
  /// By default 1, or 3 for Adam on categorical or correlated Gaussian data.
  std::optional<int32> gibbs_steps;
  /// By default 0.5, or 0 for Adam.
  std::optional<float> momentum;
  /// By default 0. For Adam on discrete data it grows with the hidden units for each row.
  std::optional<float> l1_penalty;
  float weight_decay = 0.0001F;
  bool centring = true;

  /// With 0, enough for about 12,000 updates, or 20,000 for Adam on categorical data.
  int32 num_epochs = 0;
  /// By default it suits the optimiser and the units.
  std::optional<float> learn_rate;
  float final_learn_rate = 0;  ///< The rate moves to this in a line.
  float max_weight = 100;      ///< A larger weight counts as divergence.

  /// With true the result is the running average of the parameters, at its best likelihood, and
  /// with false the last model. By default it is true for Adam or separate modes, and otherwise the
  /// last model is kept unless it is clearly worse.
  std::optional<bool> keep_best;
  float held_out_share = 0.05F;  ///< Up to 0.5, and of 2,000 rows at most.
  int64 max_device_bytes = -1;   ///< As for RbmBatches.
  /// By default the checkpoint's, or else a fresh one.
  std::optional<uint64> seed;
  /// It is saved at each report too, and is kept at the end.
  CheckpointOptions checkpoint;
  /// They share the rows of each batch, and the chains. Each has all the data, and gets the model
  /// of one process.
  Communicator ranks = {};

  /// Throws if one is out of range.
  void Check() const;
};

/// How the model of a finished run does on the held-out rows, or if there are none, on its own.
struct RbmVerdict {
  int32 epoch = 0;  ///< Where the model is from.
  /// The first is from a short annealing, unless the model is small.
  double log_likelihood = 0, independent_log_likelihood = 0;
  bool beats_independent_units = false;  ///< By more than chance would give.
};

/// What a run settled on, and how far it has come.
struct RbmFitStatus {
  uint64 seed = 0;
  int32 num_rows = 0, num_held_out_rows = 0, num_epochs = 0;
  int32 num_modes = 1;   ///< The separate groups of rows that were found.
  float learn_rate = 0;  ///< At the start.
  bool is_resumed = false;
  bool is_streamed = false;  ///< Whether the data is sent to a GPU a piece at a time.

  /// These count the updates before a checkpoint too.
  int64 updates_done = 0, num_updates = 0, updates_saved = 0;
  /// Of epoch 0, and then of up to 50 more, which include the last.
  std::vector<RbmReport> reports;
  std::optional<RbmVerdict> verdict;  ///< Once the run is finished.

  bool IsFinished() const { return updates_done == num_updates; }
};

struct RbmFit {
  Rbm model;
  RbmFitStatus status;
};

/// Is called before the first update and after each. It returns false to cancel the run, on
/// every rank.
using RbmFitObserver = std::function<bool(const RbmFitStatus& status, const Rbm& model)>;

/// A parameter is not finite, or a weight is too large. The last good checkpoint stays.
class RbmDivergedError : public KaldiFatalError {
 public:
  RbmDivergedError(const std::string& message, RbmFitStatus reached, float largest)
      : KaldiFatalError(message), status(std::move(reached)), largest_weight(largest) {}

  RbmFitStatus status;
  float largest_weight;
};

/// Trains a model on the selected device. A cancelled run saves its checkpoint and gives the model
/// so far. The same call then goes on from there, and ends with the model of an unbroken run.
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
