// The logarithm of an RBM's partition function, so that log p(v) = -F(v) - log Z.
#pragma once

#include <functional>

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

/// Long work calls it with the share that is done, from 0 to 1.
using RbmProgress = std::function<void(double)>;

constexpr int32 kMaxEnumeratedUnits = 30, kMaxIntegratedUnits = 3;

/// The size of the smallest discrete layer, as the binary units that have as many states, or 0 if
/// there is none.
int32 NumUnitsToEnumerate(const Rbm& model);

/// Two Gaussian layers have a formula. Otherwise it sums over the states of a discrete layer of up
/// to kMaxEnumeratedUnits, or over a fine grid for a real layer of up to kMaxIntegratedUnits.
/// The ranks share the states.
double ExactLogZ(const Rbm& model, const RbmProgress& progress = {},
                 const Communicator& ranks = {});

struct AisOptions {
  int32 num_runs = 400;
  int32 num_temperatures = 4000;
  uint64 seed = 0;
  RbmProgress progress = {};
  Communicator ranks = {};  ///< They share the runs, and each gets the result of one process.
};

struct LogZEstimate {
  double log_z;
  /// From the spread of the runs. It cannot show a mode that all of them missed.
  double standard_error;
  /// How many runs of equal weight would be as good. Only a few calls for more temperatures.
  double effective_runs;
};

// These look for the model's modes, from rows of `data` and from noise, and anneal between the
// model and a mixture with independent units in each mode. `data` is in units, and may be empty.
// Unlike MeasureRbmLikelihood, they give their estimate however poor it is.

/// Annealed importance sampling (Neal, 2001). With too few temperatures log Z comes out too low.
LogZEstimate AisLogZ(const Rbm& model, const MatrixBase<float>& data, const AisOptions& options);

/// Reverse AIS (Burda, Grosse and Salakhutdinov, 2015), from the samples of a forward run. With too
/// few temperatures it tends to err the other way.
LogZEstimate ReverseAisLogZ(const Rbm& model, const MatrixBase<float>& data,
                            const AisOptions& options);

/// Draws `visible` by cooling independent units of these means to the model, a sweep at each step.
/// It is a start for chains where there is no data, and does not give modes their true weights.
void AnnealToModel(const Rbm& model, const CuVectorBase<float>& means, int32 num_temperatures,
                   uint64 seed, CuMatrixBase<float>* visible, const RbmProgress& progress = {});

/// The model is no distribution, or its weights are so large that its energies overflow.
class RbmImproperError : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

/// Annealing or tempering gave too little evidence for a result. The message has the remedy.
class RbmUnsureError : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

namespace internal::rbm {

/// Whether ExactLogZ has a formula, or the states of that many binary units at most.
bool IsQuickToSum(const Rbm& model, int32 most_units);

}  // namespace internal::rbm
}  // namespace kaldi
