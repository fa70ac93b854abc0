#include "cudamatrix/rbm/rbm-sample.h"

#include <algorithm>
#include <cmath>

#include "base/number-text.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/mode-finder.h"
#include "cudamatrix/rbm/rbm-binarize.h"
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
  if (options.start.NumRows() == 0 && options.clamp.NumRows() > 0)
    CUMATRIX_THROW << "a clamp needs starting rows, for the values that it holds";
  if (const std::string fault = WhyImproper(model); !fault.empty()) throw RbmImproperError(fault);
}

SubMatrix<float> RowsToSample(const Matrix<float>& rows, const RbmSampleOptions& options) {
  return rows.RowRange(0, std::min(options.num_samples.value_or(INT32_MAX), rows.NumRows()));
}

/// A categorical site is held whole.
Matrix<float> MaskOfUnits(const Rbm& model, const MatrixBase<float>& mask) {
  const std::vector<int32>& sites = model.VisibleLayer().NumStates();
  const bool is_of_sites = !model.Columns().levels.empty();
  if (mask.NumCols() != NumDataColumns(model)) {
    CUMATRIX_THROW << "the mask has " << mask.NumCols() << " columns, and the model's data has "
                   << NumDataColumns(model);
  }
  if (sites.empty()) return Matrix<float>(mask);
  Matrix<float> units(mask.NumRows(), model.NumVisible());
  for (int32 row = 0; row < mask.NumRows(); ++row) {
    for (int32 site = 0, first = 0; site < std::ssize(sites); first += sites[site++]) {
      const float held =
          is_of_sites ? mask(row, site) : mask.Row(row).Range(first, sites[site]).LargestAbsElem();
      units.Row(row).Range(first, sites[site]).Set(held);
    }
  }
  return units;
}

/// Those of units with no activation, which favour no mode.
CuVector<float> NeutralMeans(const Rbm& model) {
  CuMatrix<float> means(1, model.NumVisible());
  InputsToMeans(model.VisibleLayer(), CuVector<float>(model.NumVisible()), &means);
  return CuVector<float>(means.Row(0));
}

/// Anneals until there are runs enough for the samples, with more steps if few of them count.
Matrix<float> WeighedStates(const Rbm& model, int32 count, int32 sweeps,
                            const RbmProgress& progress, RbmSamples* report) {
  constexpr int32 kMostAtOnce = 4096, kFewestRuns = 256, kReturns = 32, kFactor = 3;
  const uint64 seed = SeedFor(SeedUse::kAnnealing, report->seed);
  int32 steps = std::clamp(sweeps, 20, 1 << 20);
  const int32 most_steps = std::max(kFactor * kFactor * steps, 20000);
  ModeFinder finder(model, Matrix<float>(), std::clamp(steps / 5, 20, 500), seed, progress);
  finder.Anneal(kFewestRuns, steps / 4, progress);
  Matrix<float> states(count, model.NumVisible(), kUndefined);
  report->effective_samples = 0;
  for (int32 first = 0; first < count;) {
    const int32 part = std::min(kMostAtOnce, count - first);
    const int32 runs_at_once = std::max(kFewestRuns, part);
    Runs runs = finder.Anneal(runs_at_once, steps, progress);
    report->round_trips = ShareOfRoundTrips(runs, finder.Return(runs, kReturns, steps, progress));
    std::string doubt = WhyUnsure(runs, *report->round_trips);
    while (doubt.empty() && runs.Estimate().effective_runs < part / 2.0) {
      runs.Append(finder.Anneal(runs_at_once, steps, progress));
      doubt = WhyUnsure(runs, *report->round_trips);
    }
    if (doubt.empty()) {
      states.RowRange(first, part).CopyFromMat(runs.Resampled(part, StreamKey(~seed, first)));
      *report->effective_samples += std::min<double>(part, runs.Estimate().effective_runs);
      first += part;
    } else if (steps * kFactor <= most_steps) {
      steps *= kFactor;
    } else {
      throw RbmUnsureError("the weights of the model's modes are unsure: " + doubt +
                           ". Raise the sweeps to " + NumberText(kFactor * steps) +
                           ", or do without weighing the modes");
    }
  }
  return states;
}

struct AnnealingCancelled {};

/// It has no rows if the observer cancels.
CuMatrix<float> FirstStates(const Rbm& model, const RbmSampleOptions& options,
                            const RbmSampleObserver& observer, RbmSamples* report) {
  if (options.start.NumRows() > 0) {
    return CuMatrix<float>(WithContext("the starting rows", [&] {
      return UnitsOfData(model, Matrix<float>(RowsToSample(options.start, options)));
    }));
  }
  const int32 count = options.num_samples.value_or(kUsualSamples);
  const RbmProgress progress = [&](double /*share*/) {
    if (observer && !observer(0)) throw AnnealingCancelled();
  };
  try {
    if (options.weigh_modes)
      return CuMatrix<float>(WeighedStates(model, count, options.num_sweeps, progress, report));
    CuMatrix<float> states(count, model.NumVisible(), kUndefined);
    AnnealToModel(model, NeutralMeans(model), std::clamp(options.num_sweeps, 2, 1 << 24),
                  SeedFor(SeedUse::kAnnealing, report->seed), &states, progress);
    return states;
  } catch (const AnnealingCancelled&) {
    return {};
  }
}

[[noreturn]] void ThrowUnmixed(const RbmSamples& samples) {
  Message message;
  message << "the chains have not forgotten their start: on average a state made "
          << static_cast<float>(std::round(100 * *samples.tempered_round_trips) / 100)
          << " round trips through the temperatures, where 1 is needed. Raise the temperatures and "
             "the sweeps. Or give no starting rows, so that annealing weighs the modes; or one "
             "temperature, for chains that stay near their start";
  throw RbmUnsureError(message.Text());
}

}  // namespace

RbmSamples SampleRbm(Rbm model, const RbmSampleOptions& options,
                     const RbmSampleObserver& observer) {
  CheckSampling(model, options);
  RbmSamples samples;
  samples.seed = options.seed ? *options.seed : FreshSeed();
  const CuMatrix<float> first = FirstStates(model, options, observer, &samples);
  if (first.NumRows() == 0) return samples;
  // With the means of the start, the hottest level would lead back to the mode of the start.
  const CuVector<float> neutral = NeutralMeans(model);
  RbmChains chains(model, first, SeedFor(SeedUse::kSampling, samples.seed),
                   options.num_temperatures, &neutral);
  if (options.clamp.NumRows() > 0) {
    WithContext("the clamp", [&] {
      chains.Clamp(CuMatrix<float>(MaskOfUnits(model, RowsToSample(options.clamp, options))));
    });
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
  if (options.num_temperatures > 1) {
    samples.tempered_round_trips = chains.RoundTrips();
    if (done == options.num_sweeps && !samples.round_trips && *samples.tempered_round_trips < 1)
      ThrowUnmixed(samples);
  }
  CuMatrix<float> visible(chains.Visible());
  if (options.means && done > 0) chains.VisibleMeans(model, &visible);
  samples.rows = Matrix<float>(visible);
  if (options.means) {
    UnitsToData(model, &samples.rows);
  } else {
    samples.rows = DataOfUnits(model, std::move(samples.rows));
  }
  if (!std::isfinite(samples.rows.LargestAbsElem()))
    CUMATRIX_THROW << "the chains diverged: the model's weights are too large for its units";
  return samples;
}

RbmComparison CompareWithData(const Rbm& model, const MatrixBase<float>& samples,
                              Matrix<float> data, const VectorBase<float>& weights) {
  std::vector<int32> site_of_unit;
  const std::vector<int32>& sites = model.VisibleLayer().NumStates();
  for (int32 site = 0; site < std::ssize(sites); ++site)
    site_of_unit.insert(site_of_unit.end(), sites[site], site);
  if (!sites.empty()) {
    return CompareMoments(UnitsOfData(model, Matrix<float>(samples)),
                          UnitsOfData(model, std::move(data)), weights, site_of_unit);
  }
  // Grey values are chances, and their correlations are not those of the bits that they stand for.
  if (model.VisibleUnits() == RbmUnits::kBernoulli) BinarizeRows(RbmBinarizing::kSample, 0, &data);
  return CompareMoments(samples, data, weights, {});
}

std::string WhyImproper(const Rbm& model) {
  if (!AreReal(model.VisibleUnits()) || !AreReal(model.HiddenUnits())) return "";
  const CuRepeatable repeatable;
  // A dReLU counts by its narrower side, so such a model may pass and still be no distribution.
  const auto stddevs_of = [](const RbmLayer& layer) {
    const Matrix<float> shapes(layer.Shapes());
    Vector<double> stddevs(layer.Dim());
    for (int32 i = 0; i < layer.Dim(); ++i)
      stddevs(i) = 1 / std::sqrt(std::max(shapes(0, i), shapes(NumShapes(layer.Units()) / 2, i)));
    return stddevs;
  };
  Matrix<double> weights(model.Weights());
  weights.MulRowsVec(stddevs_of(model.HiddenLayer()));
  weights.MulColsVec(stddevs_of(model.VisibleLayer()));
  // Power iteration approaches the largest singular value from below.
  Vector<double> visible(model.NumVisible()), hidden(model.NumHidden());
  CuRand<double>(0, RandEngine::kPhilox).RandGaussian(&visible);
  for (int32 step = 0; step < 300 && visible.Norm(2) > 0; ++step) {
    hidden.AddMatVec(1 / visible.Norm(2), weights, kNoTrans, visible, 0);
    visible.AddMatVec(1, weights, kTrans, hidden, 0);
  }
  const auto largest = static_cast<float>(hidden.Norm(2));
  if (largest < 1) return "";
  return "the weights have a singular value of " + NumberText(largest) +
         ", and two real layers are a distribution only below 1";
}

}  // namespace kaldi
