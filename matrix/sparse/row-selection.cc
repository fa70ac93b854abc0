// The functions that append, pad and filter the rows of full, compressed and sparse matrices.
#include <algorithm>

#include "matrix/sparse-matrix.h"
#include "matrix/sparse/outline.h"

namespace kaldi {
namespace {

using namespace internal;
using Indexes = std::vector<int32>;

template <class AnyMatrix>
Indexes KeptRows(const char* call, const AnyMatrix& in, const std::vector<bool>& keep_rows) {
  if (std::ssize(keep_rows) != in.NumRows()) {
    CUMATRIX_THROW << call << ": " << Outline(in) << " needs one flag per row, not "
                   << keep_rows.size();
  }
  Indexes kept;
  for (int32 r = 0; r < in.NumRows(); ++r) {
    if (keep_rows[r]) kept.push_back(r);
  }
  if (kept.empty() && in.NumRows() > 0) CUMATRIX_THROW << call << ": no row is kept";
  return kept;
}

template <class Real>
Matrix<Real> RowsOf(const MatrixBase<Real>& in, const Indexes& rows) {
  Matrix<Real> out(static_cast<int32>(rows.size()), in.NumCols(), kUndefined);
  out.CopyRows(in, rows.data());
  return out;
}

/// `rows` rise. Runs of adjacent ones decode much faster than single rows.
Matrix<BaseFloat> RowsOf(const CompressedMatrix& in, const Indexes& rows) {
  Matrix<BaseFloat> out(static_cast<int32>(rows.size()), in.NumCols(), kUndefined);
  for (int32 begin = 0, end = 1; begin < out.NumRows(); begin = end++) {
    while (end < out.NumRows() && rows[end] == rows[end - 1] + 1) ++end;
    SubMatrix<BaseFloat> run = out.RowRange(begin, end - begin);
    in.CopyToMat(rows[begin], 0, &run);
  }
  return out;
}

GeneralMatrix Holding(Matrix<BaseFloat> full) {
  GeneralMatrix general;
  general.SwapFullMatrix(&full);
  return general;
}

GeneralMatrix RowsOf(const GeneralMatrix& in, const Indexes& rows) {
  if (in.Type() == kFullMatrix) return Holding(RowsOf(in.GetFullMatrix(), rows));
  if (in.Type() == kCompressedMatrix) return Holding(RowsOf(in.GetCompressedMatrix(), rows));
  SparseMatrix<BaseFloat> sparse;
  sparse.SelectRows(rows, in.GetSparseMatrix());
  return GeneralMatrix(std::move(sparse));
}

}  // namespace

void AppendGeneralMatrixRows(const std::vector<const GeneralMatrix*>& inputs, GeneralMatrix* out) {
  Extent shape;
  bool all_sparse = true;
  for (const GeneralMatrix* input : inputs) {
    shape = Stacked("AppendGeneralMatrixRows", shape, *input);
    all_sparse = all_sparse && (input->Type() == kSparseMatrix || input->NumRows() == 0);
  }
  if (all_sparse) {
    std::vector<SparseMatrix<BaseFloat>> parts;
    parts.reserve(inputs.size());
    for (const GeneralMatrix* input : inputs) parts.push_back(input->GetSparseMatrix());
    SparseMatrix<BaseFloat> sparse;
    sparse.AppendSparseMatrixRows(&parts);
    *out = GeneralMatrix(std::move(sparse));
    return;
  }
  Matrix<BaseFloat> full(static_cast<int32>(shape.rows), static_cast<int32>(shape.cols),
                         kUndefined);
  int32 row = 0;
  for (const GeneralMatrix* input : inputs) {
    full.RowRange(row, input->NumRows()).CopyFromGeneralMat(*input);
    row += input->NumRows();
  }
  *out = Holding(std::move(full));
}

void ExtractRowRangeWithPadding(const GeneralMatrix& in, int32 row_offset, int32 num_rows,
                                GeneralMatrix* out) {
  if (num_rows == 0) return out->Clear();
  if (num_rows < 0 || in.NumRows() == 0) {
    CUMATRIX_THROW << "ExtractRowRangeWithPadding: cannot take " << num_rows << " rows from "
                   << Outline(in);
  }
  if (in.Type() == kCompressedMatrix) {
    *out = GeneralMatrix(
        CompressedMatrix(in.GetCompressedMatrix(), row_offset, num_rows, 0, in.NumCols(), true));
    return;
  }
  Indexes rows(num_rows);
  for (int64 r = 0; r < num_rows; ++r) {
    rows[r] = static_cast<int32>(std::clamp<int64>(row_offset + r, 0, in.NumRows() - 1));
  }
  *out = RowsOf(in, rows);
}

template <class Real>
void FilterMatrixRows(const MatrixBase<Real>& in, const std::vector<bool>& keep_rows,
                      Matrix<Real>* out) {
  *out = RowsOf(in, KeptRows("FilterMatrixRows", in, keep_rows));
}

template <class Real>
void FilterSparseMatrixRows(const SparseMatrix<Real>& in, const std::vector<bool>& keep_rows,
                            SparseMatrix<Real>* out) {
  out->SelectRows(KeptRows("FilterSparseMatrixRows", in, keep_rows), in);
}

void FilterCompressedMatrixRows(const CompressedMatrix& in, const std::vector<bool>& keep_rows,
                                Matrix<BaseFloat>* out) {
  *out = RowsOf(in, KeptRows("FilterCompressedMatrixRows", in, keep_rows));
}

void FilterGeneralMatrixRows(const GeneralMatrix& in, const std::vector<bool>& keep_rows,
                             GeneralMatrix* out) {
  const Indexes rows = KeptRows("FilterGeneralMatrixRows", in, keep_rows);
  *out = rows.size() == keep_rows.size() ? in : RowsOf(in, rows);
}

#define CUMATRIX_INSTANTIATE(Real)                                                          \
  template void FilterMatrixRows(const MatrixBase<Real>&, const std::vector<bool>&,         \
                                 Matrix<Real>*);                                            \
  template void FilterSparseMatrixRows(const SparseMatrix<Real>&, const std::vector<bool>&, \
                                       SparseMatrix<Real>*);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
