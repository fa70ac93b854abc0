#include "cudamatrix/rbm/annealer.h"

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
  const CuRepeatable repeatable;
  return terms.Sum() + tempered_.model.NumHidden() * portable::kLn2High<double>;
}

Vector<double> Annealer::Run(bool toward_model, int32 temperatures, const RbmProgress& progress,
                             States* visible) {
  const int32 steps = temperatures - 1;
  Vector<float> schedule(temperatures);
  for (int32 k = 0; k <= steps; ++k) {
    const double remaining = static_cast<double>(steps - k) / steps;
    schedule(toward_model ? k : steps - k) = static_cast<float>(1 - remaining * remaining);
  }
  const Rbm& model = tempered_.model;
  const CuVector<float> betas(schedule);
  CuVector<double> log_weights(visible->NumRows());
  CuMatrix<float> hidden;
  PackedChains chains;
  if (PackedChains::Suit(model) && chains.Pack(model, *visible, CuMatrix<float>())) {
    chains.Use(model, base_);
  } else {
    hidden.Resize(visible->NumRows(), model.NumHidden(), kUndefined);
  }
  for (int32 k = 1; k <= steps; ++k) {
    const Betas from(betas.Data() + k - 1, 0), to(betas.Data() + k, 0);
    if (chains.IsPacked()) {
      chains.DrawForAnnealing(&rand_, from, to, &log_weights);
      chains.Draw(Layer::kVisible, &rand_, k == steps ? visible : nullptr, to);
    } else {
      InputsOf("annealing", model, Layer::kHidden, *visible, &hidden);
      tempered_.AddGains(*visible, hidden, from, to, 1, &log_weights);
      tempered_.FinishSweep(to, &rand_, &hidden, visible);
    }
    if (progress) progress(static_cast<double>(k) / steps);
  }
  return Vector<double>(log_weights);
}

}  // namespace kaldi::internal::rbm
