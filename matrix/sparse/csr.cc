#include "matrix/sparse/csr.h"

#include <algorithm>
#include <numeric>

namespace kaldi::internal {

template <class Real>
Csr<Real>::Csr(const Device& device, int32 rows, int32 cols, int64 elements)
    : rows_(rows), cols_(cols) {
  CheckLength("the row starts of a sparse matrix", int64{rows} + 1);
  CheckLength("the elements of a sparse matrix", elements);
  starts_ = {"a sparse matrix", device, 1, rows + 1};
  columns_ = {"a sparse matrix", device, 1, static_cast<int32>(elements)};
  values_ = {"a sparse matrix", device, 1, static_cast<int32>(elements)};
}

template <class Real>
template <class OtherReal>
Csr<Real>::Csr(const SparseMatrix<OtherReal>& x)
    : Csr(CpuDevice(), x.NumRows(), x.NumCols(), x.NumElements()) {
  const op::SparseRows<Real> to = Rows();
  int32 element = to.starts[0] = 0;
  for (int32 r = 0; r < rows_; ++r) {
    const SparseVector<OtherReal>& row = x.Row(r);
    if (row.Dim() != cols_) {
      CUMATRIX_THROW << "a sparse matrix has rows of lengths " << cols_ << " and " << row.Dim();
    }
    CheckPairs("a row of a sparse matrix", row);
    for (int32 i = 0; i < row.NumElements(); ++i, ++element) {
      to.columns[element] = row.Data()[i].first;
      to.values[element] = static_cast<Real>(row.Data()[i].second);
    }
    to.starts[r + 1] = element;
  }
}

template <class Real>
Csr<Real> Csr<Real>::CopyOn(const Device& device) const {
  if (rows_ == 0) return {};
  Csr copy(device, rows_, cols_, Values().Size());
  CopyBytes(copy.starts_.span, starts_.span);
  CopyBytes(copy.columns_.span, columns_.span);
  CopyBytes(copy.values_.span, values_.span);
  return copy;
}

template <class Real>
Csr<Real> Csr<Real>::MoveTo(const Device& device) && {
  return AreSameDevice(Where(), &device) ? std::move(*this) : CopyOn(device);
}

// A counting sort by column.
template <class Real>
Csr<Real> Csr<Real>::Transpose() const {
  if (rows_ == 0 || cols_ == 0) return {};
  if (IsOnGpu(Where())) return CopyOn(CpuDevice()).Transpose().CopyOn(*Where());
  Csr transpose(CpuDevice(), cols_, rows_, Values().Size());
  const op::SparseRows<Real> from = Rows(), to = transpose.Rows();
  std::fill_n(to.starts, cols_ + 1, 0);
  for (int64 i = 0; i < Values().Size(); ++i) ++to.starts[from.columns[i]];
  std::partial_sum(to.starts, to.starts + cols_ + 1, to.starts);
  // Each entry now marks the end of its row, and moves back to the start as the row fills.
  for (int32 r = rows_ - 1; r >= 0; --r) {
    for (int32 i = from.starts[r]; i < from.starts[r + 1]; ++i) {
      const int32 place = --to.starts[from.columns[i]];
      to.columns[place] = r;
      to.values[place] = from.values[i];
    }
  }
  return transpose;
}

template <class Real>
SparseMatrix<Real> Csr<Real>::ToSparseMatrix() const {
  if (Values().Empty()) return SparseMatrix<Real>(rows_, cols_);
  if (IsOnGpu(Where())) return CopyOn(CpuDevice()).ToSparseMatrix();
  SparseMatrix<Real> matrix(rows_, cols_);
  const op::SparseRows<Real> from = Rows();
  for (int32 r = 0; r < rows_; ++r) {
    std::vector<std::pair<int32, Real>> pairs;
    pairs.reserve(from.starts[r + 1] - from.starts[r]);
    for (int32 i = from.starts[r]; i < from.starts[r + 1]; ++i) {
      pairs.emplace_back(from.columns[i], from.values[i]);
    }
    matrix.Data()[r] = SparseVector<Real>(cols_, std::move(pairs));
  }
  return matrix;
}

#define CUMATRIX_INSTANTIATE(Real)                     \
  template class Csr<Real>;                            \
  template Csr<Real>::Csr(const SparseMatrix<float>&); \
  template Csr<Real>::Csr(const SparseMatrix<double>&);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi::internal
