#include "cudamatrix/rbm/feature-transform.h"

#include <utility>

#include "base/number-text.h"
#include "cudamatrix/cu-math.h"
#include "cudamatrix/rbm/nnet-format.h"

namespace kaldi::internal::rbm {
namespace {

using Component = FeatureTransform::Component;
using Features = CuMatrix<float>;

/// Such as "<LearnRateCoef> 1", which only training uses.
void SkipSettings(std::istream& is, bool binary) {
  while (Peek(is, binary) == '<') {
    std::string name;
    float value = 0;
    ReadToken(is, binary, &name);
    ReadBasicType(is, binary, &value);
  }
}

Component ReadLinear(std::istream& is, bool binary, const ComponentHead& head, bool has_bias) {
  CuMatrix<float> weights;
  CuVector<float> bias;
  SkipSettings(is, binary);
  ReadSized(is, binary, "the weights", head.outputs, head.inputs, &weights);
  if (has_bias) ReadSized(is, binary, "the bias", head.outputs, &bias);
  return [weights = std::move(weights), bias = std::move(bias)](Features* x) {
    Features y(x->NumRows(), weights.NumRows(), kUndefined);
    y.AddMatMat(1, *x, kNoTrans, weights, kTrans, 0);
    if (bias.Dim() > 0) y.AddVecToRows(1, bias);
    x->Swap(&y);
  };
}

Component ReadSplice(std::istream& is, bool binary, const ComponentHead& head) {
  std::vector<int32> offsets;
  ReadIntegerVector(is, binary, &offsets);
  if (static_cast<int64>(offsets.size()) * head.inputs != head.outputs) {
    CUMATRIX_THROW << offsets.size() << " frames of " << head.inputs << " values do not make "
                   << head.outputs;
  }
  return [frames = CuArray<int32>(offsets), width = head.outputs](Features* x) {
    Features y(x->NumRows(), width, kUndefined);
    cu::Splice(*x, frames, &y);
    x->Swap(&y);
  };
}

Component ReadElementwise(std::istream& is, bool binary, const ComponentHead& head) {
  Component component;
  if (head.Is("<Sigmoid>")) {
    component = [](Features* x) { x->Sigmoid(*x); };
  } else if (head.Is("<Tanh>")) {
    component = [](Features* x) { x->Tanh(*x); };
  } else if (head.Is("<AddShift>") || head.Is("<Rescale>")) {
    CuVector<float> row;
    SkipSettings(is, binary);
    ReadSized(is, binary, "the vector", head.inputs, &row);
    component = [row = std::move(row), adds = head.Is("<AddShift>")](Features* x) {
      adds ? x->AddVecToRows(1, row) : x->MulColsVec(row);
    };
  } else {
    CUMATRIX_THROW << "a transform can have only Splice, AddShift, Rescale, AffineTransform, "
                      "LinearTransform, Sigmoid and Tanh; pass the features through Kaldi's "
                      "nnet-forward instead";
  }
  if (head.inputs != head.outputs)
    CUMATRIX_THROW << "it claims " << head.outputs << " outputs for " << head.inputs << " inputs";
  return component;
}

Component ReadComponent(std::istream& is, bool binary, const ComponentHead& head) {
  if (head.Is("<AffineTransform>")) return ReadLinear(is, binary, head, true);
  if (head.Is("<LinearTransform>")) return ReadLinear(is, binary, head, false);
  if (head.Is("<Splice>")) return ReadSplice(is, binary, head);
  return ReadElementwise(is, binary, head);
}

}  // namespace

void FeatureTransform::Read(std::istream& is, bool binary) {
  if (Peek(is, binary) == -1) CUMATRIX_THROW << "the transform is empty";
  FeatureTransform read;
  while (const std::optional<ComponentHead> head = ReadComponentHead(is, binary)) {
    WithContext(Quoted(head->name, 40), [&] {
      if (read.components_.empty()) read.inputs_ = read.outputs_ = head->inputs;
      if (head->inputs != read.outputs_) {
        CUMATRIX_THROW << "it takes " << head->inputs << " values, and the one before gives "
                       << read.outputs_;
      }
      read.components_.push_back(ReadComponent(is, binary, *head));
      read.outputs_ = head->outputs;
    });
  }
  *this = std::move(read);
}

void FeatureTransform::Apply(CuMatrix<float>* features) const {
  const CuRepeatable repeatable;
  for (const Component& component : components_) component(features);
}

}  // namespace kaldi::internal::rbm
