// Kaldi's <Rbm> files. Our additions follow </Nnet>, where Kaldi stops reading. A model that is
// wrong without its scaling is a <ScaledRbm>, which Kaldi does not know.
#include <utility>

#include "base/fields.h"
#include "base/number-text.h"
#include "cudamatrix/rbm/nnet-format.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

constexpr int32 kScalingVersion = 1;

RbmUnits ReadUnits(std::istream& is, bool binary) {
  std::string name;
  ReadToken(is, binary, &name);
  return RbmUnitsFromName(name);
}

void ReadScaling(std::istream& is, bool binary, Rbm* model) {
  CuVector<float> means, stddevs;
  ExpectToken(is, binary, "<Scaling>");
  ExpectVersion(is, binary, "the model's scaling", kScalingVersion);
  ReadSized(is, binary, "the data's means", model->NumVisible(), &means);
  ReadSized(is, binary, "the data's standard deviations", model->NumVisible(), &stddevs);
  ExpectToken(is, binary, "</Scaling>");
  model->SetScaling(means, stddevs);
}

void WriteScaling(std::ostream& os, bool binary, const Rbm& model) {
  WriteToken(os, binary, "<Scaling>");
  WriteField(os, binary, "<Version>", kScalingVersion);
  model.DataMeans().Write(os, binary);
  model.DataStddevs().Write(os, binary);
  WriteLastToken(os, binary, "</Scaling>");
}

}  // namespace

void Rbm::Read(std::istream& is, bool binary) {
  const std::optional<ComponentHead> head = ReadComponentHead(is, binary);
  if (!head) CUMATRIX_THROW << "expected an <Rbm>, and there is no component";
  const bool is_scaled = head->Is("<ScaledRbm>");
  if (!is_scaled && !head->Is("<Rbm>")) {
    CUMATRIX_THROW << "expected an <Rbm>, found " << Quoted(head->name, 40)
                   << "; a converted network cannot be used as an RBM";
  }
  Rbm read;
  read.visible_units_ = ReadUnits(is, binary);
  read.hidden_units_ = ReadUnits(is, binary);
  ReadSized(is, binary, "the weights", head->outputs, head->inputs, &read.weights_);
  ReadSized(is, binary, "the visible bias", head->inputs, &read.visible_bias_);
  ReadSized(is, binary, "the hidden bias", head->outputs, &read.hidden_bias_);
  if (const std::optional<ComponentHead> more = ReadComponentHead(is, binary)) {
    CUMATRIX_THROW << "expected one <Rbm> alone, and " << Quoted(more->name, 40) << " follows it";
  }
  const auto comes = [&](char initial) {
    return Peek(is, binary) == '<' && PeekToken(is, binary) == initial;
  };
  if (comes('S')) ReadScaling(is, binary, &read);
  if (is_scaled && !read.HasScaling())
    CUMATRIX_THROW << "the model is cut off before its <Scaling>";
  if (comes('C')) read.columns_.Read(is, binary);
  read.columns_.Check(read.NumVisible());
  *this = std::move(read);
}

void Rbm::Write(std::ostream& os, bool binary) const {
  if (NumVisible() == 0) CUMATRIX_THROW << "an empty Rbm cannot be written";
  WriteLastToken(os, binary, "<Nnet>");
  ComponentHead{HasScaling() ? "<ScaledRbm>" : "<Rbm>", NumHidden(), NumVisible()}.Write(os,
                                                                                         binary);
  WriteToken(os, binary, RbmUnitsName(visible_units_));
  WriteToken(os, binary, RbmUnitsName(hidden_units_));
  weights_.Write(os, binary);
  visible_bias_.Write(os, binary);
  hidden_bias_.Write(os, binary);
  WriteLastToken(os, binary, "<!EndOfComponent>");
  WriteLastToken(os, binary, "</Nnet>");
  if (HasScaling()) WriteScaling(os, binary, *this);
  if (!columns_.IsEmpty()) columns_.Write(os, binary);
}

void Rbm::WriteAsNnet(std::ostream& os, bool binary) const {
  if (NumVisible() == 0) CUMATRIX_THROW << "an empty Rbm cannot be written";
  Matrix<float> weights(weights_);
  Vector<float> bias(hidden_bias_);
  if (HasScaling()) {
    Vector<float> factors(data_stddevs_);
    factors.InvertElements();
    weights.MulColsVec(factors);
    const CuRepeatable repeatable;
    bias.AddMatVec(-1, weights, kNoTrans, Vector<float>(data_means_), 1);
  }
  ComponentHead{"<AffineTransform>", NumHidden(), NumVisible()}.Write(os, binary);
  weights.Write(os, binary);
  bias.Write(os, binary);
  if (hidden_units_ == RbmUnits::kBernoulli)
    ComponentHead{"<Sigmoid>", NumHidden(), NumHidden()}.Write(os, binary);
}

}  // namespace kaldi
