#include "cudamatrix/rbm/moments.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/interruption.h"
#include "base/number-text.h"
#include "cudamatrix/cu-matrix-lib.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/weighted-picks.h"

namespace kaldi::internal::rbm {
namespace {

constexpr int32 kMomentPieceRows = 2048;

std::vector<double> SharesOfRows(int32 rows, const VectorBase<float>& weights) {
  if (rows == 0) CUMATRIX_THROW << "there are no rows";
  CheckRowWeights(weights, rows);
  std::vector<double> shares = WeightsOfRows(weights, rows);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

std::vector<double> SumsOfSquaredGaps(const MatrixBase<float>& rows,
                                      const std::vector<double>& weights,
                                      const std::vector<double>& means) {
  std::vector<double> sums(means.size());
  for (int32 row = 0; row < rows.NumRows(); ++row) {
    const float* const values = rows.RowData(row);
    for (size_t col = 0; col < sums.size(); ++col) {
      const double gap = values[col] - means[col];
      sums[col] += weights[row] * gap * gap;
    }
  }
  return sums;
}

}  // namespace

Vector<float> ColumnMeans(const MatrixBase<float>& data, const VectorBase<float>& weights) {
  const CuRepeatable repeatable;
  Vector<float> means(data.NumCols(), kUndefined);
  weights.Dim() == 0 ? means.AddRowSumMat(1 / static_cast<float>(data.NumRows()), data, 0)
                     : means.AddMatVec(1 / weights.Sum(), data, kTrans, weights, 0);
  return means;
}

Vector<float> ColumnStddevs(const MatrixBase<float>& data, const VectorBase<float>& weights) {
  const Vector<float> means = ColumnMeans(data, weights);
  const std::vector<double> of_rows = WeightsOfRows(weights, data.NumRows());
  const double total = std::accumulate(of_rows.begin(), of_rows.end(), 0.0);
  const std::vector<double> squares =
      SumsOfSquaredGaps(data, of_rows, {means.Data(), means.Data() + means.Dim()});
  Vector<float> stddevs(data.NumCols());
  for (int32 col = 0; col < data.NumCols(); ++col)
    stddevs(col) = static_cast<float>(std::sqrt(squares[col] / total));
  return stddevs;
}

ColumnMoments::ColumnMoments(const MatrixBase<float>& rows, const VectorBase<float>& weights)
    : rows_(rows), shares_(SharesOfRows(rows.NumRows(), weights)), means_(rows.NumCols()) {
  // Offsets from a row that counts are all 0 in a constant column, so its mean is exact.
  const float* const origin =
      rows.RowData(static_cast<int32>(std::ranges::max_element(shares_) - shares_.begin()));
  const int32 cols = rows.NumCols();
  for (int32 row = 0; row < rows.NumRows(); ++row) {
    const float* const values = rows.RowData(row);
    for (int32 col = 0; col < cols; ++col) {
      if (!std::isfinite(values[col])) {
        CUMATRIX_THROW << "row " << row + 1 << ", column " << col + 1 << " is "
                       << NumberText(values[col]);
      }
      means_[col] += shares_[row] * (double{values[col]} - origin[col]);
    }
  }
  for (int32 col = 0; col < cols; ++col) means_[col] += origin[col];
  stddevs_ = SumsOfSquaredGaps(rows, shares_, means_);
  for (double& stddev : stddevs_) stddev = std::sqrt(stddev);
}

double ColumnMoments::EffectiveRows() const {
  return 1 / std::inner_product(shares_.begin(), shares_.end(), shares_.begin(), 0.0);
}

Matrix<float> ColumnMoments::Powers(const std::vector<int32>& columns, int32 first,
                                    int32 power) const {
  Matrix<float> powers(std::min(kMomentPieceRows, rows_.NumRows() - first),
                       static_cast<int32>(columns.size()), kUndefined);
  for (int32 row = 0; row < powers.NumRows(); ++row) {
    const float* const values = rows_.RowData(first + row);
    float* const results = powers.RowData(row);
    const double root = std::sqrt(shares_[first + row]);
    for (size_t i = 0; i < columns.size(); ++i) {
      const int32 col = columns[i];
      const double z = stddevs_[col] > 0 ? (values[col] - means_[col]) / stddevs_[col] : 0;
      double result = root;
      for (int32 n = 0; n < power; ++n) result *= z;
      results[i] = static_cast<float>(result);
    }
  }
  return powers;
}

Matrix<float> ColumnMoments::MeanProducts(const std::vector<int32>& columns, int32 p,
                                          int32 q) const {
  if (columns.empty()) return {};
  const CuRepeatable repeatable;
  const auto side = static_cast<int32>(columns.size());
  CuMatrix<float> products(side, side);
  for (int64 first = 0; first < rows_.NumRows(); first += kMomentPieceRows) {
    ThrowIfInterrupted();
    const auto powers = [&](int32 power) {
      return CuMatrix<float>(Powers(columns, static_cast<int32>(first), power));
    };
    p == q ? products.SymAddMat2(1, powers(p), kTrans, 1)
           : products.AddMatMat(1, powers(p), kTrans, powers(q), kNoTrans, 1);
  }
  return Matrix<float>(products);
}

}  // namespace kaldi::internal::rbm
