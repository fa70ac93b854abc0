// Training an RBM from start to end: hold-out, epochs, reports and checkpoints.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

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
};

struct RbmFitOptions {
  int32 num_hidden = 500;
  RbmUnits visible_units = RbmUnits::kBernoulli, hidden_units = RbmUnits::kBernoulli;
  /// For Gaussian visible units: gives each column mean 0 and variance 1, and records how.
  bool standardize = true;
  /// A model to start from, in place of the four above.
  std::optional<Rbm> init;

  /// By default kPcd, or kCd with two Gaussian layers.
  std::optional<RbmMethod> method;
  /// kSample draws afresh at each use of a row.
  RbmBinarizing binarizing = RbmBinarizing::kSample;
  int32 batch_size = 100, gibbs_steps = 1, num_temperatures = 10;
  float momentum = 0.5F, weight_decay = 0.0001F;
  bool centring = true;

  /// With 0, enough for about 12,000 updates, from 5 to 1,000.
  int32 num_epochs = 0;
  /// By default 0.05, or 0.005 with one Gaussian layer and 0.001 with two.
  std::optional<float> learn_rate;
  float final_learn_rate = 0;  ///< The rate moves to this in a line.
  float max_weight = 100;      ///< A larger weight counts as divergence.

  float held_out_share = 0.05F;  ///< Up to 0.5, and of 2,000 rows at most.
  int64 max_device_bytes = -1;   ///< As for RbmBatches.
  /// By default the checkpoint's, or else a fresh one.
  std::optional<uint64> seed;
  /// It is saved at each report too, and is kept at the end.
  CheckpointOptions checkpoint;

  /// Throws if one is out of range.
  void Check() const;
};

/// What a run settled on, and how far it has come.
struct RbmFitStatus {
  uint64 seed = 0;
  int32 num_rows = 0, num_held_out_rows = 0, num_epochs = 0;
  float learn_rate = 0;  ///< At the start.
  bool is_resumed = false;
  bool is_streamed = false;  ///< Whether the data is sent to a GPU a piece at a time.

  /// These count the updates before a checkpoint too.
  int64 updates_done = 0, num_updates = 0, updates_saved = 0;
  /// Of epoch 0, and then of up to 50 more, which include the last.
  std::vector<RbmReport> reports;

  bool IsFinished() const { return updates_done == num_updates; }
};

struct RbmFit {
  Rbm model;
  RbmFitStatus status;
};

/// Is called before the first update and after each. It returns false to cancel the run.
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
