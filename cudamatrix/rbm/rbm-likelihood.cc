#include "cudamatrix/rbm/rbm-likelihood.h"

#include <cmath>

#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/rbm-scores.h"
#include "cudamatrix/rbm/seed-uses.h"
#include "util/fresh-seed.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

/// Up to this, the sum takes less time than AIS.
constexpr int32 kMaxUnitsSummedByDefault = 22;

struct LikelihoodCancelled {};

LogZMethod UsualMethodFor(const Rbm& model) {
  const bool is_large = NumUnitsToEnumerate(model) > kMaxUnitsSummedByDefault;
  return model.IsBinary() && is_large ? LogZMethod::kAis : LogZMethod::kExact;
}

}  // namespace

std::optional<RbmLikelihood> MeasureRbmLikelihood(const Rbm& model, Matrix<float> data,
                                                  const RbmLikelihoodOptions& options,
                                                  const RbmLikelihoodObserver& observer) {
  CheckRbmData(data, model.NumVisible(), model.VisibleUnits());
  RbmLikelihood result{options.method.value_or(UsualMethodFor(model)),
                       options.seed ? *options.seed : FreshSeed(),
                       0,
                       0,
                       {}};
  DataToUnits(model, &data);
  if (model.VisibleUnits() == RbmUnits::kBernoulli)
    BinarizeRows(options.binarizing, result.seed, &data);

  const RbmProgress progress = [&](double done) {
    if (observer && !observer(done)) throw LikelihoodCancelled();
  };
  const AisOptions ais{options.num_runs, options.num_temperatures,
                       SeedFor(SeedUse::kAnnealing, result.seed), progress};
  try {
    if (result.method != LogZMethod::kExact)
      result.estimate =
          (result.method == LogZMethod::kAis ? AisLogZ : ReverseAisLogZ)(model, data, ais);
    result.log_z = result.estimate ? result.estimate->log_z : ExactLogZ(model, progress);
  } catch (const LikelihoodCancelled&) {
    return std::nullopt;
  }
  result.log_likelihood = MeanLogLikelihood(model, result.log_z, data);
  if (!std::isfinite(result.log_likelihood))
    CUMATRIX_THROW << "the model's weights are too large: its energies overflow";
  return result;
}

}  // namespace kaldi
