#include "cudamatrix/rbm/rbm-likelihood.h"

#include <cmath>
#include <sstream>

#include "base/number-text.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/comm/shared-checkpoint.h"
#include "cudamatrix/rbm/ais.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/rbm-scores.h"
#include "cudamatrix/rbm/seed-uses.h"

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
           PartOf(progress, 0, turn), options.ranks});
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

void CheckSameWork(const Rbm& model, const Matrix<float>& data, const RbmLikelihoodOptions& options,
                   uint64 seed) {
  if (options.ranks.Size() == 1) return;
  std::ostringstream os;
  model.Write(os, true);
  options.weights.Write(os, true);
  os << DigestOf(data) << ' ' << static_cast<int>(options.binarizing);
  comm::CheckAgree(options.ranks, "the seed " + NumberText(seed) +
                                      ", and a model and data of digest " +
                                      NumberText(DigestOf(os.str())));
}

RbmLikelihood Measure(const Rbm& model, Matrix<float> data, const RbmLikelihoodOptions& options,
                      const RbmProgress& progress) {
  data = UnitsOfData(model, std::move(data));
  CheckRowWeights(options.weights, data.NumRows());
  RbmLikelihood result{options.method.value_or(UsualMethodFor(model)),
                       comm::SeedOfRun(options.ranks, options.seed, {}),
                       0,
                       0,
                       {}};
  CheckSameWork(model, data, options, result.seed);
  if (model.VisibleUnits() == RbmUnits::kBernoulli)
    BinarizeRows(options.binarizing, result.seed, &data);

  if (result.method != LogZMethod::kExact) Anneal(model, data, options, progress, &result);
  result.log_z =
      result.estimate ? result.estimate->log_z : ExactLogZ(model, progress, options.ranks);
  result.log_likelihood =
      MeanLogLikelihood(model, result.log_z, data, options.weights, options.ranks);
  if (!std::isfinite(result.log_likelihood))
    CUMATRIX_THROW << "the model's weights are too large: its energies overflow";
  return result;
}

}  // namespace

std::optional<RbmLikelihood> MeasureRbmLikelihood(const Rbm& model, Matrix<float> data,
                                                  const RbmLikelihoodOptions& options,
                                                  const RbmLikelihoodObserver& observer) {
  // A rank that cancels stops the others as a failure would. Regular votes would make every rank
  // wait for the slowest of the moment.
  bool is_cancelled = false;
  const RbmProgress progress = [&](double done) {
    is_cancelled = observer && !observer(done);
    if (is_cancelled) throw LikelihoodCancelled();
  };
  return comm::Together(options.ranks, [&]() -> std::optional<RbmLikelihood> {
    try {
      return comm::Together(options.ranks,
                            [&] { return Measure(model, std::move(data), options, progress); });
    } catch (...) {
      if (comm::Any(options.ranks, is_cancelled)) return std::nullopt;
      throw;
    }
  });
}

}  // namespace kaldi
