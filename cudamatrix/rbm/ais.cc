#include "cudamatrix/rbm/ais.h"

#include <algorithm>

#include "base/number-text.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/rbm-sample.h"
#include "util/words.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

ModeFinder FinderFor(const Rbm& model, const MatrixBase<float>& data, const AisOptions& options) {
  comm::CheckAgree(options.ranks, Counted(options.num_runs, "run") + " of " +
                                      Counted(options.num_temperatures, "temperature") +
                                      " with the seed " + NumberText(options.seed));
  if (options.num_runs < 2)
    CUMATRIX_THROW << "an error bar takes 2 runs or more, not " << options.num_runs;
  CheckTemperatures(options.num_temperatures);
  if (data.NumRows() > 0) CheckRbmData(data, model.NumVisible(), model.VisibleUnits());
  if (const std::string fault = WhyImproper(model); !fault.empty()) throw RbmImproperError(fault);
  return {model,
          data,
          std::clamp(options.num_temperatures / 20, 20, 500),
          options.seed,
          PartOf(options.progress, 0, 0.08),
          options.ranks};
}

}  // namespace

void rbm::CheckTemperatures(int32 count) {
  constexpr int32 kMost = 1 << 24;  // Past this, most adjacent betas are the same float.
  if (count < 2 || count > kMost)
    CUMATRIX_THROW << "annealing takes 2 to " << kMost << " temperatures, not " << count;
}

Ais::Ais(const Rbm& model, const MatrixBase<float>& data, const AisOptions& options)
    : finder_(FinderFor(model, data, options)), num_runs_(options.num_runs) {
  constexpr int32 kTrialRuns = 400;
  finder_.Anneal(kTrialRuns, std::clamp(options.num_temperatures / 10, 2, 1000),
                 PartOf(options.progress, 0.08, 0.16));
  Anneal(options.num_temperatures, PartOf(options.progress, 0.16, 1));
}

void Ais::Anneal(int32 temperatures, const RbmProgress& progress) {
  temperatures_ = temperatures;
  runs_ = finder_.Anneal(num_runs_, temperatures, progress);
}

LogZEstimate rbm::ReverseEstimate(const std::vector<double>& returns) {
  // On the way back, the mean weight estimates 1 / Z.
  Runs back;
  for (const double log_z : returns) back.log_weights.push_back(-log_z);
  LogZEstimate estimate = back.Estimate();
  estimate.log_z = -estimate.log_z;
  return estimate;
}

LogZEstimate AisLogZ(const Rbm& model, const MatrixBase<float>& data, const AisOptions& options) {
  return comm::Together(options.ranks,
                        [&] { return Ais(model, data, options).ItsRuns().Estimate(); });
}

LogZEstimate ReverseAisLogZ(const Rbm& model, const MatrixBase<float>& data,
                            const AisOptions& options) {
  AisOptions forward = options;
  forward.progress = PartOf(options.progress, 0, 0.55);
  return ReverseEstimate(comm::Together(options.ranks, [&] {
    return Ais(model, data, forward).Return(options.num_runs, PartOf(options.progress, 0.55, 1));
  }));
}

void AnnealToModel(const Rbm& model, const CuVectorBase<float>& means, int32 num_temperatures,
                   uint64 seed, CuMatrixBase<float>* visible, const RbmProgress& progress) {
  CheckTemperatures(num_temperatures);
  CheckLayer("AnnealToModel", "visible", model.VisibleBias(), *visible);
  CheckSameShape("AnnealToModel", SpanOf(model.VisibleBias()), SpanOf(means));
  if (visible->NumRows() == 0) return;
  Annealer annealer(model, SingleBase(model, BiasesFor(model.VisibleLayer(), means)), seed);
  visible->CopyFromMat(annealer.ToModel(visible->NumRows(), num_temperatures, progress).visible);
}

}  // namespace kaldi
