#include "cudamatrix/rbm/rbm.h"

#include <algorithm>
#include <cmath>

#include "cudamatrix/rbm/layers.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

Rbm::Rbm(int32 num_visible, int32 num_hidden, RbmUnits visible_units, RbmUnits hidden_units)
    : Rbm(RbmLayer(num_visible, visible_units), RbmLayer(num_hidden, hidden_units)) {}

Rbm::Rbm(RbmLayer visible, RbmLayer hidden)
    : visible_(std::move(visible)), hidden_(std::move(hidden)) {
  if (visible_.Dim() == 0 || hidden_.Dim() == 0)
    CUMATRIX_THROW << "an RBM needs a unit in each layer";
  CheckSameDevice("Rbm", SpanOf(visible_.Bias()), SpanOf(hidden_.Bias()));
  weights_.Resize(hidden_.Dim(), visible_.Dim());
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
  CheckLayer("FreeEnergy", "visible", VisibleBias(), visible);
  CheckOnePer(Axis::kRows, "FreeEnergy", SpanOf(visible), SpanOf(*energies));
  if (visible.NumRows() == 0) return;
  AddOwnLogWeights(energies, -1, 0, visible_, visible);
  CuMatrix<float> room(std::min(visible.NumRows(), RowsAtOnce(*this)), NumHidden(), kUndefined);
  for (int32 first = 0, rows = 0; first < visible.NumRows(); first += rows) {
    rows = std::min(room.NumRows(), visible.NumRows() - first);
    CuSubMatrix<float> inputs = room.RowRange(0, rows);
    CuSubVector<double> part = energies->Range(first, rows);
    InputsOf("FreeEnergy", *this, Layer::kHidden, visible.RowRange(first, rows), &inputs);
    AddSummedLogWeights(&part, -1, 1, hidden_, HiddenBias(), inputs);
  }
}

Rbm Rbm::Transposed() const {
  Rbm other(hidden_, visible_);
  other.weights_.CopyFromMat(weights_, kTrans);
  return other;
}

void Rbm::SetScaling(const CuVectorBase<float>& means, const CuVectorBase<float>& stddevs) {
  if (VisibleUnits() != RbmUnits::kGaussian)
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
  columns.Check(NumVisible(), visible_.NumStates());
  columns_ = std::move(columns);
}

void Rbm::SetLandmarks(const MatrixBase<float>& landmarks) {
  if (landmarks.NumRows() > 0 &&
      (landmarks.NumCols() != NumVisible() || !std::isfinite(landmarks.LargestAbsElem())))
    CUMATRIX_THROW << "a landmark needs " << NumVisible() << " finite values";
  landmarks_ = landmarks;
}

bool Rbm::HasKaldisUnits() const {
  const auto is_kaldis = [](const RbmLayer& layer) {
    return layer.Units() == RbmUnits::kBernoulli ||
           (layer.Units() == RbmUnits::kGaussian && layer.Precisions().Min() == 1 &&
            layer.Precisions().Max() == 1);
  };
  return is_kaldis(visible_) && is_kaldis(hidden_);
}

}  // namespace kaldi
