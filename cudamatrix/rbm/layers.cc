#include "cudamatrix/rbm/layers.h"

#include <algorithm>
#include <cmath>

namespace kaldi::internal::rbm {

void CheckLayer(const char* call, const char* layer, const Biases& bias, const States& states) {
  if (states.NumRows() > 0 && states.NumCols() != bias.Dim()) {
    CUMATRIX_THROW << call << ": the model has " << bias.Dim() << ' ' << layer
                   << " units, and the matrix has " << states.NumCols() << " columns";
  }
  CheckSameDevice(call, SpanOf(bias), SpanOf(states));
}

namespace {

void Propagate(const char* call, const Rbm& model, const States& visible, const States& hidden,
               States* inputs) {
  CheckLayer(call, "visible", model.VisibleBias(), visible);
  CheckLayer(call, "hidden", model.HiddenBias(), hidden);
  if (visible.NumRows() != hidden.NumRows())
    ThrowMisfit(call, SpanOf(visible), SpanOf(hidden), "the layers need as many rows");
  CheckSeparate(call, SpanOf(visible), SpanOf(hidden));
  if (visible.NumRows() == 0) return;
  const bool is_upward = inputs == &hidden;
  inputs->AddMatMat(1, is_upward ? visible : hidden, kNoTrans, model.Weights(),
                    is_upward ? kTrans : kNoTrans, 0);
}

}  // namespace

void HiddenInputs(const char* call, const Rbm& model, const States& visible, States* inputs) {
  Propagate(call, model, visible, *inputs, inputs);
}

void VisibleInputs(const char* call, const Rbm& model, const States& hidden, States* inputs) {
  Propagate(call, model, *inputs, hidden, inputs);
}

void InputsToMeans(RbmUnits units, const Biases& bias, States* inputs) {
  if (inputs->NumRows() == 0) return;
  units == RbmUnits::kBernoulli ? Change(inputs, op::BiasedSigmoid{}, Reading(bias))
                                : inputs->AddVecToRows(1, bias);
}

void InputsToSamples(RbmUnits units, const Biases& bias, CuRand<float>* rand, States* inputs,
                     States* means) {
  if (inputs->NumRows() == 0) return;
  if (units == RbmUnits::kBernoulli) return rand->SigmoidBinarize(*inputs, bias, inputs, means);
  InputsToMeans(units, bias, inputs);
  if (means != nullptr) means->CopyFromMat(*inputs);
  rand->AddGaussNoise(inputs);
}

void SampleAround(RbmUnits units, const States& means, CuRand<float>* rand, States* states) {
  if (units == RbmUnits::kBernoulli) return rand->BinarizeProbs(means, states);
  states->CopyFromMat(means);
  rand->AddGaussNoise(states);
}

CuVector<float> BiasesFor(RbmUnits units, const Biases& means) {
  // A unit that the data never turns on must still be possible.
  constexpr double kRarest = 0.001;
  Vector<float> biases(means);
  for (int32 i = 0; i < biases.Dim(); ++i) {
    if (!std::isfinite(biases(i)))
      CUMATRIX_THROW << "the mean of unit " << i << " is " << biases(i);
    if (units == RbmUnits::kGaussian) continue;
    const double p = std::clamp<double>(biases(i), kRarest, 1 - kRarest);
    biases(i) = static_cast<float>(portable::Log(p / (1 - p)));
  }
  return CuVector<float>(biases);
}

int32 RowsAtOnce(const Rbm& model) {
  const int32 elements = model.Weights().IsOnGpu() ? 1 << 23 : 1 << 20;
  return std::max(1, elements / std::max({model.NumVisible(), model.NumHidden(), 1}));
}

}  // namespace kaldi::internal::rbm
