// Data for an RBM: rows in host memory.
#pragma once

#include "cudamatrix/comm/stripes.h"
#include "cudamatrix/rbm/rbm-batches.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

/// # Preparing data
///
/// Error messages count rows and columns from 1.

/// Throws, naming the first bad element, unless there are rows of this width and all values are
/// finite. Bernoulli units also need values from 0 to 1, spins need -1 or 1, and categorical units
/// need 0 or 1.
void CheckRbmData(const MatrixBase<float>& data, int32 width, RbmUnits units);

/// Throws unless the weights are empty, or there is one for each row. They must be finite, not
/// negative, and not all 0.
void CheckRowWeights(const VectorBase<float>& weights, int32 rows);

/// The number of columns in the model's data. It is less than the number of visible units if each
/// column is a categorical site.
int32 NumDataColumns(const Rbm& model);
/// Checks rows of data, and converts them to visible states: scaled, or one-hot encoded.
Matrix<float> UnitsOfData(const Rbm& model, Matrix<float> data);
/// Converts visible states back to data.
Matrix<float> DataOfUnits(const Rbm& model, Matrix<float> units);

/// The kind of visible unit that suits the data: categorical for one-hot columns, Bernoulli for
/// other values from 0 to 1, spins for -1 and 1, and otherwise Gaussian.
RbmUnits UnitsToSuit(const MatrixBase<float>& data);

/// These apply or undo a model's scaling in place, if it has one. Undoing it gives a constant
/// column its value back.
void DataToUnits(const Rbm& model, MatrixBase<float>* data);
void DataToUnits(const Rbm& model, CuMatrixBase<float>* data);
void UnitsToData(const Rbm& model, MatrixBase<float>* units);

/// Gives a model with Gaussian visible units the scaling that standardises `data`. A constant
/// column is only shifted, and the model's columns record its value.
void FitScaling(const MatrixBase<float>& data, Rbm* model);
/// Forgets each recorded constant that further data, before scaling, does not share.
void KeepConstantsOf(const MatrixBase<float>& data, RbmColumns* columns);

namespace internal::rbm {

/// CheckRbmData, for the values of only some rows.
void CheckRowsOf(const MatrixBase<float>& data, Stripe rows, int32 width, RbmUnits units);
/// Throws unless that row is all 0 or 1.
void CheckBinaryRow(const MatrixBase<float>& data, int32 row);

}  // namespace internal::rbm
}  // namespace kaldi
