// The calls of rbm-data.h that scale data.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "cudamatrix/rbm/moments.h"
#include "cudamatrix/rbm/rbm-data.h"

namespace kaldi {
namespace {

template <class Row, class Rows>
void Standardize(const Rbm& model, Rows* data) {
  if (!model.HasScaling() || data->NumRows() == 0) return;
  Row factors(model.DataStddevs());
  factors.InvertElements();
  data->AddVecToRows(-1, Row(model.DataMeans()));
  data->MulColsVec(factors);
}

}  // namespace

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
  const Vector<float> means = internal::rbm::ColumnMeans(data);
  Vector<float> stddevs = internal::rbm::ColumnStddevs(data);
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
