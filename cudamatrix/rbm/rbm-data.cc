#include "cudamatrix/rbm/rbm-data.h"

#include <algorithm>
#include <cfloat>

#include "base/number-text.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/one-hot.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

/// Throws at the first element of the row that is not valid.
template <class IsValid>
void CheckRow(const MatrixBase<float>& data, int32 row, const IsValid& is_valid, const char* rule) {
  const float *begin = data.RowData(row), *end = begin + data.NumCols();
  // A count is vectorised, and a search is not.
  if (std::count_if(begin, end, is_valid) == data.NumCols()) return;
  const float* bad = std::find_if_not(begin, end, is_valid);
  CUMATRIX_THROW << "row " << row + 1 << ", column " << bad - begin + 1 << " is "
                 << NumberText(*bad) << ": " << rule;
}

}  // namespace

void CheckRbmData(const MatrixBase<float>& data, int32 width, RbmUnits units) {
  CheckRowsOf(data, {0, data.NumRows()}, width, units);
}

void rbm::CheckRowsOf(const MatrixBase<float>& data, Stripe rows, int32 width, RbmUnits units) {
  if (data.NumRows() == 0) CUMATRIX_THROW << "the data has no rows";
  if (data.NumCols() != width) {
    CUMATRIX_THROW << "row 1 has " << data.NumCols() << " values, and the model has " << width
                   << " visible units: give each example as one row of " << width;
  }
  const auto check = [&]<class Kind>(int32 row, Kind) {
    CheckRow(
        data, row, [](float x) { return Kind::Takes(x); }, Kind::kRule);
  };
  for (auto row = static_cast<int32>(rows.first); row < rows.End(); ++row) {
    check(row, Continuous{});
    WithKind(units, [&](auto kind) { check(row, kind); });
  }
}

void CheckRowWeights(const VectorBase<float>& weights, int32 rows) {
  if (weights.Dim() == 0) return;
  if (weights.Dim() != rows)
    CUMATRIX_THROW << "there are " << weights.Dim() << " weights for " << rows << " rows";
  for (int32 row = 0; row < rows; ++row) {
    if (weights(row) >= 0 && weights(row) <= FLT_MAX) continue;
    CUMATRIX_THROW << "the weight of row " << row + 1 << " is " << NumberText(weights(row))
                   << ", and must be finite, and 0 or more";
  }
  if (weights.Max() == 0) CUMATRIX_THROW << "every row has the weight 0";
}

int32 NumDataColumns(const Rbm& model) {
  return model.Columns().levels.empty() ? model.NumVisible() : NumVariables(model.VisibleLayer());
}

Matrix<float> UnitsOfData(const Rbm& model, Matrix<float> data) {
  if (!model.Columns().levels.empty()) return OneHot(model, data);
  CheckRbmData(data, model.NumVisible(), model.VisibleUnits());
  CheckOneHot(data, model.VisibleLayer().NumStates());
  DataToUnits(model, &data);
  return data;
}

Matrix<float> DataOfUnits(const Rbm& model, Matrix<float> units) {
  UnitsToData(model, &units);
  if (model.Columns().levels.empty() || units.NumRows() == 0) return units;
  return CategoriesOf(model, units);
}

RbmUnits UnitsToSuit(const MatrixBase<float>& data) {
  const auto takes_all = [&]<class Kind>(Kind) {
    for (int32 row = 0; row < data.NumRows(); ++row) {
      if (!std::all_of(data.RowData(row), data.RowData(row) + data.NumCols(), Kind::Takes))
        return false;
    }
    return true;
  };
  const auto sites = std::ssize(OneHotSites(data));
  // Any bits that never vary would pass for one-hot.
  const int32 later = data.NumRows() - 1;
  if (sites > 0 && later > 0 && !data.RowRange(0, later).Equal(data.RowRange(1, later)))
    return RbmUnits::kCategorical;
  return takes_all(Bernoulli{}) ? RbmUnits::kBernoulli
         : takes_all(Spin{})    ? RbmUnits::kSpin
                                : RbmUnits::kGaussian;
}

void rbm::CheckBinaryRow(const MatrixBase<float>& data, int32 row) {
  CheckRow(
      data, row, [](float x) { return x == 0 || x == 1; }, "binarize the data first");
}

}  // namespace kaldi
