/// # Tensor operations
///
/// A tensor is a stack of slices of N x N x N, held as a matrix of N columns: `y_p[i, j, k]` is in
/// row `(p * N + i) * N + j` and column k. A stack of N x N matrices has them one below the other.
/// Both are the layouts of NumPy arrays. All arguments must be on one device.
#pragma once

#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi {

/// An axis of a slice. A stack of matrices that lacks one axis is indexed by the other two, in
/// order.
enum class TensorAxis { kI, kJ, kK };

/// A stack of `matrices`, which is repeated along the axis `repeated_along` and added to a tensor
/// before it is reduced. By default nothing is added.
template <class Real>
struct TensorAddend {
  const CuMatrixBase<Real>* matrices = nullptr;
  TensorAxis repeated_along = TensorAxis::kK;
};

/// The minimum of `z = tensor + addend` along an axis, as a stack of matrices. This and the next
/// two skip NaN.
template <class Real>
void TensorMin(const CuMatrixBase<Real>& tensor, TensorAxis axis, CuMatrixBase<Real>* minima,
               const TensorAddend<Real>& addend = {});

/// The lowest index of each minimum, or -1 if nothing is below infinity. `indexes` is resized.
template <class Real>
void TensorArgMin(const CuMatrixBase<Real>& tensor, TensorAxis axis, CuArray<int32>* indexes,
                  const TensorAddend<Real>& addend = {});

/// The soft minimum, `-T * log(sum(exp(-z / T)))`. At a temperature of 0 it is the minimum.
template <class Real>
void TensorSoftMin(const CuMatrixBase<Real>& tensor, TensorAxis axis,
                   internal::NotDeduced<Real> temperature, CuMatrixBase<Real>* minima,
                   const TensorAddend<Real>& addend = {});

/// Adds or subtracts a stack of matrices, repeated along an axis. An infinite entry of the tensor
/// stays infinite.
template <class Real>
void TensorAdd(const CuMatrixBase<Real>& matrices, TensorAxis axis, CuMatrixBase<Real>* tensor);
template <class Real>
void TensorSubtract(const CuMatrixBase<Real>& matrices, TensorAxis axis,
                    CuMatrixBase<Real>* tensor);

/// # Steps of the classic dual ascent
///
/// For K frames there are K - 2 slices of triplets, y, and K - 1 matrices of slacks, S. Together
/// these steps move cost about, but change no solution's total.

/// y_p[i, j, k] += S_p[i, j]
/// The last slice also gains the last slacks, `S[j, k]`.
template <class Real>
void TransferCosts(const CuMatrixBase<Real>& slacks, CuMatrixBase<Real>* triplets);

/// Shifts cost between the lines `y_p[:, j, k]` and `y_{p+1}[j, k, :]`, so that the first has 0.56
/// of the sum of their minima. It does so for even p, and then for odd p.
template <class Real>
void UpdateMultipliers(CuMatrixBase<Real>* triplets);

/// Sets `S_p[i, j]` to the minimum over k, and subtracts that from `y_p`. The last slacks then take
/// the minimum over i in the same way.
template <class Real>
void ReduceCosts(CuMatrixBase<Real>* triplets, CuMatrixBase<Real>* slacks);

}  // namespace kaldi
