#include "cudamatrix/rbm/rbm-sample.h"

#include <algorithm>
#include <cmath>

#include "base/number-text.h"
#include "cudamatrix/rbm/rbm-chains.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/rbm-log-z.h"
#include "cudamatrix/rbm/seed-uses.h"
#include "util/fresh-seed.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

constexpr int32 kUsualSamples = 100;

void CheckSampling(const Rbm& model, const RbmSampleOptions& options) {
  for (const auto& [what, count] : {std::pair("samples", options.num_samples.value_or(1)),
                                    {"sweeps", options.num_sweeps},
                                    {"temperatures", options.num_temperatures}}) {
    if (count < 1) CUMATRIX_THROW << "the " << what << " must be 1 or more, not " << count;
  }
  if (options.start.NumRows() > 0) {
    WithContext("the starting rows",
                [&] { CheckRbmData(options.start, model.NumVisible(), model.VisibleUnits()); });
  } else if (options.clamp.NumRows() > 0) {
    CUMATRIX_THROW << "a clamp needs starting rows, for the values that it holds";
  }
  if (const std::string fault = WhyImproper(model); !fault.empty()) CUMATRIX_THROW << fault;
}

SubMatrix<float> RowsToSample(const Matrix<float>& rows, const RbmSampleOptions& options) {
  return rows.RowRange(0, std::min(options.num_samples.value_or(INT32_MAX), rows.NumRows()));
}

struct AnnealingCancelled {};

/// It has no rows if the observer cancels.
CuMatrix<float> FirstStates(const Rbm& model, const RbmSampleOptions& options, uint64 seed,
                            const RbmSampleObserver& observer) {
  if (options.start.NumRows() > 0) {
    Matrix<float> units(RowsToSample(options.start, options));
    DataToUnits(model, &units);
    return CuMatrix<float>(units);
  }
  CuMatrix<float> states(options.num_samples.value_or(kUsualSamples), model.NumVisible(),
                         kUndefined);
  CuVector<float> base_means(model.NumVisible());
  if (model.VisibleUnits() == RbmUnits::kBernoulli) base_means.Set(0.5F);
  const RbmProgress progress = [&](double /*share*/) {
    if (observer && !observer(0)) throw AnnealingCancelled();
  };
  try {
    AnnealToModel(model, base_means, std::clamp(options.num_sweeps, 2, 1 << 24),
                  SeedFor(SeedUse::kAnnealing, seed), &states, progress);
  } catch (const AnnealingCancelled&) {
    return {};
  }
  return states;
}

}  // namespace

RbmSamples SampleRbm(Rbm model, const RbmSampleOptions& options,
                     const RbmSampleObserver& observer) {
  CheckSampling(model, options);
  RbmSamples samples;
  samples.seed = options.seed ? *options.seed : FreshSeed();
  const CuMatrix<float> first = FirstStates(model, options, samples.seed, observer);
  if (first.NumRows() == 0) return samples;
  RbmChains chains(model, first, SeedFor(SeedUse::kSampling, samples.seed),
                   options.num_temperatures);
  if (options.clamp.NumRows() > 0) {
    chains.Clamp(CuMatrix<float>(RowsToSample(options.clamp, options)));
    // A unit that is held keeps its value, even in a column that was constant.
    RbmColumns columns = model.Columns();
    KeepConstantsOf(options.start, &columns);
    model.SetColumns(std::move(columns));
  }
  // A GPU writes out the states only after the last sweep of a call.
  const int32 at_once = model.Weights().IsOnGpu() ? 100 : 1;
  int32& done = samples.sweeps_done;
  while ((!observer || observer(done)) && done < options.num_sweeps) {
    const int32 count = std::min(at_once, options.num_sweeps - done);
    chains.Sweep(model, count);
    done += count;
  }
  samples.swap_rates = chains.SwapRates();
  CuMatrix<float> visible(chains.Visible());
  if (options.means && done > 0) chains.VisibleMeans(model, &visible);
  samples.rows = Matrix<float>(visible);
  UnitsToData(model, &samples.rows);
  if (!std::isfinite(samples.rows.LargestAbsElem()))
    CUMATRIX_THROW << "the chains diverged: the model's weights are too large for its units";
  return samples;
}

std::string WhyImproper(const Rbm& model) {
  if (model.VisibleUnits() != RbmUnits::kGaussian || model.HiddenUnits() != RbmUnits::kGaussian)
    return "";
  const CuRepeatable repeatable;
  // Power iteration approaches the largest singular value from below.
  const Matrix<double> weights(model.Weights());
  Vector<double> visible(model.NumVisible()), hidden(model.NumHidden());
  CuRand<double>(0, RandEngine::kPhilox).RandGaussian(&visible);
  for (int32 step = 0; step < 300 && visible.Norm(2) > 0; ++step) {
    hidden.AddMatVec(1 / visible.Norm(2), weights, kNoTrans, visible, 0);
    visible.AddMatVec(1, weights, kTrans, hidden, 0);
  }
  const auto largest = static_cast<float>(hidden.Norm(2));
  if (largest < 1) return "";
  return "the weights have a singular value of " + NumberText(largest) +
         ", and two Gaussian layers are a distribution only below 1";
}

}  // namespace kaldi
