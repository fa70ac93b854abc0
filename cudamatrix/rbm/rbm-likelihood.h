// The log-likelihood of data under an RBM, with the log Z that it needs.
#pragma once

#include <functional>
#include <optional>

#include "cudamatrix/rbm/rbm-binarize.h"
#include "cudamatrix/rbm/rbm-log-z.h"

namespace kaldi {

enum class LogZMethod { kExact, kAis, kReverseAis };

struct RbmLikelihoodOptions {
  /// By default kExact for two Gaussian layers, or a discrete one with the states of 22 units at
  /// most, and else kAis.
  std::optional<LogZMethod> method;
  int32 num_runs = AisOptions().num_runs;
  /// By default those of AisOptions, and then 4 and 16 times as many if the evidence calls for it.
  std::optional<int32> num_temperatures;
  RbmBinarizing binarizing = RbmBinarizing::kSample;  ///< For Bernoulli visible units.
  std::optional<uint64> seed;                         ///< By default a fresh one.
  Vector<float> weights = {};                         ///< Of the rows in the mean. It may be empty.
  /// They share the runs and the rows. Each has all the data, and gets the result of one process.
  Communicator ranks = {};
};

struct RbmLikelihood {
  LogZMethod method;
  uint64 seed;
  double log_z;
  double log_likelihood;  ///< The mean over the rows, in nats.
  /// With the error of log Z. There is none for kExact.
  std::optional<LogZEstimate> estimate;
  /// The share of the trips from the model to its bases and back that succeed.
  std::optional<double> round_trips = {};
};

/// Gets the share of the work that is done, from 0 to 1. It returns false to cancel, on every rank.
using RbmLikelihoodObserver = std::function<bool(double done)>;

/// `data` has an example in each row, before any scaling. It gives nothing only if it is cancelled.
/// If annealing gives too little evidence, it throws RbmUnsureError.
std::optional<RbmLikelihood> MeasureRbmLikelihood(const Rbm& model, Matrix<float> data,
                                                  const RbmLikelihoodOptions& options = {},
                                                  const RbmLikelihoodObserver& observer = nullptr);

}  // namespace kaldi
