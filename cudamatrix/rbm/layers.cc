#include "cudamatrix/rbm/layers.h"

#include <algorithm>
#include <cmath>

#include "cudamatrix/rbm/binary-product.h"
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

bool TryInOneLaunch(const gpu::BernoulliLayer& layer, const States& given, CuRand<float>* rand,
                    States* states, States* means) {
  if (states != nullptr && rand->Options().engine != RandEngine::kPhilox) return false;
  return TryOnGpu({SpanOf(given), "an RBM's layer"}, [&] {
    if (!gpu::IsMinibatch(layer.weights, SpanOf(given))) return false;
    const Span<float> no_output, means_span = means ? SpanOf(*means) : no_output;
    if (states == nullptr) {
      gpu::InferLayer(layer, SpanOf(given), {}, no_output, means_span);
      return true;
    }
    // The kernel takes the number of its fill from the host.
    if (GeneratorOf(rand).IsInGraph() || SpanOf(given).device->IsCapturing()) return false;
    GeneratorOf(rand).Next(SpanOf(given).device, SpanOf(*states).Size(), [&](const auto& source) {
      gpu::InferLayer(layer, SpanOf(given), source, SpanOf(*states), means_span);
    });
    return true;
  });
}

}  // namespace

void InputsOf(const char* call, const Rbm& model, Layer layer, const States& given,
              States* inputs) {
  CheckLayers(call, model, layer, given, *inputs);
  if (given.NumRows() == 0) return;
  const MatrixTransposeType trans = layer == Layer::kHidden ? kTrans : kNoTrans;
  const Product<float> product{1, SpanOf(given),  kNoTrans, SpanOf(model.Weights()), trans,
                               0, SpanOf(*inputs)};
  if (!TryOnCpu(product.c, [&] { return cpu::TryBinaryProduct(product); }))
    inputs->AddMatMat(1, given, kNoTrans, model.Weights(), trans, 0);
}

void InferLayer(const char* call, const Rbm& model, Layer layer, const States& given,
                CuRand<float>* rand, States* states, States* means) {
  for (const States* output : {states, means}) {
    if (output != nullptr) CheckLayers(call, model, layer, given, *output);
  }
  if (states != nullptr && means != nullptr) CheckSeparate(call, SpanOf(*states), SpanOf(*means));
  if (given.NumRows() == 0) return;
  const RbmUnits units = layer == Layer::kHidden ? model.HiddenUnits() : model.VisibleUnits();
  if (units == RbmUnits::kBernoulli &&
      TryInOneLaunch(BernoulliLayerOf(model, layer), given, rand, states, means))
    return;
  const Biases& bias = layer == Layer::kHidden ? model.HiddenBias() : model.VisibleBias();
  InputsOf(call, model, layer, given, states != nullptr ? states : means);
  states != nullptr ? InputsToSamples(units, bias, rand, states, means)
                    : InputsToMeans(units, bias, means);
}

gpu::BernoulliLayer BernoulliLayerOf(const Rbm& model, Layer layer) {
  const bool is_hidden = layer == Layer::kHidden;
  return {SpanOf(model.Weights()), (is_hidden ? model.HiddenBias() : model.VisibleBias()).Data(),
          is_hidden};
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
