// Data for an RBM: rows in host memory. Messages count rows and columns from 1.
#pragma once

#include "cudamatrix/comm/stripes.h"
#include "cudamatrix/rbm/rbm-batches.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

/// Throws, naming the first bad element, unless there are rows, they have this width, and they are
/// finite; for Bernoulli units, from 0 to 1; for spins, -1 or 1; and for categorical units, 0 or 1.
void CheckRbmData(const MatrixBase<float>& data, int32 width, RbmUnits units);

/// Throws unless they are empty, or one for each row, finite, 0 or more, and not all 0.
void CheckRowWeights(const VectorBase<float>& weights, int32 rows);

/// The columns of the model's data. They are fewer than its units if each is a categorical site.
int32 NumDataColumns(const Rbm& model);
/// Checks rows of data, and gives their visible states: scaled, or with a unit for each category.
Matrix<float> UnitsOfData(const Rbm& model, Matrix<float> data);
/// The way back.
Matrix<float> DataOfUnits(const Rbm& model, Matrix<float> units);

/// The visible units that suit the data: categorical for one-hot columns, Bernoulli for other
/// values from 0 to 1, spins for -1 and 1, and else Gaussian.
RbmUnits UnitsToSuit(const MatrixBase<float>& data);

// These apply and undo a model's scaling, if it has one. A constant column gets its value back.
void DataToUnits(const Rbm& model, MatrixBase<float>* data);
void DataToUnits(const Rbm& model, CuMatrixBase<float>* data);
void UnitsToData(const Rbm& model, MatrixBase<float>* units);

/// Gives a model with Gaussian visible units the scaling that standardises `data`. A constant
/// column is only shifted, and the model's columns record its value.
void FitScaling(const MatrixBase<float>& data, Rbm* model);
/// Forgets those of the constants that further data, before scaling, does not keep to.
void KeepConstantsOf(const MatrixBase<float>& data, RbmColumns* columns);

namespace internal::rbm {

/// CheckRbmData, for the values of only some rows.
void CheckRowsOf(const MatrixBase<float>& data, Stripe rows, int32 width, RbmUnits units);
/// Throws unless that row is all 0 or 1.
void CheckBinaryRow(const MatrixBase<float>& data, int32 row);

}  // namespace internal::rbm
}  // namespace kaldi
