// This is probabilistic principal component analysis (Tipping and Bishop, 1999). The visible units
// have the variance of the noise, and hidden units widen each axis that has more. One real unit
// does that exactly. Binary ones do it as a staircase, since softplus functions at even steps add
// up to a parabola (Nair and Hinton, 2010).
#include "cudamatrix/rbm/gaussian-start.h"

#include <cmath>

#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/moments.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/weighted-picks.h"
#include "matrix/sp-matrix.h"

namespace kaldi::internal::rbm {
namespace {

constexpr int32 kMostColumns = 2048, kMostRowsOfAxes = 20000;
/// Between the biases of a staircase. Its ripple is then under a tenth of a nat.
constexpr double kStair = 6;
/// The widest axis over the noise, in variance. A chain takes about as many sweeps to cross it.
constexpr double kMostSpread = 400;

/// The principal axes of rows whose columns are each divided by the noise that they have alone.
struct Axes {
  Axes(const MatrixBase<float>& all, const VectorBase<float>& weights, const RbmColumns& columns)
      : means(ColumnMeans(all, weights)),
        scales(all.NumCols()),
        variances(all.NumCols()),
        directions(all.NumCols(), all.NumCols()) {
    const int32 width = all.NumCols();
    Matrix<double> rows(RowsAt(all, WeightedPicks(WeightsOfRows(weights, all.NumRows()))
                                        .Evenly(std::min(kMostRowsOfAxes, all.NumRows()))));
    rows.AddVecToRows(-1, means);
    // Few rows make columns seem to predict each other, so the correlations shrink.
    const double shrinking = std::max(1e-3, static_cast<double>(width) / (width + rows.NumRows()));
    Matrix<double> covariance(width, width);
    covariance.AddMatMat((1 - shrinking) / rows.NumRows(), rows, kTrans, rows, kNoTrans, 0);
    covariance.AddToDiag(shrinking);
    for (const auto& [column, value] : columns.constants) covariance(column, column) = 1;
    Matrix<double> inverse(covariance);
    inverse.Invert();
    scales.CopyDiagFromMat(inverse);
    scales.ApplyPow(0.5);
    covariance.MulRowsVec(scales);
    covariance.MulColsVec(scales);
    SpMatrix<double>(covariance, kTakeLower).Eig(&variances, &directions);
    SortSvd(&variances, &directions, static_cast<MatrixBase<double>*>(nullptr), false);
    directions.Transpose();
    directions.MulColsVec(scales);

    Matrix<double> places(width, rows.NumRows());
    places.AddMatMat(1, directions, kNoTrans, rows, kTrans, 0);
    for (int32 k = 0; k < width; ++k) {
      const double margin = std::sqrt(variances(k)) / 2;
      reaches.emplace_back(places.Row(k).Min() - margin, places.Row(k).Max() + margin);
    }
  }

  /// What hidden units must take from the noise's precision along an axis.
  double Widening(int32 k, double noise) const {
    return std::max(0.0, 1 / noise - 1 / variances(k));
  }

  int64 UnitsFor(int32 k, double noise, bool are_real) const {
    if (variances(k) < 1.2 * noise) return 0;
    const double length = reaches[k].second - reaches[k].first;
    return are_real ? 1 : 2 + std::llround(length * std::sqrt(Widening(k, noise) / kStair));
  }

  /// The least for which that many units are enough.
  double Noise(int32 units, bool are_real) const {
    const int32 width = variances.Dim();
    const SubVector<double> narrower_half = variances.Range(width / 2, width - width / 2);
    double noise = std::max(variances(0) / kMostSpread, narrower_half.Sum() / narrower_half.Dim());
    for (;; noise *= 1.1) {
      int64 needed = 0;
      for (int32 k = 0; k < width; ++k) needed += UnitsFor(k, noise, are_real);
      if (needed <= units) return noise;
    }
  }

  Vector<double> means, scales, variances;
  Matrix<double> directions;  ///< A row's product with a centred row is its place on that axis.
  std::vector<std::pair<double, double>> reaches;
};

}  // namespace

double StartAtCovariance(const MatrixBase<float>& rows, const VectorBase<float>& weights,
                         Rbm* model) {
  const RbmUnits units = model->HiddenUnits();
  if (rows.NumCols() > kMostColumns || units == RbmUnits::kCategorical) return 0;
  const CuRepeatable repeatable;
  const Axes axes(rows, weights, model->Columns());
  const bool are_real = AreReal(units);
  const double noise = axes.Noise(model->NumHidden() - model->NumHidden() / 5, are_real);
  // Past that, the noise alone would be broader than the columns.
  if (axes.UnitsFor(0, noise, are_real) == 0 || noise > axes.scales.Max() * axes.scales.Max())
    return 0;

  Vector<double> precisions(axes.scales), visible_bias(axes.means), hidden_bias(model->NumHidden());
  precisions.ApplyPow(2);
  precisions.Scale(1 / noise);
  for (const auto& [column, value] : model->Columns().constants) precisions(column) = 1;
  visible_bias.MulElements(precisions);
  Matrix<double> all_weights(model->Weights());
  const double off = units == RbmUnits::kSpin ? Spin::kOff : 0;
  for (int32 k = 0, unit = 0; k < rows.NumCols(); ++k) {
    const SubVector<double> direction = axes.directions.Row(k);
    const double slope = std::sqrt(axes.Widening(k, noise) * (are_real ? 1 : kStair));
    const int64 count = axes.UnitsFor(k, noise, are_real);
    const double middle = are_real ? 0 : (axes.reaches[k].first + axes.reaches[k].second) / 2;
    for (int64 n = 0; n < count; ++n, ++unit) {
      const double at_mean =
          kStair * (static_cast<double>(count - 1) / 2 - static_cast<double>(n)) - slope * middle;
      all_weights.Row(unit).SetZero();
      all_weights.Row(unit).AddVec(slope / (1 - off), direction);
      hidden_bias(unit) = at_mean / (1 - off) - VecVec(all_weights.Row(unit), axes.means);
    }
    // The pull of the units at the mean, with no ripple, must cancel.
    const double pull = are_real ? 0 : static_cast<double>(count) / 2 - slope * middle / kStair;
    if (count > 0)
      visible_bias.AddVec(-slope * (pull + static_cast<double>(count) * off / (1 - off)),
                          direction);
  }
  model->Weights().CopyFromMat(all_weights);
  model->VisibleBias().CopyFromVec(visible_bias);
  model->HiddenBias().CopyFromVec(hidden_bias);
  model->VisibleShapes().Row(0).CopyFromVec(precisions);
  return axes.variances(0) / noise;
}

}  // namespace kaldi::internal::rbm
