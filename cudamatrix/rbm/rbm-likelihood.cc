#include "cudamatrix/rbm/rbm-likelihood.h"

#include <cmath>

#include "base/number-text.h"
#include "cudamatrix/rbm/ais.h"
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
  return IsQuickToSum(model, kMaxUnitsSummedByDefault) ? LogZMethod::kExact : LogZMethod::kAis;
}

void Anneal(const Rbm& model, const Matrix<float>& units, const RbmLikelihoodOptions& options,
            const RbmProgress& progress, RbmLikelihood* result) {
  constexpr int32 kFactor = 4, kFewestReturns = 32;
  const bool is_reverse = result->method == LogZMethod::kReverseAis;
  const int32 returns =
      is_reverse ? options.num_runs : std::max(options.num_runs / 8, kFewestReturns);
  const double turn = is_reverse ? 0.55 : 0.9;
  int32 temperatures = options.num_temperatures.value_or(AisOptions().num_temperatures);
  Ais ais(model, units,
          {options.num_runs, temperatures, SeedFor(SeedUse::kAnnealing, result->seed),
           PartOf(progress, 0, turn)});
  for (int32 tries_left = options.num_temperatures ? 0 : 2;; --tries_left) {
    const std::vector<double> back = ais.Return(returns, PartOf(progress, turn, 1));
    result->round_trips = ShareOfRoundTrips(ais.ItsRuns(), back);
    result->estimate = is_reverse ? ReverseEstimate(back) : ais.ItsRuns().Estimate();
    const std::string doubt = WhyUnsure(ais.ItsRuns(), *result->round_trips);
    if (doubt.empty()) return;
    if (tries_left == 0) {
      throw RbmUnsureError("log Z is unsure: " + doubt + ". Raise the temperatures from " +
                           NumberText(temperatures) + ", or the runs from " +
                           NumberText(options.num_runs));
    }
    ais.Anneal(temperatures *= kFactor, PartOf(progress, 0, turn));
  }
}

}  // namespace

std::optional<RbmLikelihood> MeasureRbmLikelihood(const Rbm& model, Matrix<float> data,
                                                  const RbmLikelihoodOptions& options,
                                                  const RbmLikelihoodObserver& observer) {
  data = UnitsOfData(model, std::move(data));
  CheckRowWeights(options.weights, data.NumRows());
  RbmLikelihood result{options.method.value_or(UsualMethodFor(model)),
                       options.seed ? *options.seed : FreshSeed(),
                       0,
                       0,
                       {}};
  if (model.VisibleUnits() == RbmUnits::kBernoulli)
    BinarizeRows(options.binarizing, result.seed, &data);

  const RbmProgress progress = [&](double done) {
    if (observer && !observer(done)) throw LikelihoodCancelled();
  };
  try {
    if (result.method != LogZMethod::kExact) Anneal(model, data, options, progress, &result);
    result.log_z = result.estimate ? result.estimate->log_z : ExactLogZ(model, progress);
  } catch (const LikelihoodCancelled&) {
    return std::nullopt;
  }
  result.log_likelihood = MeanLogLikelihood(model, result.log_z, data, options.weights);
  if (!std::isfinite(result.log_likelihood))
    CUMATRIX_THROW << "the model's weights are too large: its energies overflow";
  return result;
}

}  // namespace kaldi
