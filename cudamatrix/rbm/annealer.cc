#include "cudamatrix/rbm/annealer.h"

#include <cmath>

#include "cudamatrix/rbm/weighted-picks.h"
#include "kernels/random/permutation.h"

namespace kaldi::internal::rbm {

Bases SingleBase(const Rbm& model, const Biases& visible) {
  Bases one{Matrix<float>(1, model.NumVisible()), Matrix<float>(1, model.NumHidden()), {1}};
  one.visible.Row(0).CopyFromVec(visible);
  return one;
}

std::vector<double> Runs::Weights() const {
  const double largest = *std::max_element(log_weights.begin(), log_weights.end());
  std::vector<double> weights = log_weights;
  for (double& weight : weights) weight = portable::Exp(weight - largest);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

LogZEstimate Runs::Estimate() const {
  const std::vector<double> weights = Weights();
  const auto heaviest = std::max_element(weights.begin(), weights.end()) - weights.begin();
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  return {log_weights[heaviest] - portable::Log(Count() * weights[heaviest]),
          std::sqrt(std::max(Count() * squares - 1, 0.0) / (Count() - 1)), 1 / squares};
}

Matrix<float> Runs::Resampled(int32 count, uint64 seed) const {
  RandStream rand(seed, 0, 0);
  const std::vector<int32> picks = WeightedPicks(Weights()).Evenly(count, NextUniform(&rand));
  const RandOrder order(seed, count);
  std::vector<int32> shuffled(count);
  for (int32 i = 0; i < count; ++i) shuffled[i] = picks[order(i)];
  return RowsAt(visible, shuffled);
}

void Runs::Append(const Runs& more) {
  visible = Stacked(visible, more.visible);
  log_weights.insert(log_weights.end(), more.log_weights.begin(), more.log_weights.end());
  bases.insert(bases.end(), more.bases.begin(), more.bases.end());
}

Annealer::Annealer(const Rbm& model, const Bases& bases, uint64 seed, Communicator ranks)
    : model_(model),
      shares_(bases.shares),
      own_(0, std::move(ranks)),
      rand_(seed, RandEngine::kPhilox),
      spare_rand_(~seed, RandEngine::kPhilox),
      zeros_(std::max({model.NumVisible(), model.NumHidden(), bases.visible.NumRows()})) {
  const int32 count = bases.visible.NumRows();
  Vector<double> log_shares(count);
  for (int32 k = 0; k < count; ++k) log_shares(k) = portable::Log(shares_[k]);
  constants_ = log_shares;
  for (const Layer layer : {Layer::kVisible, Layer::kHidden}) {
    const RbmLayer& units = LayerOf(model, layer);
    CuMatrix<float> biases(layer == Layer::kHidden ? bases.hidden : bases.visible);
    SideOf(layer).bases.Resize(count, static_cast<int32>(RoundUp(units.Dim(), kWordUnits)));
    SideOf(layer).bases.ColRange(0, units.Dim()).CopyFromMat(biases);
    // With the model's own bias, the constants of its energy come in here too.
    biases.AddVecToRows(-1, units.Bias());
    AddSummedLogWeights(&constants_, -1, 1, units, units.Bias(), biases);
  }
}

Runs Annealer::ToModel(int32 count, int32 temperatures, const RbmProgress& progress) {
  Runs runs;
  RandStream rand(rand_.Options().seed, 0, 0);
  runs.bases = WeightedPicks(shares_).Evenly(count, NextUniform(&rand));
  Start(runs.bases, Matrix<float>());
  runs.log_weights = Run(true, temperatures, progress);
  DrawAtModel(Layer::kHidden);
  DrawAtModel(Layer::kVisible);
  runs.visible = Matrix<float>(own_.Whole(SideOf(Layer::kVisible).states));
  return runs;
}

std::vector<double> Annealer::ToBases(const MatrixBase<float>& samples, int32 temperatures,
                                      const RbmProgress& progress) {
  Start(WeightedPicks(std::vector<double>(shares_.size(), 1)).Evenly(samples.NumRows()), samples);
  DrawAtModel(Layer::kHidden);
  return Run(false, temperatures, progress);
}

void Annealer::Start(const std::vector<int32>& labels, const MatrixBase<float>& visible) {
  own_ = RowShare(static_cast<int32>(labels.size()), own_.Ranks());
  const int32 count = own_.Count();
  labels_.CopyFromVec(own_.Own(labels));
  log_weights_.Resize(count);
  uniforms_.Resize(count);
  SideOf(Layer::kVisible).states.Resize(count, model_.NumVisible());
  if (visible.NumRows() > 0) SideOf(Layer::kVisible).states = visible.RowRange(own_.First(), count);
  packed_.Place({LowWord(own_.First())});
  SideOf(Layer::kHidden).states.Resize(count, model_.NumHidden());
  if (PackedChains::Suit(model_) &&
      packed_.Pack(model_, SideOf(Layer::kVisible).states, CuMatrix<float>()))
    packed_.Use(model_, CuVector<float>());
  for (Side& side : sides_) {
    side.scores.Resize(count, side.bases.NumRows());
    if (!packed_.IsPacked()) side.inputs.Resize(count, side.states.NumCols(), kUndefined);
  }
}

std::vector<double> Annealer::Run(bool toward_model, int32 temperatures,
                                  const RbmProgress& progress) {
  const int32 steps = temperatures - 1;
  schedule_.Resize(temperatures);
  for (int32 k = 0; k <= steps; ++k) {
    const double remaining = static_cast<double>(steps - k) / steps;
    schedule_(toward_model ? k : steps - k) = static_cast<float>(1 - remaining * remaining);
  }
  betas_ = schedule_;
  const int32 between_labels = shares_.size() == 1 ? steps : std::clamp(steps / 200, 1, 32);
  for (int32 k = 0, labelled = 0; k < steps; ++k) {
    const double next = schedule_(k + 1), change = next - schedule_(k);
    const Layer first = toward_model ? Layer::kHidden : Layer::kVisible;
    Draw(first, k, false, change, k == 0 ? &spare_rand_ : &rand_);
    Draw(Other(first), k, true, change, &rand_);
    if (packed_.IsPacked()) packed_.AddAnnealingGains(change, &log_weights_);
    if (k + 1 == steps || k + 1 == labelled + between_labels)
      DrawLabels(next, next - schedule_(std::exchange(labelled, k + 1)));
    if (progress) progress(static_cast<double>(k + 1) / steps);
  }
  // At beta = 1 each label has the whole of Z.
  Vector<double> log_zs(log_weights_);
  log_zs.Scale(toward_model ? 1 : -1);
  log_zs.Add(-portable::Log(static_cast<double>(shares_.size())));
  return own_.Whole(log_zs);
}

void Annealer::Draw(Layer layer, int32 step, bool counts_inputs, double change_of_beta,
                    CuRand<float>* rand) {
  Side& side = SideOf(layer);
  const OwnBases bases{side.bases.Data(), LowWord(side.bases.Stride()), labels_.Data()};
  if (packed_.IsPacked())
    return packed_.DrawForAnnealing(layer, rand, {betas_.Data() + step, 0}, bases, counts_inputs);
  const RbmLayer& units = LayerOf(model_, layer);
  InputsOf("annealing", model_, layer, SideOf(Other(layer)).states, &side.inputs);
  Change(&side.states, op::TemperFromOwnBase{bases, schedule_(step)}, Reading(side.inputs),
         Reading(units.Bias()), Coordinates{});
  InputsToSamples(units, zeros_.Range(0, units.Dim()), FromRow(own_.First(), units, rand),
                  &side.states);
  AddRowTotals(&log_weights_, change_of_beta, 1, op::GainOverOwnBase{bases, counts_inputs},
               side.states, Reading(side.inputs), Reading(units.Bias()), Coordinates{});
}

void Annealer::DrawAtModel(Layer layer) {
  States* const states = &SideOf(layer).states;
  if (packed_.IsPacked()) return packed_.Draw(layer, &rand_, states);
  InferLayer("annealing", model_, layer, SideOf(Other(layer)).states,
             FromRow(own_.First(), LayerOf(model_, layer), &rand_), states, nullptr);
}

void Annealer::DrawLabels(double beta, double change_of_beta) {
  for (const Layer layer : {Layer::kVisible, Layer::kHidden}) {
    Side& side = SideOf(layer);
    if (packed_.IsPacked()) packed_.Unpack(layer, &side.states);
    MultiplyStates(side.states, kNoTrans, side.bases.ColRange(0, side.states.NumCols()), kTrans,
                   &side.scores);
  }
  spare_rand_.SetFirstElement(own_.First());
  spare_rand_.RandUniform(&uniforms_);
  ForEachPosition<CuTraits>(
      SpanOf(log_weights_),
      op::DrawLabel{Reading(sides_[0].scores), Reading(sides_[1].scores), constants_.Data(),
                    zeros_.Data(), uniforms_.Data(), constants_.Dim(), beta, change_of_beta,
                    labels_.Data(), log_weights_.Data()});
}

}  // namespace kaldi::internal::rbm
