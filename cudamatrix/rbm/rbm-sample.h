// Drawing samples from an RBM, in the units of its data.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cudamatrix/rbm/rbm-compare.h"
#include "cudamatrix/rbm/rbm-log-z.h"

namespace kaldi {

/// # Sampling from a model

/// The options of SampleRbm.
struct RbmSampleOptions {
  /// By default 100, or one for each row of `start`. It is never more than the rows of `start`.
  std::optional<int32> num_samples;
  int32 num_sweeps = 1000;     ///< The Gibbs sweeps of each chain.
  int32 num_temperatures = 1;  ///< 2 or more turn on parallel tempering.
  /// Whether to return the means that the samples were drawn from, with a column for each unit.
  bool means = false;
  /// Rows of data at which the chains start. With none, the chains are annealed first, in at least
  /// as many steps as there are sweeps.
  Matrix<float> start;
  /// A mask for inpainting: a unit keeps its starting value where this is not 0. It has a row for
  /// each chain, or one row for all.
  Matrix<float> clamp;
  std::optional<uint64> seed;  ///< By default a fresh one.
  /// With no `start`, whether to find the model's modes and give them their true weights. Otherwise
  /// the chains are annealed from noise, and the modes' shares are not the model's.
  bool weigh_modes = true;
};

/// What SampleRbm returns.
struct RbmSamples {
  Matrix<float> rows;              ///< One sample in each row.
  uint64 seed = 0;                 ///< The seed that repeats the run.
  int32 sweeps_done = 0;           ///< Fewer than were asked for, if it was cancelled.
  std::vector<double> swap_rates;  ///< As RbmChains::SwapRates gives them.
  /// With tempering, what RbmChains::RoundTrips gives.
  std::optional<double> tempered_round_trips = {};
  /// If the modes were weighed, these are the effective sample size of their weights, and the
  /// fraction of annealing round trips, from the model to its base distributions and back, that
  /// succeed.
  std::optional<double> effective_samples = {}, round_trips = {};
};

/// It is called before the first sweep and after each, or after each hundred on a GPU. It returns
/// false to take the chains as they are. With no starting rows it is also called, with 0, at each
/// step of the initial annealing, and false then gives no rows.
using RbmSampleObserver = std::function<bool(int32 sweeps_done)>;

/// Draws samples, each from a Gibbs chain of its own. It throws RbmImproperError if the model
/// cannot be normalised. It throws RbmUnsureError if the annealing, or tempering from given rows,
/// [does not mix](docs/rbm-methods.md).
RbmSamples SampleRbm(Rbm model, const RbmSampleOptions& options = {},
                     const RbmSampleObserver& observer = nullptr);

/// The comparison of `rbm-sample --compare`: CompareMoments, for rows in the form of the model's
/// data. The weights may be empty.
RbmComparison CompareWithData(const Rbm& model, const MatrixBase<float>& samples,
                              Matrix<float> data,
                              const VectorBase<float>& weights = Vector<float>());

/// A model with two real layers may not be normalisable. If so this says why, and otherwise it is
/// empty.
std::string WhyImproper(const Rbm& model);

}  // namespace kaldi
