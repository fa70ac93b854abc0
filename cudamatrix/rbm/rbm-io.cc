// Kaldi's <Rbm> files. Our additions follow </Nnet>, where Kaldi stops reading. A model that is
// wrong without its scaling is a <ScaledRbm>, and one with other units than Kaldi's is a
// <GeneralRbm>. Kaldi knows neither.
#include <cfloat>
#include <numeric>
#include <utility>

#include "base/fields.h"
#include "base/number-text.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/nnet-format.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

constexpr int32 kScalingVersion = 1, kGeneralVersion = 1, kLandmarksVersion = 1;

RbmUnits ReadUnits(std::istream& is, bool binary) {
  std::string name;
  ReadToken(is, binary, &name);
  return RbmUnitsFromName(name);
}

/// A <GeneralRbm> has each layer's sites and shapes after its bias.
RbmLayer ReadLayer(std::istream& is, bool binary, const char* bias_name, int32 size, RbmUnits units,
                   bool is_general) {
  CuVector<float> bias;
  ReadSized(is, binary, bias_name, size, &bias);
  if (!is_general && units != RbmUnits::kBernoulli && units != RbmUnits::kGaussian)
    CUMATRIX_THROW << "only a <GeneralRbm> has " << RbmUnitsName(units) << " units";
  RbmLayer layer(size, units);
  if (units == RbmUnits::kCategorical) {
    std::vector<int32> num_states;
    ReadIntegerVector(is, binary, &num_states);
    if (std::accumulate(num_states.begin(), num_states.end(), int64{0}) != size)
      CUMATRIX_THROW << "the sites' states do not add up to " << size << " units";
    layer = RbmLayer(num_states);
  }
  layer.Bias().CopyFromVec(bias);
  if (const int32 count = NumShapes(units); is_general && count > 0) {
    CuMatrix<float> shapes;
    ReadSized(is, binary, "the units' shapes", count, size, &shapes);
    layer.Shapes().RowRange(0, count).CopyFromMat(shapes);
    if (!(layer.Shapes().RowRange(0, 2).Min() >= FLT_MIN))
      CUMATRIX_THROW << "a unit's precision must be above 0";
  }
  return layer;
}

void WriteLayer(std::ostream& os, bool binary, const RbmLayer& layer, bool is_general) {
  layer.Bias().Write(os, binary);
  if (layer.Units() == RbmUnits::kCategorical) WriteIntegerVector(os, binary, layer.NumStates());
  if (const int32 count = NumShapes(layer.Units()); is_general && count > 0)
    layer.Shapes().RowRange(0, count).Write(os, binary);
}

void ReadLandmarks(std::istream& is, bool binary, Rbm* model) {
  Matrix<float> landmarks;
  ExpectToken(is, binary, "<Landmarks>");
  ExpectVersion(is, binary, "the model's landmarks", kLandmarksVersion);
  landmarks.Read(is, binary);
  ExpectToken(is, binary, "</Landmarks>");
  model->SetLandmarks(landmarks);
}

void WriteLandmarks(std::ostream& os, bool binary, const Rbm& model) {
  WriteToken(os, binary, "<Landmarks>");
  WriteField(os, binary, "<Version>", kLandmarksVersion);
  model.Landmarks().Write(os, binary);
  WriteLastToken(os, binary, "</Landmarks>");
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

/// The component of Kaldi's that turns activations into means, or null if they are those already.
const char* NonlinearityOf(const RbmLayer& hidden) {
  switch (hidden.Units()) {
    case RbmUnits::kBernoulli:
      return "<Sigmoid>";
    case RbmUnits::kSpin:
      return "<Tanh>";
    case RbmUnits::kGaussian:
      return nullptr;
    case RbmUnits::kCategorical:
    case RbmUnits::kDrelu:
      break;
  }
  CUMATRIX_THROW << "Kaldi's networks have no " << RbmUnitsName(hidden.Units())
                 << " units; rbm-transform gives this model's features";
}

}  // namespace

void Rbm::Read(std::istream& is, bool binary) {
  const std::optional<ComponentHead> head = ReadComponentHead(is, binary);
  if (!head) CUMATRIX_THROW << "expected an <Rbm>, and there is no component";
  const bool is_general = head->Is("<GeneralRbm>");
  if (!is_general && !head->Is("<ScaledRbm>") && !head->Is("<Rbm>")) {
    CUMATRIX_THROW << "expected an <Rbm>, found " << Quoted(head->name, 40)
                   << "; a converted network cannot be used as an RBM";
  }
  bool is_scaled = head->Is("<ScaledRbm>"), has_columns = false;
  if (is_general) {
    ExpectVersion(is, binary, "the model", kGeneralVersion);
    is_scaled = ReadField<bool>(is, binary, "<HasScaling>");
    has_columns = ReadField<bool>(is, binary, "<HasColumns>");
  }
  Rbm read;
  const RbmUnits visible_units = ReadUnits(is, binary), hidden_units = ReadUnits(is, binary);
  ReadSized(is, binary, "the weights", head->outputs, head->inputs, &read.weights_);
  read.visible_ =
      ReadLayer(is, binary, "the visible bias", head->inputs, visible_units, is_general);
  read.hidden_ = ReadLayer(is, binary, "the hidden bias", head->outputs, hidden_units, is_general);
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
  if (has_columns && read.columns_.IsEmpty())
    CUMATRIX_THROW << "the model is cut off before its <Columns>";
  read.columns_.Check(read.NumVisible(), read.visible_.NumStates());
  if (comes('L')) ReadLandmarks(is, binary, &read);
  *this = std::move(read);
}

void Rbm::Write(std::ostream& os, bool binary) const {
  if (NumVisible() == 0) CUMATRIX_THROW << "an empty Rbm cannot be written";
  WriteLastToken(os, binary, "<Nnet>");
  const bool is_general = !HasKaldisUnits();
  const char* name = is_general ? "<GeneralRbm>" : HasScaling() ? "<ScaledRbm>" : "<Rbm>";
  ComponentHead{name, NumHidden(), NumVisible()}.Write(os, binary);
  if (is_general) {
    WriteField(os, binary, "<Version>", kGeneralVersion);
    WriteField(os, binary, "<HasScaling>", HasScaling());
    WriteField(os, binary, "<HasColumns>", !columns_.IsEmpty());
  }
  WriteToken(os, binary, RbmUnitsName(VisibleUnits()));
  WriteToken(os, binary, RbmUnitsName(HiddenUnits()));
  weights_.Write(os, binary);
  WriteLayer(os, binary, visible_, is_general);
  WriteLayer(os, binary, hidden_, is_general);
  WriteLastToken(os, binary, "<!EndOfComponent>");
  WriteLastToken(os, binary, "</Nnet>");
  if (HasScaling()) WriteScaling(os, binary, *this);
  if (!columns_.IsEmpty()) columns_.Write(os, binary);
  if (landmarks_.NumRows() > 0) WriteLandmarks(os, binary, *this);
}

void Rbm::WriteAsNnet(std::ostream& os, bool binary) const {
  if (NumVisible() == 0) CUMATRIX_THROW << "an empty Rbm cannot be written";
  if (!columns_.levels.empty()) {
    CUMATRIX_THROW << "Kaldi's networks cannot turn categories into units; rbm-transform gives "
                      "this model's features";
  }
  const char* const nonlinearity = NonlinearityOf(hidden_);
  Matrix<float> weights(weights_);
  Vector<float> bias(HiddenBias());
  if (HiddenUnits() == RbmUnits::kGaussian) {
    Vector<float> variances(hidden_.Precisions());
    variances.InvertElements();
    weights.MulRowsVec(variances);
    bias.MulElements(variances);
  }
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
  if (nonlinearity != nullptr)
    ComponentHead{nonlinearity, NumHidden(), NumHidden()}.Write(os, binary);
}

}  // namespace kaldi
