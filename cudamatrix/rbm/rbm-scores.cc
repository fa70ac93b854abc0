#include "cudamatrix/rbm/rbm-scores.h"

#include <algorithm>

#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/rbm-data.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

/// What score(first row, &a copy of some rows, &scores) gives.
template <class Score>
CuVector<double> ScoreRows(const Rbm& model, const MatrixBase<float>& data, const Score& score) {
  CheckRbmData(data, model.NumVisible(), model.VisibleUnits());
  CuVector<double> all(data.NumRows(), kUndefined);
  for (int32 first = 0, rows = 0; first < data.NumRows(); first += rows) {
    rows = std::min(RowsAtOnce(model), data.NumRows() - first);
    CuMatrix<float> visible(data.RowRange(first, rows));
    CuSubVector<double> scores = all.Range(first, rows);
    score(first, &visible, &scores);
  }
  return all;
}

template <class Score>
double MeanOverRows(const Rbm& model, const MatrixBase<float>& data, const Score& score) {
  const CuVector<double> all = ScoreRows(model, data, score);
  const CuRepeatable repeatable;
  return all.Sum() / data.NumRows();
}

}  // namespace

Matrix<float> HiddenFeatures(const Rbm& model, const MatrixBase<float>& data) {
  Matrix<float> features(data.NumRows(), data.NumRows() == 0 ? 0 : model.NumHidden(), kUndefined);
  ScoreRows(model, data, [&](int32 first, States* visible, CuVectorBase<double>* /*scores*/) {
    CuMatrix<float> means(visible->NumRows(), model.NumHidden(), kUndefined);
    model.HiddenMeans(*visible, &means);
    features.RowRange(first, means.NumRows()).CopyFromMat(means);
  });
  return features;
}

Vector<double> FreeEnergies(const Rbm& model, const MatrixBase<float>& data) {
  return Vector<double>(
      ScoreRows(model, data, [&](int32, States* visible, CuVectorBase<double>* energies) {
        model.FreeEnergy(*visible, energies);
      }));
}

double MeanFreeEnergy(const Rbm& model, const MatrixBase<float>& data) {
  const CuRepeatable repeatable;
  return FreeEnergies(model, data).Sum() / data.NumRows();
}

double ReconstructionError(const Rbm& model, const MatrixBase<float>& data) {
  return MeanOverRows(model, data, [&](int32, States* visible, CuVectorBase<double>* errors) {
    CuMatrix<float> hidden(visible->NumRows(), model.NumHidden(), kUndefined),
        rebuilt(visible->NumRows(), model.NumVisible(), kUndefined);
    model.HiddenMeans(*visible, &hidden);
    model.VisibleMeans(hidden, &rebuilt);
    AddRowTotals(errors, 1.0 / model.NumVisible(), 0, op::SquaredGap{}, *visible, Reading(rebuilt));
  });
}

double PseudoLogLikelihood(const Rbm& model, const MatrixBase<float>& data) {
  if (model.VisibleUnits() != RbmUnits::kBernoulli)
    CUMATRIX_THROW << "the pseudo-likelihood needs Bernoulli visible units";
  for (int32 row = 0; row < data.NumRows(); ++row) CheckBinaryRow(data, row);
  return MeanOverRows(model, data, [&](int32 first, States* visible, CuVectorBase<double>* scores) {
    CuVector<double> flipped(scores->Dim(), kUndefined);
    model.FreeEnergy(*visible, scores);
    Change(visible, op::FlipOneUnit{first, model.NumVisible()}, Coordinates{});
    model.FreeEnergy(*visible, &flipped);
    scores->AddVec(-1, flipped);
    scores->SoftHinge(*scores);
    scores->Scale(-model.NumVisible());
  });
}

double MeanLogLikelihood(const Rbm& model, double log_z, const MatrixBase<float>& data,
                         const VectorBase<float>& weights) {
  CheckRowWeights(weights, data.NumRows());
  const CuRepeatable repeatable;
  const double log_volume = Vector<double>(model.DataStddevs()).SumLog();
  const Vector<double> shares(weights);
  const double energy = weights.Dim() == 0
                            ? MeanFreeEnergy(model, data)
                            : VecVec(FreeEnergies(model, data), shares) / shares.Sum();
  return -energy - log_z - log_volume;
}

}  // namespace kaldi
