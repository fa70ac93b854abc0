#include "cudamatrix/rbm/annealer.h"

#include <algorithm>
#include <cmath>

#include "cudamatrix/rbm/packed-chains.h"

namespace kaldi::internal::rbm {

Annealer::Annealer(const Rbm& model, const Biases& means, uint64 seed)
    : base_(BiasesFor(model.VisibleUnits(), means)),
      zeros_(model.NumHidden()),
      tempered_{model, base_, zeros_},
      rand_(seed, RandEngine::kPhilox) {}

void Annealer::SampleBase(States* visible) {
  visible->SetZero();
  InputsToSamples(tempered_.model.VisibleUnits(), base_, &rand_, visible);
}

double Annealer::BaseLogZ() const {
  CuVector<double> terms(base_);
  terms.SoftHinge(terms);
  return terms.Sum() + tempered_.model.NumHidden() * std::log(2.0);
}

Vector<double> Annealer::Run(bool toward_model, int32 temperatures, const RbmProgress& progress,
                             States* visible) {
  const int32 steps = temperatures - 1;
  Vector<float> schedule(temperatures);
  for (int32 k = 0; k <= steps; ++k) {
    const double remaining = static_cast<double>(steps - k) / steps;
    schedule(toward_model ? k : steps - k) = static_cast<float>(1 - remaining * remaining);
  }
  CuVector<double> log_weights(visible->NumRows());
  PackedChains::Suit(tempered_.model) ? RunPacked(schedule, progress, visible, &log_weights)
                                      : RunPatterns(schedule, progress, visible, &log_weights);
  return Vector<double>(log_weights);
}

void Annealer::RunPatterns(const Vector<float>& schedule, const RbmProgress& progress,
                           States* visible, CuVectorBase<double>* log_weights) {
  const CuVector<float> betas(schedule);
  CuMatrix<float> hidden(visible->NumRows(), tempered_.model.NumHidden(), kUndefined);
  for (int32 k = 1, steps = schedule.Dim() - 1; k <= steps; ++k) {
    const Betas from(betas.Data() + k - 1, 0), to(betas.Data() + k, 0);
    InputsOf("annealing", tempered_.model, Layer::kHidden, *visible, &hidden);
    tempered_.AddGains(*visible, hidden, from, to, 1, log_weights);
    tempered_.FinishSweep(to, &rand_, &hidden, visible);
    if (progress) progress(static_cast<double>(k) / steps);
  }
}

void Annealer::RunPacked(const Vector<float>& schedule, const RbmProgress& progress,
                         States* visible, CuVectorBase<double>* log_weights) {
  const Rbm& model = tempered_.model;
  PackedChains chains;
  const bool is_binary = chains.Pack(model, *visible);
  KALDI_ASSERT(is_binary);
  // A visible layer's gain is found as it is drawn, which leaves out the first.
  const CuVector<float> betas(schedule.Range(0, 2));
  tempered_.AddVisibleGains(*visible, {betas.Data(), 0}, {betas.Data() + 1, 0}, 0, log_weights);
  const int64 parts =
      DivideRoundingUp(std::max(model.NumVisible(), model.NumHidden()), gpu::kGainUnits);
  CuMatrix<double> gains(static_cast<int32>(parts), visible->NumRows(), kSetZero,
                         kStrideEqualNumCols);
  for (int32 k = 1, steps = schedule.Dim() - 1; k <= steps; ++k) {
    const gpu::Annealing up{zeros_.Data(), schedule(k), schedule(k - 1), gains.Data()};
    const gpu::Annealing down{base_.Data(), schedule(k), schedule(std::min(k + 1, steps)),
                              gains.Data()};
    chains.Draw(model, Layer::kHidden, &rand_, nullptr, &up);
    chains.Draw(model, Layer::kVisible, &rand_, k == steps ? visible : nullptr, &down);
    if (progress) progress(static_cast<double>(k) / steps);
  }
  log_weights->AddRowSumMat(1, gains, 1);
}

}  // namespace kaldi::internal::rbm
