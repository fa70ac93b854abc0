// The log-likelihood of data under an RBM, with the log Z that it needs.
#pragma once

#include <functional>
#include <optional>

#include "cudamatrix/rbm/rbm-binarize.h"
#include "cudamatrix/rbm/rbm-log-z.h"

namespace kaldi {

/// # Measuring the likelihood

/// How the partition function Z is found: by ExactLogZ, AisLogZ or ReverseAisLogZ.
enum class LogZMethod { kExact, kAis, kReverseAis };

/// The options of MeasureRbmLikelihood.
struct RbmLikelihoodOptions {
  /// By default `kExact` for two Gaussian layers, or for a discrete layer of at most 2^22 states,
  /// and otherwise `kAis`.
  std::optional<LogZMethod> method;
  int32 num_runs = AisOptions().num_runs;  ///< The number of annealing runs.
  /// By default that of AisOptions, and then 4 and 16 times as many if the estimate is unreliable.
  std::optional<int32> num_temperatures;
  RbmBinarizing binarizing = RbmBinarizing::kSample;  ///< For Bernoulli visible units.
  std::optional<uint64> seed;                         ///< By default a fresh one.
  /// The weight of each row in the mean. It may be empty.
  Vector<float> weights = {};
  /// The ranks that share the runs and the rows. Each needs all the data, and gets the result that
  /// one process would.
  Communicator ranks = {};
};

/// What MeasureRbmLikelihood returns.
struct RbmLikelihood {
  LogZMethod method;      ///< The method that was used.
  uint64 seed;            ///< The seed that repeats the run.
  double log_z;           ///< The logarithm of the partition function.
  double log_likelihood;  ///< The mean over the rows, in nats.
  /// The estimate of log Z, with its error. There is none for `kExact`.
  std::optional<LogZEstimate> estimate;
  /// The fraction of annealing round trips, from the model to its base distributions and back, that
  /// succeed.
  std::optional<double> round_trips = {};
};

/// It is called while log Z is found, with the fraction of the work that is done. It returns false
/// to cancel, on every rank.
using RbmLikelihoodObserver = std::function<bool(double done)>;

/// The mean log-likelihood of the rows of `data`, which are not yet scaled. The result is empty
/// only if the call is cancelled. It throws RbmImproperError if the model cannot be normalised, and
/// RbmUnsureError if annealing gives [too little evidence](docs/rbm-methods.md).
std::optional<RbmLikelihood> MeasureRbmLikelihood(const Rbm& model, Matrix<float> data,
                                                  const RbmLikelihoodOptions& options = {},
                                                  const RbmLikelihoodObserver& observer = nullptr);

}  // namespace kaldi
