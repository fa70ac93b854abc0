#include "cudamatrix/rbm/layers.h"

#include <algorithm>
#include <cmath>

#include "cudamatrix/rbm/binary-product.h"
#include "cudamatrix/rbm/gpu/minibatch.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/ops/unit-functors.h"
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

op::Sites SitesOf(const RbmLayer& layer, const Biases& bias, const States& inputs) {
  return {Reading(inputs), bias.Data(), layer.SiteStarts().Data()};
}

Job JobOverSites(const RbmLayer& layer, const States& inputs) {
  return {SpanOf(inputs).device, {inputs.NumRows(), NumVariables(layer)}, "an RBM's sites"};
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
  const RbmLayer& units = LayerOf(model, layer);
  const Biases& bias = units.Bias();
  States* const inputs = states != nullptr ? states : means;
  const auto span_of = [](States* output) {
    return output != nullptr ? SpanOf(*output) : Span<float>{};
  };
  const Product<float> product{
      1, SpanOf(given), kNoTrans, SpanOf(model.Weights()), WeightsInto(layer), 0, SpanOf(*inputs)};
  if (units.Units() == RbmUnits::kBernoulli &&
      TryInOneLaunch({product, bias.Data(), span_of(states), span_of(means)}, rand))
    return;
  InputsOf(call, model, layer, given, inputs);
  if (states != nullptr && units.Units() == RbmUnits::kBernoulli)
    return rand->SigmoidBinarize(*states, bias, states, means);
  if (states != nullptr && means != nullptr) means->CopyFromMat(*states);
  if (means != nullptr) InputsToMeans(units, bias, means);
  if (states != nullptr) InputsToSamples(units, bias, rand, states);
}

void InputsToMeans(const RbmLayer& layer, const Biases& bias, States* inputs) {
  WithKind(layer.Units(), [&]<class Kind>(Kind) {
    if constexpr (kHasSites<Kind>) {
      ForEachPosition<CuTraits>(JobOverSites(layer, *inputs),
                                op::SiteMeans{SitesOf(layer, bias, *inputs)});
    } else {
      WithBiasAndShape(layer, bias,
                       [&](auto... unit) { Change(inputs, op::UnitMean<Kind>{}, unit...); });
    }
  });
}

void InputsToSamples(const RbmLayer& layer, const Biases& bias, CuRand<float>* rand,
                     States* inputs) {
  if (inputs->NumRows() == 0) return;
  if (layer.Units() == RbmUnits::kBernoulli) return rand->SigmoidBinarize(*inputs, bias, inputs);
  const Storage<float> room("an RBM's noise", *SpanOf(*inputs).device, inputs->NumRows(),
                            NumVariables(layer));
  CuSubMatrix<float> noise(room.span);
  WithKind(layer.Units(), [&]<class Kind>(Kind) {
    Kind::kNoise == Noise::kNormal ? rand->RandGaussian(&noise) : rand->RandUniform(&noise);
    if constexpr (kHasSites<Kind>) {
      ForEachPosition<CuTraits>(JobOverSites(layer, *inputs),
                                op::SiteDraw{SitesOf(layer, bias, *inputs), Reading(noise)});
    } else {
      WithBiasAndShape(layer, bias, [&](auto... unit) {
        Change(inputs, op::UnitDraw<Kind>{}, Reading(noise), unit...);
      });
    }
  });
}

void AddSummedLogWeights(CuVectorBase<double>* totals, double alpha, double beta,
                         const RbmLayer& layer, const Biases& bias, const States& inputs) {
  WithKind(layer.Units(), [&]<class Kind>(Kind) {
    if constexpr (kHasSites<Kind>) {
      const CuRepeatable repeatable;
      TotalOfEachRow<CuTraits>(JobOverSites(layer, inputs),
                               op::SumOf<op::SiteLogMass>{{}, {SitesOf(layer, bias, inputs)}},
                               op::BlendTotal<double>{alpha, {SpanOf(*totals), beta}},
                               Coordinates{});
    } else {
      WithBiasAndShape(layer, bias, [&](auto... unit) {
        AddRowTotals(totals, alpha, beta, op::SummedLogWeight<Kind>{}, inputs, unit...);
      });
    }
  });
}

void AddOwnLogWeights(CuVectorBase<double>* totals, double alpha, double beta,
                      const RbmLayer& layer, const States& states) {
  WithKind(layer.Units(), [&]<class Kind>(Kind) {
    WithBiasAndShape(layer, layer.Bias(), [&](auto... unit) {
      AddRowTotals(totals, alpha, beta, op::OwnLogWeight<Kind>{}, states, unit...);
    });
  });
}

CuRand<float>* FromRow(int64 first_row, const RbmLayer& layer, CuRand<float>* rand) {
  rand->SetFirstElement(first_row * NumVariables(layer));
  return rand;
}

void WriteWhole(std::ostream& os, bool binary, CuRand<float> rand) {
  rand.SetFirstElement(0);
  rand.Write(os, binary);
}

Matrix<float> BiasesFor(const RbmLayer& layer, const MatrixBase<float>& means) {
  const Matrix<float> shapes(layer.Shapes());
  Matrix<float> biases(means);
  WithKind(layer.Units(), [&]<class Kind>(Kind) {
    for (int32 row = 0; row < biases.NumRows(); ++row) {
      for (int32 i = 0; i < layer.Dim(); ++i) {
        float& unit = biases(row, i);
        if (!std::isfinite(unit)) CUMATRIX_THROW << "the mean of unit " << i << " is " << unit;
        unit = Kind::BiasFor(unit, {shapes(0, i), shapes(1, i), shapes(2, i)});
      }
    }
  });
  return biases;
}

CuVector<float> BiasesFor(const RbmLayer& layer, const Biases& means) {
  Matrix<float> row(1, means.Dim(), kUndefined);
  row.Row(0).CopyFromVec(means);
  return CuVector<float>(BiasesFor(layer, row).Row(0));
}

int32 RowsAtOnce(const Rbm& model) {
  const int32 elements = model.Weights().IsOnGpu() ? 1 << 23 : 1 << 20;
  return std::max(1, elements / std::max({model.NumVisible(), model.NumHidden(), 1}));
}

}  // namespace kaldi::internal::rbm
