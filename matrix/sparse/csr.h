// Compressed sparse rows on any device: the form in which sparse matrices meet dense ones.
#pragma once

#include "kernels/ops/sparse.h"
#include "matrix/device.h"
#include "matrix/run.h"
#include "matrix/sparse-matrix.h"
#include "matrix/sparse/outline.h"

namespace kaldi::internal {

/// Its columns are in range, and rise within each row.
template <class Real>
class Csr {
 public:
  /// 0 x 0, on no device.
  Csr() = default;
  /// Uninitialised.
  Csr(const Device& device, int32 rows, int32 cols, int64 elements);
  /// On the CPU.
  template <class OtherReal>
  explicit Csr(const SparseMatrix<OtherReal>& x);

  int32 NumRows() const { return rows_; }
  int32 NumCols() const { return cols_; }
  const Device* Where() const { return starts_.span.device; }
  const Span<int32>& Starts() const { return starts_.span; }
  const Span<Real>& Values() const { return values_.span; }
  op::SparseRows<Real> Rows() const {
    return {rows_, starts_.span.data, columns_.span.data, values_.span.data, !IsOnGpu(Where())};
  }
  /// One position for each piece of Rows().
  Job Pieces(const char* call) const {
    return {Where(), {1, Rows().piece_is_row ? rows_ : Values().cols}, call};
  }

  Csr CopyOn(const Device& device) const;
  /// Copies only if it is not there already.
  Csr MoveTo(const Device& device) &&;
  /// On the same device, but made on the CPU.
  Csr Transpose() const;
  SparseMatrix<Real> ToSparseMatrix() const;

 private:
  int32 rows_ = 0, cols_ = 0;
  Storage<int32> starts_, columns_;
  Storage<Real> values_;
};

/// What the members of dense matrices take. CuSparseMatrix has its own.
template <class Real>
Csr<Real> CsrOf(const SparseMatrix<Real>& x, MatrixTransposeType trans) {
  return trans == kTrans ? Csr<Real>(x).Transpose() : Csr<Real>(x);
}

/// Y += alpha * X, or its transpose
template <class Traits, class Real, class From>
void AddCsr(const char* call, Real alpha, const Csr<From>& x, MatrixTransposeType trans,
            const Span<Real>& y) {
  CheckSameShape(call, y, Outline(x, trans));
  CheckSameDevice(call, y, Outline(x, trans, x.Where()));
  ForEachPosition<Traits>(x.Pieces(call),
                          op::AddSparse<Real, From>{alpha, x.Rows(), {y, trans == kTrans}});
}

/// Y = X or its transpose, from any device
template <class Traits, class Real, class From>
void CopyCsr(const char* call, const Csr<From>& x, MatrixTransposeType trans, const Span<Real>& y) {
  CheckSameShape(call, y, Outline(x, trans));
  if (y.Empty()) return;
  if (!AreSameDevice(x.Where(), y.device)) {
    return CopyCsr<Traits>(call, x.CopyOn(*y.device), trans, y);
  }
  typename Traits::template SubMatrix<Real>(y).SetZero();
  AddCsr<Traits>(call, Real{1}, x, trans, y);
}

/// y = the stored values, from any device
template <class Real, class AnyVector>
void CopyCsrValues(const Csr<Real>& x, AnyVector* y) {
  if (y->Dim() != x.Values().Size()) {
    CUMATRIX_THROW << "CopyElementsToVec: " << x.Values().Size() << " stored elements do not match "
                   << Layout(SpanOf(*y));
  }
  CopyBytes(SpanOf(*y), x.Values());
}

/// The trace of A * B, with B transposed as marked.
template <class Traits, class Real>
Real TraceWithCsr(const Span<Real>& a, const Csr<Real>& b, MatrixTransposeType trans) {
  const Layout right = Outline(b, trans, b.Where());
  if (a.cols != right.Shape().rows || a.rows != right.Shape().cols) {
    CUMATRIX_THROW << "TraceMatSmat: " << Layout(a) << " times " << right << " is not square";
  }
  CheckSameDevice("TraceMatSmat", a, right);
  op::DotWithSparse<Real> dot{{}, {a, trans == kNoTrans}, b.Rows()};
  Job pieces = b.Pieces("TraceMatSmat");
  if (CuRepeatable::IsOn()) {  // Both devices then add the same terms.
    dot.b.piece_is_row = false;
    pieces.extent.cols = b.Values().cols;
  }
  return static_cast<Real>(TotalOver<Traits>(pieces, dot, SingleCoordinates{}));
}

}  // namespace kaldi::internal
