#include "cudamatrix/rbm/rbm-scores.h"

#include <algorithm>

#include "cudamatrix/comm/buffers.h"
#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/rbm-data.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

/// What score(first row, &a copy of some rows, &scores) gives.
template <class Score>
CuVector<double> ScoreRows(const Rbm& model, const MatrixBase<float>& data,
                           const Communicator& ranks, const Score& score) {
  CuVector<double> all(data.NumRows());
  RunOnAllRanks(ranks, [&] {
    const Stripe own = ranks.OwnStripe(data.NumRows());
    CheckRowsOf(data, own, model.NumVisible(), model.VisibleUnits());
    for (auto first = static_cast<int32>(own.first), rows = 0; first < own.End(); first += rows) {
      rows = std::min(RowsAtOnce(model), static_cast<int32>(own.End() - first));
      CuMatrix<float> visible(data.RowRange(first, rows));
      CuSubVector<double> scores = all.Range(first, rows);
      score(first, &visible, &scores);
    }
    comm::GatherRows(ranks, comm::AsColumn(SpanOf(all)));
  });
  return all;
}

template <class Score>
double MeanOverRows(const Rbm& model, const MatrixBase<float>& data, const Communicator& ranks,
                    const Score& score) {
  const CuVector<double> all = ScoreRows(model, data, ranks, score);
  const CuRepeatable repeatable;
  return all.Sum() / data.NumRows();
}

}  // namespace

Matrix<float> HiddenFeatures(const Rbm& model, const MatrixBase<float>& data,
                             const Communicator& ranks) {
  Matrix<float> features(data.NumRows(), data.NumRows() == 0 ? 0 : model.NumHidden(), kUndefined);
  ScoreRows(model, data, ranks,
            [&](int32 first, States* visible, CuVectorBase<double>* /*scores*/) {
              CuMatrix<float> means(visible->NumRows(), model.NumHidden(), kUndefined);
              model.HiddenMeans(*visible, &means);
              features.RowRange(first, means.NumRows()).CopyFromMat(means);
            });
  comm::GatherRows(ranks, SpanOf(features));
  return features;
}

Vector<double> FreeEnergies(const Rbm& model, const MatrixBase<float>& data,
                            const Communicator& ranks) {
  return Vector<double>(
      ScoreRows(model, data, ranks, [&](int32, States* visible, CuVectorBase<double>* energies) {
        model.FreeEnergy(*visible, energies);
      }));
}

double MeanFreeEnergy(const Rbm& model, const MatrixBase<float>& data, const Communicator& ranks) {
  const CuRepeatable repeatable;
  return FreeEnergies(model, data, ranks).Sum() / data.NumRows();
}

double ReconstructionError(const Rbm& model, const MatrixBase<float>& data,
                           const Communicator& ranks) {
  return MeanOverRows(model, data, ranks,
                      [&](int32, States* visible, CuVectorBase<double>* errors) {
                        CuMatrix<float> hidden(visible->NumRows(), model.NumHidden(), kUndefined),
                            rebuilt(visible->NumRows(), model.NumVisible(), kUndefined);
                        model.HiddenMeans(*visible, &hidden);
                        model.VisibleMeans(hidden, &rebuilt);
                        AddRowTotals(errors, 1.0 / model.NumVisible(), 0, op::SquaredGap{},
                                     *visible, Reading(rebuilt));
                      });
}

double PseudoLogLikelihood(const Rbm& model, const MatrixBase<float>& data,
                           const Communicator& ranks) {
  if (model.VisibleUnits() != RbmUnits::kBernoulli)
    CUMATRIX_THROW << "the pseudo-likelihood needs Bernoulli visible units";
  return MeanOverRows(model, data, ranks,
                      [&](int32 first, States* visible, CuVectorBase<double>* scores) {
                        for (int32 row = first; row < first + scores->Dim(); ++row)
                          CheckBinaryRow(data, row);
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
                         const VectorBase<float>& weights, const Communicator& ranks) {
  CheckRowWeights(weights, data.NumRows());
  const CuRepeatable repeatable;
  const double log_volume = Vector<double>(model.DataStddevs()).SumLog();
  const Vector<double> shares(weights);
  const double energy = weights.Dim() == 0
                            ? MeanFreeEnergy(model, data, ranks)
                            : VecVec(FreeEnergies(model, data, ranks), shares) / shares.Sum();
  return -energy - log_z - log_volume;
}

}  // namespace kaldi
