#pragma once

#include <functional>

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

/// # The partition function
///
/// With Z the partition function and F the free energy, `log p(v) = -F(v) - log Z`.

/// Long work calls it with the fraction that is done, from 0 to 1.
using RbmProgress = std::function<void(double)>;

/// The largest discrete layer, in bits, and the largest real layer, that ExactLogZ can handle.
constexpr int32 kMaxEnumeratedUnits = 30, kMaxIntegratedUnits = 3;

/// The size of the smallest discrete layer in bits, which is the number of binary units that would
/// have as many states. It is 0 if neither layer is discrete.
int32 NumUnitsToEnumerate(const Rbm& model);

/// Computes log Z exactly. Two Gaussian layers have a closed form. Otherwise it sums over the
/// states of the smaller discrete layer, or over a fine grid for a real layer, within the limits
/// above. The ranks share the states.
double ExactLogZ(const Rbm& model, const RbmProgress& progress = {},
                 const Communicator& ranks = {});

/// The options of annealed importance sampling (AIS).
struct AisOptions {
  int32 num_runs = 400;           ///< The number of independent runs.
  int32 num_temperatures = 4000;  ///< The number of steps in each run.
  uint64 seed = 0;                ///< The seed of all the draws.
  RbmProgress progress = {};      ///< It may be empty.
  /// The ranks that share the runs. Each gets the result that one process would.
  Communicator ranks = {};
};

/// What annealing gives.
struct LogZEstimate {
  double log_z;  ///< The estimate.
  /// It comes from the spread of the runs, so it cannot reveal a mode that all of them missed.
  double standard_error;
  /// The number of equally weighted runs that would be as good. If it is small, use more
  /// temperatures.
  double effective_runs;
};

/// Estimates log Z by annealed importance sampling (Neal, 2001). With too few temperatures, the
/// estimate tends to be too low. Unlike MeasureRbmLikelihood, it returns its estimate however poor
/// that is.
///
/// It looks for the model's modes, starting from rows of `data` and from noise, and
/// [anneals](docs/rbm-methods.md) between the model and a mixture that has independent units in
/// each mode. `data` holds visible states, and may be empty.
LogZEstimate AisLogZ(const Rbm& model, const MatrixBase<float>& data, const AisOptions& options);

/// The same by reverse AIS (Burda, Grosse and Salakhutdinov, 2015), which starts from the samples
/// of a forward run. With too few temperatures, the estimate tends to be too high.
LogZEstimate ReverseAisLogZ(const Rbm& model, const MatrixBase<float>& data,
                            const AisOptions& options);

/// Draws `visible` by annealing from independent units with these means to the model, with a sweep
/// at each step. It gives chains a start where there is no data, but does not give the modes their
/// true weights.
void AnnealToModel(const Rbm& model, const CuVectorBase<float>& means, int32 num_temperatures,
                   uint64 seed, CuMatrixBase<float>* visible, const RbmProgress& progress = {});

/// The model cannot be normalised, or its weights are so large that its energies overflow.
class RbmImproperError : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

/// Annealing or tempering gave too little evidence for a result. The message says what to change.
class RbmUnsureError : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

namespace internal::rbm {

/// Whether ExactLogZ has a formula, or the states of that many binary units at most.
bool IsQuickToSum(const Rbm& model, int32 most_units);

}  // namespace internal::rbm
}  // namespace kaldi
