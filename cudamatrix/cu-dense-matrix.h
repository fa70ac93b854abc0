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

/// What functions take: a CuMatrix or a CuSubMatrix.
template <class Real>
class CuMatrixBase : public internal::MatrixMembers<internal::CuTraits, Real> {
 public:
  ::MatrixDim Dim() const { return {this->NumRows(), this->NumCols(), this->Stride()}; }

  /// Whether the squares of Y - I sum to at most `tolerance` per row.
  bool IsUnit(Real tolerance = 0.001) const {
    return this->DistanceFromUnit(2) <= std::sqrt(double{tolerance} * this->NumRows());
  }

  /// columns(r) = the lowest column with row r's maximum, or -1 if the row is all NaN or minus
  /// infinity. It is resized.
  void FindRowMaxId(CuArray<int32>* columns) const;
  /// For Y of posteriors: log_posteriors(r) = log(max(Y(r, targets[r]), 1e-20)), and then that
  /// element loses 1. The vector is resized. A target outside the row counts as a posterior of 0.
  void DiffXent(const CuArrayBase<int32>& targets, CuVector<Real>* log_posteriors);

  // An element outside the matrix throws if it is in a std::vector. In an array it is skipped, or
  // read as 0. A GPU adds repeated elements in no fixed order.
  /// Y(row, column) += alpha * weight
  void AddElements(Real alpha, const std::vector<MatrixElement<Real>>& elements);
  /// Y(indexes[i]) += alpha * values[i]. The values may be on the host or the GPU.
  void AddElements(Real alpha, const CuArrayBase<Int32Pair>& indexes, const Real* values);
  /// values[i] = Y(indexes[i]), likewise
  void Lookup(const std::vector<Int32Pair>& indexes, Real* values) const;
  void Lookup(const CuArrayBase<Int32Pair>& indexes, Real* values) const;

  /// Y = X or its transpose
  void CopyFromBlock(const CuBlockMatrix<Real>& x, MatrixTransposeType trans = kNoTrans);
  /// Y = alpha * A * B + beta * Y, with A or B transposed as marked
  void AddMatBlock(Real alpha, const CuMatrixBase& a, MatrixTransposeType trans_a,
                   const CuBlockMatrix<Real>& b, MatrixTransposeType trans_b, Real beta);

  /// This matrix as a host one. Throws if it is on a GPU. Like any view, it ends with a resize.
  MatrixBase<Real>& Mat() { return host_view_.Of("Mat", this->span_); }
  const MatrixBase<Real>& Mat() const { return host_view_.Of("Mat", this->span_); }

 protected:
  using internal::MatrixMembers<internal::CuTraits, Real>::MatrixMembers;
  CuMatrixBase(const CuMatrixBase&) = default;

 private:
  internal::HostView<SubMatrix<Real>> host_view_;
};

template <class Real>
class CuMatrix : public internal::MatrixOwner<internal::CuTraits, Real> {
 public:
  using internal::MatrixOwner<internal::CuTraits, Real>::MatrixOwner;
  using internal::MatrixOwner<internal::CuTraits, Real>::operator=;
  CuMatrix() = default;
  explicit CuMatrix(const CuBlockMatrix<Real>& x, MatrixTransposeType trans = kNoTrans) {
    this->Resize(trans == kTrans ? x.NumCols() : x.NumRows(),
                 trans == kTrans ? x.NumRows() : x.NumCols(), kUndefined);
    this->CopyFromBlock(x, trans);
  }

  /// For each element, with p its place in `probs`: Y(row, column) += weight / p. Gives the sums of
  /// weight * log(p) and of the weights. A p below 1e-20 counts as that.
  void CompObjfAndDeriv(const std::vector<MatrixElement<Real>>& elements,
                        const CuMatrixBase<Real>& probs, Real* total_objective, Real* total_weight);
};

template <class Real>
class CuSubMatrix : public internal::MatrixWindow<internal::CuTraits, Real> {
 public:
  using internal::MatrixWindow<internal::CuTraits, Real>::MatrixWindow;

  /// Wraps the caller's memory on that device, which need not be selected.
  CuSubMatrix(const Real* data, MatrixIndexT num_rows, MatrixIndexT num_cols, MatrixIndexT stride,
              CuGpuId device)
      : CuSubMatrix(internal::CallersMatrix(
            data, num_rows, num_cols, stride,
            internal::CuTraits::NamedDevice(device.number, num_rows == 0 ? nullptr : data))) {}
};

/// C[i] = alpha * A[i] * B[i] + beta * C[i], with A or B transposed as marked. Products of one
/// shape and stride take one call on a GPU.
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
