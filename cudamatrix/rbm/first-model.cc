#include "cudamatrix/rbm/first-model.h"

#include <numeric>

#include "cudamatrix/rbm/one-hot.h"
#include "cudamatrix/rbm/rbm-data.h"

namespace kaldi::internal::rbm {
namespace {

RbmLayer CategoricalLayerFor(const RbmFitData& data, RbmColumns* columns) {
  columns->alphabets = data.alphabets;
  columns->is_alignment = data.is_alignment;
  for (const std::vector<std::string>& alphabet : data.alphabets) {
    std::vector<float>& levels = columns->levels.emplace_back(alphabet.size());
    std::iota(levels.begin(), levels.end(), 0.0F);
  }
  if (data.alphabets.empty()) {
    if (const std::vector<int32> sites = OneHotSites(data.rows); !sites.empty())
      return RbmLayer(sites);
    columns->levels = LevelsOf(data.rows, data.held_out);
  }
  std::vector<int32> sites;
  sites.reserve(columns->levels.size());
  for (const std::vector<float>& levels : columns->levels)
    sites.push_back(static_cast<int32>(levels.size()));
  return RbmLayer(sites);
}

RbmLayer HiddenLayerFor(RbmUnits visible_units, const RbmFitOptions& options) {
  const RbmUnits units = options.hidden_units.value_or(
      visible_units == RbmUnits::kCategorical ? RbmUnits::kDrelu : RbmUnits::kBernoulli);
  if (units != RbmUnits::kCategorical) return {options.num_hidden, units};
  CheckLength("an RBM's layer", int64{options.num_hidden} * options.hidden_states);
  return RbmLayer(std::vector<int32>(options.num_hidden, options.hidden_states));
}

}  // namespace

Rbm ModelToSuit(const RbmFitData& data, const RbmFitOptions& options) {
  const Matrix<float>& rows = data.rows;
  CheckRbmData(rows, rows.NumCols(), RbmUnits::kGaussian);
  const RbmUnits units = options.visible_units    ? *options.visible_units
                         : data.alphabets.empty() ? UnitsToSuit(rows)
                                                  : RbmUnits::kCategorical;
  if (!data.alphabets.empty() && units != RbmUnits::kCategorical) {
    CUMATRIX_THROW << "the data is text, which needs categorical units, not "
                   << RbmUnitsFullName(units) << " ones";
  }
  RbmColumns columns{data.column_names, {}};
  Rbm model(units == RbmUnits::kCategorical ? CategoricalLayerFor(data, &columns)
                                            : RbmLayer(rows.NumCols(), units),
            HiddenLayerFor(units, options));
  const bool is_gaussian = units == RbmUnits::kGaussian;
  for (int32 col = 0; is_gaussian && col < rows.NumCols(); ++col)
    columns.constants[col] = rows(0, col);
  KeepConstantsOf(rows, &columns);
  model.SetColumns(std::move(columns));
  if (is_gaussian && options.standardize) FitScaling(rows, &model);
  return model;
}

Rbm ModelAdopting(const RbmFitData& data, Rbm model) {
  CheckRbmData(data.rows, NumDataColumns(model), RbmUnits::kGaussian);
  RbmColumns columns = model.Columns();
  if (columns.names.empty()) columns.names = data.column_names;
  if (!data.column_names.empty() && data.column_names != columns.names)
    CUMATRIX_THROW << "the data's columns must have the names of the first model's, in its order";
  if (!data.alphabets.empty() && data.alphabets != columns.alphabets)
    CUMATRIX_THROW << "the data's columns must have the alphabets of the first model's";
  KeepConstantsOf(data.rows, &columns);
  model.SetColumns(std::move(columns));
  return model;
}

}  // namespace kaldi::internal::rbm
