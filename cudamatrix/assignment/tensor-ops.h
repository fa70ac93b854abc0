// Operations on a stack of S slices of N x N x N, held as a matrix of N columns: y_p[i, j, k] is in
// row (p N + i) N + j and column k. A stack of S matrices of N x N has them one below the other.
// Both are the layouts of NumPy arrays. All arguments are on one device.
#pragma once

#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi {

/// A stack of matrices that lacks one axis is indexed by the other two, in their order.
enum class TensorAxis { kI, kJ, kK };

/// A stack of matrices, repeated along an axis. The default is zero.
template <class Real>
struct TensorAddend {
  const CuMatrixBase<Real>* matrices = nullptr;
  TensorAxis repeated_along = TensorAxis::kK;
};

// These reduce z = tensor + addend along an axis, to a stack of matrices. They skip NaN.

template <class Real>
void TensorMin(const CuMatrixBase<Real>& tensor, TensorAxis axis, CuMatrixBase<Real>* minima,
               const TensorAddend<Real>& addend = {});

/// The lowest index of each minimum, or -1 if nothing is below infinity. The array is resized.
template <class Real>
void TensorArgMin(const CuMatrixBase<Real>& tensor, TensorAxis axis, CuArray<int32>* indexes,
                  const TensorAddend<Real>& addend = {});

/// -T log sum exp(-z / T), which is the minimum for T = 0.
template <class Real>
void TensorSoftMin(const CuMatrixBase<Real>& tensor, TensorAxis axis,
                   internal::NotDeduced<Real> temperature, CuMatrixBase<Real>* minima,
                   const TensorAddend<Real>& addend = {});

// These repeat a stack of matrices along an axis. An infinite entry of the tensor stays infinite.

template <class Real>
void TensorAdd(const CuMatrixBase<Real>& matrices, TensorAxis axis, CuMatrixBase<Real>* tensor);
template <class Real>
void TensorSubtract(const CuMatrixBase<Real>& matrices, TensorAxis axis,
                    CuMatrixBase<Real>* tensor);

// The steps of the classic dual ascent, for K frames: K - 2 slices of triplets, and K - 1 matrices
// of slacks. They move cost about, and change no solution's total.

/// y_p[i, j, k] += S_p[i, j]. The last slice also gains the last slacks, S[j, k].
template <class Real>
void TransferCosts(const CuMatrixBase<Real>& slacks, CuMatrixBase<Real>* triplets);

/// Shifts cost between the whole lines y_p[:, j, k] and y_{p+1}[j, k, :], so that the first has
/// 0.56 of the sum of their minima: for even p, and then for odd p.
template <class Real>
void UpdateMultipliers(CuMatrixBase<Real>* triplets);

/// S_p[i, j] = the minimum over k, which y_p loses. The last slacks then take the minimum over i.
template <class Real>
void ReduceCosts(CuMatrixBase<Real>* triplets, CuMatrixBase<Real>* slacks);

}  // namespace kaldi
