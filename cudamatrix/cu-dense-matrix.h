// Matrices on the selected device. They share their members with the host matrices: see
// matrix/matrix-members.h.
#pragma once

#include <vector>

#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-common.h"
#include "cudamatrix/cu-dense-vector.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/cu-matrixdim.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// The base class of CuMatrix and CuSubMatrix, and so the type that functions take. The members
/// below are those that only Cu matrices have.
template <class Real>
class CuMatrixBase : public internal::MatrixMembers<internal::CuTraits, Real> {
 public:
  /// The rows, columns and stride, in the form that kernels and C code take.
  ::MatrixDim Dim() const { return {this->NumRows(), this->NumCols(), this->Stride()}; }

  /// Whether the squares of the elements of `Y - I` sum to at most `tolerance * NumRows()`.
  bool IsUnit(Real tolerance = 0.001) const {
    return this->DistanceFromUnit(2) <= std::sqrt(double{tolerance} * this->NumRows());
  }

  /// # The maximum of each row

  /// Resizes `columns`, and gives it the lowest column that holds each row's maximum. That is -1
  /// for a row that has only NaN or minus infinity.
  void FindRowMaxId(CuArray<int32>* columns) const;

  /// # Cross-entropy

  /// Turns a matrix of posteriors into the derivative of the cross-entropy, by subtracting 1 at
  /// `(r, targets[r])` in each row. `log_posteriors` is resized, and receives the logarithm of the
  /// posterior that was there, which is first floored at 1e-20. A target of -1 counts as a
  /// posterior of 0.
  void DiffXent(const CuArrayBase<int32>& targets, CuVector<Real>* log_posteriors);

  /// # Listed elements of a Cu matrix
  ///
  /// A list that is a `std::vector` is checked first, and an element outside the matrix throws. A
  /// GPU adds to a repeated element in no fixed order, except in a repeatable scope.

  /// Adds `alpha * weight` at the row and column of each element of the list.
  void AddElements(Real alpha, const std::vector<MatrixElement<Real>>& elements);
  /// Y(indexes[i]) += alpha * values[i]
  /// `values` may point to host or GPU memory.
  void AddElements(Real alpha, const CuArrayBase<Int32Pair>& indexes, const Real* values);
  /// values[i] = Y(indexes[i])
  /// `values` may point to host or GPU memory.
  void Lookup(const std::vector<Int32Pair>& indexes, Real* values) const;
  void Lookup(const CuArrayBase<Int32Pair>& indexes, Real* values) const;

  /// # Dense matrices with block-diagonal ones

  /// Y = X, or its transpose
  void CopyFromBlock(const CuBlockMatrix<Real>& x, MatrixTransposeType trans = kNoTrans);
  /// Y = alpha * A * B + beta * Y
  void AddMatBlock(Real alpha, const CuMatrixBase& a, MatrixTransposeType trans_a,
                   const CuBlockMatrix<Real>& b, MatrixTransposeType trans_b, Real beta);

  /// # A Cu matrix as a host matrix

  /// A host view of this matrix. It throws if the matrix is on a GPU. Like any view, it is valid
  /// until the matrix is resized.
  MatrixBase<Real>& Mat() { return host_view_.Of("Mat", this->span_); }
  const MatrixBase<Real>& Mat() const { return host_view_.Of("Mat", this->span_); }

 protected:
  using internal::MatrixMembers<internal::CuTraits, Real>::MatrixMembers;
  CuMatrixBase(const CuMatrixBase&) = default;

 private:
  internal::HostView<SubMatrix<Real>> host_view_;
};

/// A matrix that owns its memory, on the device that was selected when that was allocated.
template <class Real>
class CuMatrix : public internal::MatrixOwner<internal::CuTraits, Real> {
 public:
  using internal::MatrixOwner<internal::CuTraits, Real>::MatrixOwner;
  using internal::MatrixOwner<internal::CuTraits, Real>::operator=;
  CuMatrix() = default;
  /// Expands a block-diagonal matrix, or its transpose.
  explicit CuMatrix(const CuBlockMatrix<Real>& x, MatrixTransposeType trans = kNoTrans) {
    this->Resize(trans == kTrans ? x.NumCols() : x.NumRows(),
                 trans == kTrans ? x.NumRows() : x.NumCols(), kUndefined);
    this->CopyFromBlock(x, trans);
  }

  /// # Weighted log-probabilities

  /// For each listed element, with p the value of `probs` there, it adds `weight / p` to this
  /// matrix. `total_objective` receives the sum of `weight * log(p)`, and `total_weight` the sum of
  /// the weights. Each p is floored at 1e-20.
  void CompObjfAndDeriv(const std::vector<MatrixElement<Real>>& elements,
                        const CuMatrixBase<Real>& probs, Real* total_objective, Real* total_weight);
};

/// A view of a Cu matrix, or of your own memory. It owns nothing.
template <class Real>
class CuSubMatrix : public internal::MatrixWindow<internal::CuTraits, Real> {
 public:
  using internal::MatrixWindow<internal::CuTraits, Real>::MatrixWindow;

  /// Wraps your own memory on the named device, which need not be selected. It opens that GPU, and
  /// throws if the memory is somewhere else.
  CuSubMatrix(const Real* data, MatrixIndexT num_rows, MatrixIndexT num_cols, MatrixIndexT stride,
              CuGpuId device)
      : CuSubMatrix(internal::CallersMatrix(
            data, num_rows, num_cols, stride,
            internal::CuTraits::NamedDevice(device.number, num_rows == 0 ? nullptr : data))) {}
};

/// C[i] = alpha * A[i] * B[i] + beta * C[i]
/// It is AddMatMat for each triple of the three lists, and uses the same libraries. No output may
/// overlap any other matrix. On a GPU, products that have the same shapes and strides take one
/// call.
template <class Real>
void AddMatMatBatched(internal::NotDeduced<Real> alpha, const std::vector<CuSubMatrix<Real>*>& c,
                      const std::vector<CuSubMatrix<Real>*>& a, MatrixTransposeType trans_a,
                      const std::vector<CuSubMatrix<Real>*>& b, MatrixTransposeType trans_b,
                      internal::NotDeduced<Real> beta) {
  internal::Functions<internal::CuTraits, Real>::MultiplyEach(alpha, c, a, trans_a, b, trans_b,
                                                              beta);
}

// Inherited constructors deduce nothing by themselves.
template <class Real, class... Rest>
CuMatrix(const CuMatrixBase<Real>&, Rest...) -> CuMatrix<Real>;
template <class Real, class... Rest>
CuSubMatrix(const CuMatrixBase<Real>&, MatrixIndexT, Rest...) -> CuSubMatrix<Real>;
template <class Real, class... Rest>
CuSubMatrix(const Real*, Rest...) -> CuSubMatrix<Real>;

}  // namespace kaldi
