#include "cudamatrix/rbm/rbm-log-z.h"

#include <algorithm>
#include <cmath>

#include "cudamatrix/rbm/annealer.h"
#include "cudamatrix/rbm/rbm-data.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

/// log(e^first + the sum of e^rest)
double LogOfSum(double first, const CuVectorBase<double>& rest) {
  const CuRepeatable repeatable;
  const double second = rest.LogSumExp();
  if (first == second) return first + portable::kLn2High<double>;
  return std::max(first, second) + portable::SoftPlus(-std::abs(first - second));
}

double SumOverVisibleStates(const Rbm& model, const RbmProgress& progress) {
  const int64 count = int64{1} << model.NumVisible();
  // The pieces set the order of the sum, so they are the same on each device.
  const int32 widest = std::max(model.NumVisible(), model.NumHidden());
  const auto rows = static_cast<int32>(std::clamp<int64>((1 << 23) / widest, 1, count));
  CuMatrix<float> state_room(rows, model.NumVisible(), kUndefined);
  CuVector<double> energy_room(rows, kUndefined);
  double log_z = -portable::kInfinity<double>;
  for (int64 first = 0; first < count; first += rows) {
    const auto used = static_cast<int32>(std::min<int64>(rows, count - first));
    CuSubMatrix<float> states = state_room.RowRange(0, used);
    CuSubVector<double> energies = energy_room.Range(0, used);
    MapOver<CuFamily>(SpanOf(states), op::EnumerateBits{first}, Out<float>(SpanOf(states)),
                      Coordinates{});
    model.FreeEnergy(states, &energies);
    energies.Scale(-1);
    log_z = LogOfSum(log_z, energies);
    if (progress) progress(static_cast<double>(first + used) / static_cast<double>(count));
  }
  return log_z;
}

void CheckTemperatures(int32 count) {
  constexpr int32 kMost = 1 << 24;  // Past this, most adjacent betas are the same float.
  if (count < 2 || count > kMost)
    CUMATRIX_THROW << "annealing takes 2 to " << kMost << " temperatures, not " << count;
}

Annealer AnnealerFor(const Rbm& model, const MatrixBase<float>& data, const AisOptions& options) {
  if (!model.IsBinary())
    CUMATRIX_THROW << "AIS takes Bernoulli units in both layers, and this model has Gaussian ones";
  if (options.num_runs < 2)
    CUMATRIX_THROW << "an error bar takes 2 runs or more, not " << options.num_runs;
  CheckTemperatures(options.num_temperatures);
  CheckRbmData(data, model.NumVisible(), RbmUnits::kBernoulli);
  return {model, CuVector<float>(ColumnMeans(data)), options.seed};
}

struct MeanAndError {
  double mean, standard_error;

  explicit MeanAndError(Vector<double> values) : mean(values.Sum() / values.Dim()) {
    values.Add(-mean);
    standard_error = std::sqrt(VecVec(values, values) / values.Dim() / (values.Dim() - 1));
  }
};

/// The weights over the largest.
Vector<double> RelativeWeights(Vector<double> log_weights) {
  log_weights.Add(-log_weights.Max());
  log_weights.ApplyExp();
  return log_weights;
}

double EffectiveRuns(const Vector<double>& weights) {
  return weights.Sum() * weights.Sum() / VecVec(weights, weights);
}

}  // namespace

int32 NumUnitsToEnumerate(const Rbm& model) {
  const int32 visible = model.VisibleUnits() == RbmUnits::kBernoulli ? model.NumVisible() : 0;
  const int32 hidden = model.HiddenUnits() == RbmUnits::kBernoulli ? model.NumHidden() : 0;
  return visible == 0 || hidden == 0 ? visible + hidden : std::min(visible, hidden);
}

double ExactLogZ(const Rbm& model, const RbmProgress& progress) {
  const int32 units = NumUnitsToEnumerate(model);
  if (units == 0 || units > kMaxEnumeratedUnits) {
    CUMATRIX_THROW << "the exact log Z needs a Bernoulli layer of " << kMaxEnumeratedUnits
                   << " units at most, and this model has " << model.NumVisible() << ' '
                   << RbmUnitsName(model.VisibleUnits()) << " visible and " << model.NumHidden()
                   << ' ' << RbmUnitsName(model.HiddenUnits()) << " hidden";
  }
  if (model.VisibleUnits() == RbmUnits::kBernoulli && model.NumVisible() == units)
    return SumOverVisibleStates(model, progress);
  return SumOverVisibleStates(model.Transposed(), progress);
}

LogZEstimate AisLogZ(const Rbm& model, const MatrixBase<float>& data, const AisOptions& options) {
  Annealer annealer = AnnealerFor(model, data, options);
  CuMatrix<float> visible(options.num_runs, model.NumVisible(), kUndefined);
  annealer.SampleBase(&visible);
  const Vector<double> log_weights =
      annealer.Run(true, options.num_temperatures, options.progress, &visible);
  const CuRepeatable repeatable;
  const Vector<double> weights = RelativeWeights(log_weights);
  const MeanAndError weight(weights);
  return {annealer.BaseLogZ() + log_weights.Max() + portable::Log(weight.mean),
          weight.standard_error / weight.mean, EffectiveRuns(weights)};
}

LogZEstimate ReverseAisLogZ(const Rbm& model, const MatrixBase<float>& data,
                            const AisOptions& options) {
  Annealer annealer = AnnealerFor(model, data, options);
  Matrix<float> starts(options.num_runs, model.NumVisible(), kUndefined);
  for (int32 run = 0; run < options.num_runs; ++run) {
    const auto row = static_cast<int32>(int64{run} * data.NumRows() / options.num_runs);
    CheckBinaryRow(data, row);
    starts.Row(run).CopyFromVec(data.Row(row));
  }
  CuMatrix<float> visible(starts);
  const Vector<double> log_weights =
      annealer.Run(false, options.num_temperatures, options.progress, &visible);
  const CuRepeatable repeatable;
  // Each run estimates its own row's probability, so it is the logarithms that are averaged.
  const MeanAndError log_weight(log_weights);
  return {annealer.BaseLogZ() - log_weight.mean, log_weight.standard_error,
          EffectiveRuns(RelativeWeights(log_weights))};
}

void AnnealToModel(const Rbm& model, const CuVectorBase<float>& means, int32 num_temperatures,
                   uint64 seed, CuMatrixBase<float>* visible, const RbmProgress& progress) {
  CheckTemperatures(num_temperatures);
  CheckLayer("AnnealToModel", "visible", model.VisibleBias(), *visible);
  CheckSameShape("AnnealToModel", SpanOf(model.VisibleBias()), SpanOf(means));
  if (visible->NumRows() == 0) return;
  Annealer annealer(model, means, seed);
  annealer.SampleBase(visible);
  annealer.Run(true, num_temperatures, progress, visible);
}

}  // namespace kaldi
