#include "cudamatrix/rbm/one-hot.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/number-text.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "util/categories.h"

namespace kaldi::internal::rbm {
namespace {

/// It is the number of rows if there is none.
int32 FirstRowWithoutOneOn(const MatrixBase<float>& data, int32 first_col, int32 count) {
  int32 row = 0;
  const auto site = [&] { return data.RowData(row) + first_col; };
  while (row < data.NumRows() && std::count(site(), site() + count, 1.0F) == 1) ++row;
  return row;
}

}  // namespace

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

Matrix<float> CategoriesOf(const Rbm& model, const MatrixBase<float>& units) {
  const std::vector<std::vector<float>>& levels = model.Columns().levels;
  Matrix<float> data(units.NumRows(), NumDataColumns(model), kUndefined);
  for (int32 row = 0; row < data.NumRows(); ++row) {
    const float* site = units.RowData(row);
    for (int32 col = 0; col < data.NumCols(); site += levels[col++].size())
      data(row, col) = levels[col][std::max_element(site, site + levels[col].size()) - site];
  }
  return data;
}

void CheckOneHot(const MatrixBase<float>& data, const std::vector<int32>& sites) {
  for (int32 site = 0, first = 0; site < std::ssize(sites); first += sites[site++]) {
    const int32 row = FirstRowWithoutOneOn(data, first, sites[site]);
    if (row == data.NumRows()) continue;
    CUMATRIX_THROW << "row " << row + 1 << " needs exactly one 1 in columns " << first + 1 << " to "
                   << first + sites[site] << ", which are one categorical site";
  }
}

std::vector<int32> OneHotSites(const MatrixBase<float>& data) {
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

Matrix<float> StatesOfSites(const MatrixBase<float>& data) {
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

std::vector<std::vector<float>> LevelsOf(const MatrixBase<float>& data,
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

}  // namespace kaldi::internal::rbm
