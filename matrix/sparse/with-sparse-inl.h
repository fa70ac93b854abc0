// Definitions for with-sparse.h, and GeneralMatrix's ways to a dense matrix, compiled for the
// host and for the Cu classes.
#pragma once

#include "base/integer-math.h"
#include "matrix/sparse/blocks.h"
#include "matrix/sparse/csr.h"
#include "matrix/sparse/with-sparse.h"

namespace kaldi::internal {

/// Y = X or its transpose
template <class Traits, class Real>
void CopyGeneral(const char* call, const GeneralMatrix& x, MatrixTransposeType trans,
                 const Span<Real>& y) {
  CheckSameShape(call, y, Outline(x, trans));
  if (x.Type() == kSparseMatrix) {
    CopyCsr<Traits>(call, Csr<Real>(x.GetSparseMatrix()), trans, y);
  } else if (x.Type() == kCompressedMatrix) {
    CopyCompressed<Traits>(call, x.GetCompressedMatrix(), trans, y);
  } else if (IsOnGpu(y.device)) {
    ForEachBlock<Traits>(y, trans, [&](int32 row, int32 rows, int32 col, int32 cols, auto part) {
      part.CopyFromMat(x.GetFullMatrix().Range(row, rows, col, cols), trans);
    });
  } else {
    SubMatrix<Real>(y).CopyFromMat(x.GetFullMatrix(), trans);
  }
}

/// Y += alpha * X, or its transpose
template <class Traits>
void AddGeneral(BaseFloat alpha, const GeneralMatrix& x, MatrixTransposeType trans,
                const Span<BaseFloat>& y) {
  constexpr const char* kCall = "AddToMat";
  CheckSameShape(kCall, y, Outline(x, trans));
  if (y.Empty()) return;
  if (x.Type() == kSparseMatrix) {
    return AddCsr<Traits>(kCall, alpha, Csr<BaseFloat>(x.GetSparseMatrix()).MoveTo(*y.device),
                          trans, y);
  }
  if (x.Type() == kFullMatrix && !IsOnGpu(y.device)) {
    return SubMatrix<BaseFloat>(y).AddMat(alpha, x.GetFullMatrix(), trans);
  }
  ForEachBlock<Traits>(y, trans, [&](int32 row, int32 rows, int32 col, int32 cols, auto part) {
    const Storage<BaseFloat> storage(kCall, IsOnGpu(y.device) ? *y.device : CpuDevice(), rows,
                                     cols);
    decltype(part) block(storage.span);
    x.Type() == kFullMatrix
        ? block.CopyFromMat(x.GetFullMatrix().Range(row, rows, col, cols))
        : block.CopyFromMat(DecodedBlock<BaseFloat>(x.GetCompressedMatrix(), row, rows, col, cols));
    part.AddMat(alpha, block, trans);
  });
}

/// Y = alpha * the product + beta * Y, with S on kSide of X and transposed as marked.
template <class Traits, op::Side kSide, class Real, class Sparse>
void MultiplySparse(const char* call, Real alpha, const Sparse& s, MatrixTransposeType trans,
                    const Span<Real>& x, Real beta, const Span<Real>& y) {
  constexpr bool kLeft = kSide == op::Side::kLeft;
  const Layout sparse = Outline(s, trans, y.device), dense = x;
  CheckChain(call, {kLeft ? sparse : dense, kLeft ? dense : sparse}, y);
  CheckSeparate(call, y, x);
  if (y.Empty()) return;
  // A result gathers a row of the left factor, or a column of the right one.
  const Csr<Real>& lines = CsrOf(s, kLeft == (trans == kTrans) ? kTrans : kNoTrans);
  CheckSameDevice(call, y, Outline(s, trans, lines.Where()));
  Extent strips = y.Shape();
  int64& along = kLeft ? strips.cols : strips.rows;
  along = DivideRoundingUp(along, IsOnGpu(y.device) ? op::kGpuStrip<kSide> : op::kCpuStrip<kSide>);
  ForEachPosition<Traits>({y.device, strips, call},
                          op::SparseProduct<Real, kSide>{alpha, beta, lines.Rows(), x, y});
}

template <class Traits, class Real>
void MatrixWithSparse<Traits, Real>::AddSmat(Real alpha, const SparseOperand& x,
                                             MatrixTransposeType trans) {
  AddCsr<Traits>("AddSmat", alpha, CsrOf(x, kNoTrans), trans, SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithSparse<Traits, Real>::AddSmatMat(Real alpha, const SparseOperand& a,
                                                MatrixTransposeType trans_a, const DenseOperand& b,
                                                Real beta) {
  MultiplySparse<Traits, op::Side::kLeft>("AddSmatMat", alpha, a, trans_a, SpanOf(b), beta,
                                          SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithSparse<Traits, Real>::AddMatSmat(Real alpha, const DenseOperand& a,
                                                const SparseOperand& b, MatrixTransposeType trans_b,
                                                Real beta) {
  MultiplySparse<Traits, op::Side::kRight>("AddMatSmat", alpha, b, trans_b, SpanOf(a), beta,
                                           SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithSparse<Traits, Real>::AddSmatMat(Real alpha, const DenseOperand& a,
                                                MatrixTransposeType trans_a, const DenseOperand& b,
                                                MatrixTransposeType trans_b, Real beta) {
  WithContext("AddSmatMat",
              [&] { AsMatrixBase(this).AddMatMat(alpha, a, trans_a, b, trans_b, beta); });
}

template <class Traits, class Real>
void MatrixWithSparse<Traits, Real>::AddMatSmat(Real alpha, const DenseOperand& a,
                                                MatrixTransposeType trans_a, const DenseOperand& b,
                                                MatrixTransposeType trans_b, Real beta) {
  WithContext("AddMatSmat",
              [&] { AsMatrixBase(this).AddMatMat(alpha, a, trans_a, b, trans_b, beta); });
}

template <class Traits, class Real>
void MatrixWithSparse<Traits, Real>::CopyFromGeneralMat(const GeneralMatrix& x,
                                                        MatrixTransposeType trans) {
  CopyGeneral<Traits>("CopyFromGeneralMat", x, trans, SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithSparse<Traits, Real>::CopyFromCompressed(const CompressedMatrix& x) {
  CopyCompressed<Traits>("CopyFromMat", x, kNoTrans, SpanOf(AsMatrixBase(this)));
}

}  // namespace kaldi::internal
