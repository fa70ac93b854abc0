// Categorical data, with a column for each site or with one for each of a site's states.
#pragma once

#include <vector>

#include "cudamatrix/rbm/rbm.h"

namespace kaldi::internal::rbm {

/// Checks data that has a column for each of the model's sites, and gives a unit for each category.
Matrix<float> OneHot(const Rbm& model, const MatrixBase<float>& data);
/// The way back.
Matrix<float> CategoriesOf(const Rbm& model, const MatrixBase<float>& units);
/// Throws unless each run of columns of these sizes has exactly one 1 in each row.
void CheckOneHot(const MatrixBase<float>& data, const std::vector<int32>& sites);

/// The sizes of the runs of columns that have exactly one 1 in each row, or nothing if the data is
/// not made of such runs.
std::vector<int32> OneHotSites(const MatrixBase<float>& data);
/// A column for each site of one-hot or categorical data, with the number of its state.
Matrix<float> StatesOfSites(const MatrixBase<float>& data);
/// The values that each column has in either matrix, in rising order. `more` may be empty.
std::vector<std::vector<float>> LevelsOf(const MatrixBase<float>& data,
                                         const MatrixBase<float>& more);

}  // namespace kaldi::internal::rbm
