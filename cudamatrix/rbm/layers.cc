#include "cudamatrix/rbm/layers.h"

#include <algorithm>
#include <cmath>

#include "cudamatrix/rbm/binary-product.h"
#include "cudamatrix/rbm/gpu/minibatch.h"
#include "matrix/random/generator.h"

namespace kaldi::internal::rbm {

void CheckLayer(const char* call, const char* layer, const Biases& bias, const States& states) {
  if (states.NumRows() > 0 && states.NumCols() != bias.Dim()) {
    CUMATRIX_THROW << call << ": the model has " << bias.Dim() << ' ' << layer
                   << " units, and the matrix has " << states.NumCols() << " columns";
  }
  CheckSameDevice(call, SpanOf(bias), SpanOf(states));
}

namespace {

void CheckLayers(const char* call, const Rbm& model, Layer layer, const States& given,
                 const States& output) {
  const States& visible = layer == Layer::kHidden ? given : output;
  const States& hidden = layer == Layer::kHidden ? output : given;
  CheckLayer(call, "visible", model.VisibleBias(), visible);
  CheckLayer(call, "hidden", model.HiddenBias(), hidden);
  if (visible.NumRows() != hidden.NumRows())
    ThrowMisfit(call, SpanOf(visible), SpanOf(hidden), "the layers need as many rows");
  CheckSeparate(call, SpanOf(visible), SpanOf(hidden));
}

void InputsToMeans(RbmUnits units, const Biases& bias, States* inputs) {
  units == RbmUnits::kBernoulli ? Change(inputs, op::BiasedSigmoid{}, Reading(bias))
                                : inputs->AddVecToRows(1, bias);
}

MatrixTransposeType WeightsInto(Layer layer) { return layer == Layer::kHidden ? kTrans : kNoTrans; }

bool TryInOneLaunch(const MinibatchLayer& layer, CuRand<float>* rand) {
  const Span<float>& output = layer.inputs.c;
  return TryOnGpu({output, "an RBM's layer"}, [&] {
    if (!IsMinibatch(layer.inputs)) return false;
    if (layer.states.Empty()) {
      InferMinibatch(layer, {});
      return true;
    }
    // The kernel takes the number of its fill from the host.
    if (rand->Options().engine != RandEngine::kPhilox || GeneratorOf(rand).IsInGraph() ||
        output.device->IsCapturing())
      return false;
    GeneratorOf(rand).Next(output.device, output.Size(),
                           [&](const RandomSource& source) { InferMinibatch(layer, source); });
    return true;
  });
}

}  // namespace

void MultiplyStates(const States& a, MatrixTransposeType a_trans, const States& b,
                    MatrixTransposeType b_trans, States* c, MatrixTransposeType c_trans) {
  const Product<float> product{1, SpanOf(a), a_trans, SpanOf(b), b_trans, 0, SpanOf(*c)};
  if (TryOnCpu(product.c, [&] { return cpu::TryBinaryProduct(product, c_trans); })) return;
  const CuRepeatable repeatable;
  c_trans == kNoTrans ? c->AddMatMat(1, a, a_trans, b, b_trans, 0)
                      : c->AddMatMat(1, b, Flipped(b_trans), a, Flipped(a_trans), 0);
}

void InputsOf(const char* call, const Rbm& model, Layer layer, const States& given,
              States* inputs) {
  CheckLayers(call, model, layer, given, *inputs);
  if (given.NumRows() == 0) return;
  MultiplyStates(given, kNoTrans, model.Weights(), WeightsInto(layer), inputs);
}

void InferLayer(const char* call, const Rbm& model, Layer layer, const States& given,
                CuRand<float>* rand, States* states, States* means) {
  for (const States* output : {states, means}) {
    if (output != nullptr) CheckLayers(call, model, layer, given, *output);
  }
  if (states != nullptr && means != nullptr) CheckSeparate(call, SpanOf(*states), SpanOf(*means));
  if (given.NumRows() == 0) return;
  const RbmUnits units = layer == Layer::kHidden ? model.HiddenUnits() : model.VisibleUnits();
  const Biases& bias = layer == Layer::kHidden ? model.HiddenBias() : model.VisibleBias();
  States* const inputs = states != nullptr ? states : means;
  const auto span_of = [](States* output) {
    return output != nullptr ? SpanOf(*output) : Span<float>{};
  };
  const Product<float> product{
      1, SpanOf(given), kNoTrans, SpanOf(model.Weights()), WeightsInto(layer), 0, SpanOf(*inputs)};
  if (units == RbmUnits::kBernoulli &&
      TryInOneLaunch({product, bias.Data(), span_of(states), span_of(means)}, rand))
    return;
  InputsOf(call, model, layer, given, inputs);
  states != nullptr ? InputsToSamples(units, bias, rand, states, means)
                    : InputsToMeans(units, bias, means);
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
