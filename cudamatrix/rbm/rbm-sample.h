// Drawing samples from an RBM, in the units of its data.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cudamatrix/rbm/rbm-compare.h"
#include "cudamatrix/rbm/rbm-log-z.h"

namespace kaldi {

struct RbmSampleOptions {
  /// By default 100, or one for each row of `start`. It is never more than those rows.
  std::optional<int32> num_samples;
  int32 num_sweeps = 1000;
  int32 num_temperatures = 1;  ///< 2 or more turn on parallel tempering.
  bool means = false;          ///< Gives the means that the samples were drawn from, for each unit.
  /// Rows of data for the chains to start at. With none they are annealed, in at least as many
  /// steps as there are sweeps.
  Matrix<float> start;
  /// A unit keeps its starting value where this is not 0. It has a row for each chain, or one for
  /// all.
  Matrix<float> clamp;
  std::optional<uint64> seed;  ///< By default a fresh one.
  /// With no `start`: whether the model's modes are found, and get their true weights. If not, the
  /// chains are annealed from noise, and land where they may.
  bool weigh_modes = true;
};

struct RbmSamples {
  Matrix<float> rows;
  uint64 seed = 0;
  int32 sweeps_done = 0;
  std::vector<double> swap_rates;  ///< As RbmChains gives them.
  /// With tempering, as RbmChains gives them.
  std::optional<double> tempered_round_trips = {};
  /// If the modes were weighed: how many independent samples their weights are as sure as, and the
  /// share of the trips from the model to its bases and back that succeed.
  std::optional<double> effective_samples = {}, round_trips = {};
};

/// Is called before the first sweep and after each, or each hundred on a GPU. It returns false to
/// take the samples as they are. With no starting rows it is also called, with 0, at each step of
/// the annealing that comes first, and false then gives no rows.
using RbmSampleObserver = std::function<bool(int32 sweeps_done)>;

/// Each sample comes from a Gibbs chain of its own. It throws if the model is no distribution, and
/// throws RbmUnsureError if annealing, or tempering from given rows, does not mix.
RbmSamples SampleRbm(Rbm model, const RbmSampleOptions& options = {},
                     const RbmSampleObserver& observer = nullptr);

/// CompareMoments for rows in the form of the model's data. The weights may be empty.
RbmComparison CompareWithData(const Rbm& model, const MatrixBase<float>& samples,
                              Matrix<float> data,
                              const VectorBase<float>& weights = Vector<float>());

/// Why the model is no distribution, which two real layers can fail to be; or nothing.
std::string WhyImproper(const Rbm& model);

}  // namespace kaldi
