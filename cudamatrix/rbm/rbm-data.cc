#include "cudamatrix/rbm/rbm-data.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <set>

#include "base/number-text.h"
#include "cudamatrix/rbm/kinds.h"
#include "util/categories.h"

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

template <class Row, class Rows>
void Standardize(const Rbm& model, Rows* data) {
  if (!model.HasScaling() || data->NumRows() == 0) return;
  Row factors(model.DataStddevs());
  factors.InvertElements();
  data->AddVecToRows(-1, Row(model.DataMeans()));
  data->MulColsVec(factors);
}

/// It is the number of rows if there is none.
int32 FirstRowWithoutOneOn(const MatrixBase<float>& data, int32 first_col, int32 count) {
  int32 row = 0;
  const auto site = [&] { return data.RowData(row) + first_col; };
  while (row < data.NumRows() && std::count(site(), site() + count, 1.0F) == 1) ++row;
  return row;
}

Matrix<float> OneHot(const Rbm& model, const MatrixBase<float>& data) {
  const std::vector<std::vector<float>>& levels = model.Columns().levels;
  if (data.NumRows() > 0 && data.NumCols() != std::ssize(levels)) {
    CUMATRIX_THROW << "row 1 has " << data.NumCols() << " values, and the model has "
                   << levels.size() << " categorical sites";
  }
  CheckRbmData(data, data.NumCols(), RbmUnits::kGaussian);
  Matrix<float> units(data.NumRows(), model.NumVisible());
  for (int32 row = 0; row < data.NumRows(); ++row) {
    float* site = units.RowData(row);
    for (int32 col = 0; col < data.NumCols(); site += levels[col++].size()) {
      const auto level = std::lower_bound(levels[col].begin(), levels[col].end(), data(row, col));
      if (level == levels[col].end() || *level != data(row, col)) {
        CUMATRIX_THROW << "row " << row + 1 << ", column " << col + 1 << " is "
                       << NumberText(data(row, col)) << ", which is none of that column's "
                       << levels[col].size() << " categories";
      }
      site[level - levels[col].begin()] = 1;
    }
  }
  return units;
}

}  // namespace

void CheckRbmData(const MatrixBase<float>& data, int32 width, RbmUnits units) {
  if (data.NumRows() == 0) CUMATRIX_THROW << "the data has no rows";
  if (data.NumCols() != width) {
    CUMATRIX_THROW << "row 1 has " << data.NumCols() << " values, and the model has " << width
                   << " visible units: give each example as one row of " << width;
  }
  const auto check = [&]<class Kind>(int32 row, Kind) {
    CheckRow(
        data, row, [](float x) { return Kind::Takes(x); }, Kind::kRule);
  };
  for (int32 row = 0; row < data.NumRows(); ++row) {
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
  const std::vector<int32>& sites = model.VisibleLayer().NumStates();
  for (int32 site = 0, first = 0; site < std::ssize(sites); first += sites[site++]) {
    const int32 row = FirstRowWithoutOneOn(data, first, sites[site]);
    if (row == data.NumRows()) continue;
    CUMATRIX_THROW << "row " << row + 1 << " needs exactly one 1 in columns " << first + 1 << " to "
                   << first + sites[site] << ", which are one categorical site";
  }
  DataToUnits(model, &data);
  return data;
}

Matrix<float> DataOfUnits(const Rbm& model, Matrix<float> units) {
  const std::vector<std::vector<float>>& levels = model.Columns().levels;
  UnitsToData(model, &units);
  if (levels.empty() || units.NumRows() == 0) return units;
  Matrix<float> data(units.NumRows(), NumDataColumns(model), kUndefined);
  for (int32 row = 0; row < data.NumRows(); ++row) {
    const float* site = units.RowData(row);
    for (int32 col = 0; col < data.NumCols(); site += levels[col++].size())
      data(row, col) = levels[col][std::max_element(site, site + levels[col].size()) - site];
  }
  return data;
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

std::vector<int32> rbm::OneHotSites(const MatrixBase<float>& data) {
  const int32 width = data.NumCols();
  std::vector<int32> sizes;
  std::vector<float> sums(data.NumRows());
  int32 first = 0, rows_on = 0;
  for (int32 col = 0; col < width; ++col) {
    for (int32 row = 0; row < data.NumRows(); ++row) {
      const float value = data.RowData(row)[col];
      sums[row] += value;
      if (!Categorical::Takes(value) || sums[row] > 1) return {};
      rows_on += value == 1 ? 1 : 0;
    }
    if (rows_on < data.NumRows()) continue;
    sizes.push_back(col + 1 - std::exchange(first, col + 1));
    std::fill(sums.begin(), sums.end(), 0);
    rows_on = 0;
  }
  if (sizes.empty() || rows_on > 0) return {};
  sizes.back() += width - first;
  // A state that no row has could belong to either neighbour, and sites of one size are likeliest.
  const auto size = static_cast<int32>(width / sizes.size());
  if (width % sizes.size() != 0) return sizes;
  for (int32 col = 0; col < width; col += size) {
    if (FirstRowWithoutOneOn(data, col, size) < data.NumRows()) return sizes;
  }
  std::fill(sizes.begin(), sizes.end(), size);
  return sizes;
}

Matrix<float> rbm::StatesOfSites(const MatrixBase<float>& data) {
  const std::vector<int32> sites = OneHotSites(data);
  const auto levels =
      sites.empty() ? LevelsOf(data, Matrix<float>()) : std::vector<std::vector<float>>();
  Matrix<float> states(data.NumRows(), static_cast<int32>(sites.size() + levels.size()),
                       kUndefined);
  for (int32 row = 0; row < data.NumRows(); ++row) {
    const float* next = data.RowData(row);
    for (int32 col = 0; col < std::ssize(sites); next += sites[col++])
      states(row, col) = static_cast<float>(std::find(next, next + sites[col], 1.0F) - next);
    for (int32 col = 0; col < std::ssize(levels); ++col) {
      states(row, col) =
          static_cast<float>(std::lower_bound(levels[col].begin(), levels[col].end(), next[col]) -
                             levels[col].begin());
    }
  }
  return states;
}

std::vector<std::vector<float>> rbm::LevelsOf(const MatrixBase<float>& data,
                                              const MatrixBase<float>& more) {
  std::vector<std::vector<float>> levels;
  for (int32 col = 0; col < data.NumCols(); ++col) {
    std::set<float> seen;
    for (const MatrixBase<float>* rows : {&data, &more}) {
      for (int32 row = 0; row < rows->NumRows() && col < rows->NumCols(); ++row) {
        if (std::isfinite((*rows)(row, col))) seen.insert((*rows)(row, col));
        if (std::ssize(seen) <= kMostSymbols) continue;
        CUMATRIX_THROW << "column " << col + 1 << " has over " << kMostSymbols
                       << " different values, which is the limit for a categorical site";
      }
    }
    levels.emplace_back(seen.begin(), seen.end());
  }
  return levels;
}

void rbm::CheckBinaryRow(const MatrixBase<float>& data, int32 row) {
  CheckRow(
      data, row, [](float x) { return x == 0 || x == 1; }, "binarize the data first");
}

Vector<float> rbm::ColumnMeans(const MatrixBase<float>& data, const VectorBase<float>& weights) {
  const CuRepeatable repeatable;
  Vector<float> means(data.NumCols(), kUndefined);
  weights.Dim() == 0 ? means.AddRowSumMat(1 / static_cast<float>(data.NumRows()), data, 0)
                     : means.AddMatVec(1 / weights.Sum(), data, kTrans, weights, 0);
  return means;
}

Vector<float> rbm::ColumnStddevs(const MatrixBase<float>& data, const VectorBase<float>& weights) {
  const Vector<float> means = ColumnMeans(data, weights);
  std::vector<double> squares(data.NumCols());
  double total = 0;
  for (int32 row = 0; row < data.NumRows(); ++row) {
    const double weight = weights.Dim() == 0 ? 1 : weights(row);
    total += weight;
    for (int32 col = 0; col < data.NumCols(); ++col) {
      const double gap = double{data.RowData(row)[col]} - means.Data()[col];
      squares[col] += weight * gap * gap;
    }
  }
  Vector<float> stddevs(data.NumCols());
  for (int32 col = 0; col < data.NumCols(); ++col)
    stddevs(col) = static_cast<float>(std::sqrt(squares[col] / total));
  return stddevs;
}

void DataToUnits(const Rbm& model, MatrixBase<float>* data) {
  Standardize<Vector<float>>(model, data);
}

void DataToUnits(const Rbm& model, CuMatrixBase<float>* data) {
  Standardize<CuVector<float>>(model, data);
}

void UnitsToData(const Rbm& model, MatrixBase<float>* units) {
  if (units->NumRows() == 0) return;
  if (model.HasScaling()) {
    units->MulColsVec(Vector<float>(model.DataStddevs()));
    units->AddVecToRows(1, Vector<float>(model.DataMeans()));
  }
  for (const auto& [col, value] : model.Columns().constants) units->ColRange(col, 1).Set(value);
}

void FitScaling(const MatrixBase<float>& data, Rbm* model) {
  CheckRbmData(data, model->NumVisible(), RbmUnits::kGaussian);
  const Vector<float> means = rbm::ColumnMeans(data);
  Vector<float> stddevs = ColumnStddevs(data, Vector<float>());
  RbmColumns columns{model->Columns().names, {}};
  for (int32 col = 0; col < data.NumCols(); ++col) {
    const bool is_constant =
        stddevs(col) <= std::max(4 * FLT_EPSILON * std::abs(means(col)), FLT_MIN);
    if (!is_constant) continue;
    stddevs(col) = 1;
    columns.constants[col] = data(0, col);
  }
  model->SetScaling(CuVector<float>(means), CuVector<float>(stddevs));
  model->SetColumns(std::move(columns));
}

void KeepConstantsOf(const MatrixBase<float>& data, RbmColumns* columns) {
  std::erase_if(columns->constants, [&](const auto& constant) {
    int32 row = 0;
    while (row < data.NumRows() && data(row, constant.first) == constant.second) ++row;
    return row < data.NumRows();
  });
}

}  // namespace kaldi
