#include "matrix/sparse-matrix.h"

#include <cmath>
#include <iterator>

#include "matrix/sparse/csr.h"

namespace kaldi {
namespace {

using namespace internal;

template <class Real>
Vector<Real> Ones(size_t count) {
  CheckLength("SparseMatrix", static_cast<int64>(count));
  Vector<Real> ones(static_cast<int32>(count), kUndefined);
  ones.Set(1);
  return ones;
}

/// The sum of term(value) over the stored values.
template <class Real, class Term>
double TotalOf(const std::vector<SparseVector<Real>>& rows, const Term& term) {
  double total = 0;
  for (const SparseVector<Real>& row : rows) {
    for (int32 i = 0; i < row.NumElements(); ++i) total += term(row.Data()[i].second);
  }
  return total;
}

}  // namespace

template <class Real>
SparseMatrix<Real>::SparseMatrix(const MatrixBase<Real>& x) {
  rows_.reserve(x.NumRows());
  for (int32 r = 0; r < x.NumRows(); ++r) rows_.emplace_back(x.Row(r));
}

template <class Real>
SparseMatrix<Real>::SparseMatrix(
    int32 dim, const std::vector<std::vector<std::pair<MatrixIndexT, Real>>>& pairs) {
  CheckLength("SparseMatrix", std::ssize(pairs));
  rows_.reserve(pairs.size());
  for (const auto& row : pairs) rows_.emplace_back(dim, row);
}

template <class Real>
SparseMatrix<Real>::SparseMatrix(const std::vector<int32>& indexes, int32 dim,
                                 MatrixTransposeType trans)
    : SparseMatrix(indexes, Ones<Real>(indexes.size()), dim, trans) {}

template <class Real>
SparseMatrix<Real>::SparseMatrix(const std::vector<int32>& indexes, const VectorBase<Real>& weights,
                                 int32 dim, MatrixTransposeType trans) {
  if (std::ssize(indexes) != weights.Dim()) {
    CUMATRIX_THROW << "SparseMatrix: " << indexes.size() << " indexes, but " << weights.Dim()
                   << " weights";
  }
  Resize(weights.Dim(), dim);
  for (int32 r = 0; r < NumRows(); ++r) {
    if (indexes[r] >= 0) rows_[r] = SparseVector<Real>(dim, {{indexes[r], weights(r)}});
  }
  if (trans == kTrans) CopyFromSmat(*this, kTrans);
}

template <class Real>
MatrixIndexT SparseMatrix<Real>::NumElements() const {
  int64 count = 0;
  for (const SparseVector<Real>& row : rows_) count += row.NumElements();
  CheckLength("the elements of a sparse matrix", count);
  return static_cast<MatrixIndexT>(count);
}

template <class Real>
Real SparseMatrix<Real>::Sum() const {
  return static_cast<Real>(TotalOf(rows_, [](double x) { return x; }));
}

template <class Real>
Real SparseMatrix<Real>::FrobeniusNorm() const {
  return static_cast<Real>(std::sqrt(TotalOf(rows_, [](double x) { return x * x; })));
}

template <class Real>
template <class OtherReal>
void SparseMatrix<Real>::CopyToMat(MatrixBase<OtherReal>* y, MatrixTransposeType trans) const {
  CopyCsr<HostTraits>("CopyToMat", Csr<Real>(*this), trans, SpanOf(*y));
}

template <class Real>
void SparseMatrix<Real>::AddToMat(Real alpha, MatrixBase<Real>* y,
                                  MatrixTransposeType trans) const {
  AddCsr<HostTraits>("AddToMat", alpha, Csr<Real>(*this), trans, SpanOf(*y));
}

template <class Real>
void SparseMatrix<Real>::CopyElementsToVec(VectorBase<Real>* y) const {
  CopyCsrValues(Csr<Real>(*this), y);
}

template <class Real>
template <class OtherReal>
void SparseMatrix<Real>::CopyFromSmat(const SparseMatrix<OtherReal>& x, MatrixTransposeType trans) {
  if (trans == kTrans) {
    *this = Csr<Real>(x).Transpose().ToSparseMatrix();
    return;
  }
  std::vector<SparseVector<Real>> rows(x.NumRows());
  for (int32 r = 0; r < x.NumRows(); ++r) rows[r].CopyFromSvec(x.Row(r));
  rows_ = std::move(rows);
}

template <class Real>
void SparseMatrix<Real>::SetRow(int32 r, const SparseVector<Real>& x) {
  CheckRange("SetRow", "rows", r, 1, NumRows());
  if (x.Dim() != NumCols()) {
    CUMATRIX_THROW << "SetRow: " << Outline(*this) << " cannot take a row of length " << x.Dim();
  }
  rows_[r] = x;
}

template <class Real>
void SparseMatrix<Real>::SelectRows(const std::vector<int32>& indexes, const SparseMatrix& x) {
  CheckLength("SelectRows", std::ssize(indexes));
  std::vector<SparseVector<Real>> rows;
  rows.reserve(indexes.size());
  for (const int32 index : indexes) {
    CheckRange("SelectRows", "rows", index, 1, x.NumRows());
    rows.push_back(x.rows_[index]);
  }
  rows_ = std::move(rows);
}

template <class Real>
void SparseMatrix<Real>::AppendSparseMatrixRows(std::vector<SparseMatrix>* inputs) {
  Extent shape;
  for (const SparseMatrix& input : *inputs) shape = Stacked("AppendSparseMatrixRows", shape, input);
  std::vector<SparseVector<Real>> rows;
  rows.reserve(shape.rows);
  for (SparseMatrix& input : *inputs) {
    std::move(input.rows_.begin(), input.rows_.end(), std::back_inserter(rows));
  }
  rows_ = std::move(rows);
  inputs->clear();
}

template <class Real>
void SparseMatrix<Real>::Scale(Real alpha) {
  for (SparseVector<Real>& row : rows_) row.Scale(alpha);
}

template <class Real>
void SparseMatrix<Real>::SetRandn(float zero_prob) {
  for (SparseVector<Real>& row : rows_) row.SetRandn(zero_prob);
}

template <class Real>
void SparseMatrix<Real>::Resize(MatrixIndexT rows, MatrixIndexT cols, MatrixResizeType contents) {
  if (rows < 0 || cols < 0) {
    CUMATRIX_THROW << "Resize: a sparse matrix cannot be " << rows << " x " << cols;
  }
  rows_.resize(rows);
  for (SparseVector<Real>& row : rows_) row.Resize(cols, contents);
}

template <class Real>
Real TraceMatSmat(const MatrixBase<Real>& a, const SparseMatrix<Real>& b,
                  MatrixTransposeType trans) {
  return TraceWithCsr<HostTraits>(SpanOf(a), Csr<Real>(b), trans);
}

#define CUMATRIX_WITH_OTHER(Real, Other)                                                      \
  template void SparseMatrix<Real>::CopyToMat(MatrixBase<Other>*, MatrixTransposeType) const; \
  template void SparseMatrix<Real>::CopyFromSmat(const SparseMatrix<Other>&, MatrixTransposeType);
#define CUMATRIX_INSTANTIATE(Real)                                               \
  template class SparseMatrix<Real>;                                             \
  CUMATRIX_WITH_OTHER(Real, float)                                               \
  CUMATRIX_WITH_OTHER(Real, double)                                              \
  template Real TraceMatSmat(const MatrixBase<Real>&, const SparseMatrix<Real>&, \
                             MatrixTransposeType);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
