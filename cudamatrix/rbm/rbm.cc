#include "cudamatrix/rbm/rbm.h"

#include <algorithm>
#include <cmath>

#include "base/number-text.h"
#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/nnet-format.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

const char* RbmUnitsName(RbmUnits units) { return units == RbmUnits::kGaussian ? "gauss" : "bern"; }

RbmUnits RbmUnitsFromName(const std::string& name) {
  if (IsName(name, "bern") || IsName(name, "bernoulli")) return RbmUnits::kBernoulli;
  if (IsName(name, "gauss") || IsName(name, "gaussian")) return RbmUnits::kGaussian;
  CUMATRIX_THROW << "a layer's type must be bernoulli or gaussian, not " << Quoted(name, 40);
}

Rbm::Rbm(int32 num_visible, int32 num_hidden, RbmUnits visible_units, RbmUnits hidden_units)
    : visible_units_(visible_units), hidden_units_(hidden_units) {
  if (num_visible < 1 || num_hidden < 1) {
    CUMATRIX_THROW << "an RBM needs a unit in each layer, not " << num_visible << " visible and "
                   << num_hidden << " hidden";
  }
  weights_.Resize(num_hidden, num_visible);
  visible_bias_.Resize(num_visible);
  hidden_bias_.Resize(num_hidden);
}

void Rbm::HiddenMeans(const CuMatrixBase<float>& visible, CuMatrixBase<float>* means) const {
  InferLayer("HiddenMeans", *this, Layer::kHidden, visible, nullptr, nullptr, means);
}

void Rbm::VisibleMeans(const CuMatrixBase<float>& hidden, CuMatrixBase<float>* means) const {
  InferLayer("VisibleMeans", *this, Layer::kVisible, hidden, nullptr, nullptr, means);
}

void Rbm::SampleHidden(const CuMatrixBase<float>& visible, CuRand<float>* rand,
                       CuMatrixBase<float>* states, CuMatrixBase<float>* means) const {
  InferLayer("SampleHidden", *this, Layer::kHidden, visible, rand, states, means);
}

void Rbm::SampleVisible(const CuMatrixBase<float>& hidden, CuRand<float>* rand,
                        CuMatrixBase<float>* states, CuMatrixBase<float>* means) const {
  InferLayer("SampleVisible", *this, Layer::kVisible, hidden, rand, states, means);
}

void Rbm::FreeEnergy(const CuMatrixBase<float>& visible, CuVectorBase<double>* energies) const {
  CheckLayer("FreeEnergy", "visible", visible_bias_, visible);
  CheckOnePer(Axis::kRows, "FreeEnergy", SpanOf(visible), SpanOf(*energies));
  if (visible.NumRows() == 0) return;
  AddRowTotals(energies, -1, 0, op::OwnLogWeight{visible_units_ == RbmUnits::kGaussian}, visible,
               Reading(visible_bias_));
  CuMatrix<float> room(std::min(visible.NumRows(), RowsAtOnce(*this)), NumHidden(), kUndefined);
  for (int32 first = 0, rows = 0; first < visible.NumRows(); first += rows) {
    rows = std::min(room.NumRows(), visible.NumRows() - first);
    CuSubMatrix<float> inputs = room.RowRange(0, rows);
    CuSubVector<double> part = energies->Range(first, rows);
    InputsOf("FreeEnergy", *this, Layer::kHidden, visible.RowRange(first, rows), &inputs);
    AddRowTotals(&part, -1, 1, op::SummedLogWeight{hidden_units_ == RbmUnits::kGaussian}, inputs,
                 Reading(hidden_bias_));
  }
}

Rbm Rbm::Transposed() const {
  Rbm other(NumHidden(), NumVisible(), hidden_units_, visible_units_);
  other.weights_.CopyFromMat(weights_, kTrans);
  other.visible_bias_.CopyFromVec(hidden_bias_);
  other.hidden_bias_.CopyFromVec(visible_bias_);
  return other;
}

void Rbm::SetScaling(const CuVectorBase<float>& means, const CuVectorBase<float>& stddevs) {
  if (visible_units_ != RbmUnits::kGaussian)
    CUMATRIX_THROW << "only Gaussian visible units have a scaling";
  for (const Biases* vector : {&means, &stddevs}) {
    CheckFits(Axis::kCols, "SetScaling", SpanOf(weights_), SpanOf(*vector));
    if (!std::isfinite(vector->LargestAbsElem())) CUMATRIX_THROW << "a scaling must be finite";
  }
  if (stddevs.Min() <= 0) CUMATRIX_THROW << "a scaling's standard deviations must be above 0";
  data_means_ = means;
  data_stddevs_ = stddevs;
  columns_.constants.clear();  // They belonged to other data.
}

void Rbm::SetColumns(RbmColumns columns) {
  columns.Check(NumVisible());
  columns_ = std::move(columns);
}

}  // namespace kaldi
