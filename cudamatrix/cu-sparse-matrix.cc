#include "cudamatrix/cu-sparse-class.h"

#include <cmath>
#include <mutex>
#include <optional>

#include "cudamatrix/on-device.h"
#include "matrix/sparse/csr.h"

namespace kaldi {
namespace {

using namespace internal;

std::vector<int32> OnHost(const Span<int32>& array) {
  std::vector<int32> values(array.Size());
  CopyBytes(HostSpan(values.data(), array.cols), array);
  return values;
}

}  // namespace

template <class Real>
struct CuSparseMatrix<Real>::Contents {
  Csr<Real> rows;
  std::mutex mutex;  // Threads may share a const matrix.
  std::optional<Csr<Real>> transpose;
};

template <class Real>
const Csr<Real>& CuSparseMatrix<Real>::Rows(MatrixTransposeType trans) const {
  static const auto* const empty = new Csr<Real>;  // Never freed: static destructors may use it.
  if (!contents_) return *empty;
  if (trans == kNoTrans) return contents_->rows;
  const std::lock_guard lock(contents_->mutex);
  if (!contents_->transpose) contents_->transpose = contents_->rows.Transpose();
  return *contents_->transpose;
}

template <class Real>
void CuSparseMatrix<Real>::Take(Csr<Real> rows) {
  if (rows.NumRows() == 0) return contents_.reset();
  auto contents = std::make_unique<Contents>();
  contents->rows = std::move(rows).MoveTo(CuTraits::DeviceForNewObjects());
  contents_ = std::move(contents);
}

template <class Real>
CuSparseMatrix<Real>::CuSparseMatrix() noexcept = default;
template <class Real>
CuSparseMatrix<Real>::CuSparseMatrix(CuSparseMatrix&& x) noexcept = default;
template <class Real>
CuSparseMatrix<Real>::~CuSparseMatrix() = default;

template <class Real>
CuSparseMatrix<Real>::CuSparseMatrix(const SparseMatrix<Real>& x) {
  CopyFromSmat(x);
}

template <class Real>
CuSparseMatrix<Real>::CuSparseMatrix(const CuSparseMatrix& x, MatrixTransposeType trans) {
  CopyFromSmat(x, trans);
}

template <class Real>
CuSparseMatrix<Real>::CuSparseMatrix(const CuArrayBase<int32>& indexes, int32 dim,
                                     MatrixTransposeType trans) {
  Take(CsrOf(SparseMatrix<Real>(OnHost(SpanOf(indexes)), dim), trans));
}

template <class Real>
CuSparseMatrix<Real>::CuSparseMatrix(const CuArrayBase<int32>& indexes,
                                     const CuVectorBase<Real>& weights, int32 dim,
                                     MatrixTransposeType trans) {
  Take(CsrOf(SparseMatrix<Real>(OnHost(SpanOf(indexes)), Vector<Real>(weights), dim), trans));
}

template <class Real>
CuSparseMatrix<Real>& CuSparseMatrix<Real>::operator=(CuSparseMatrix x) noexcept {
  Swap(&x);
  return *this;
}

template <class Real>
CuSparseMatrix<Real>& CuSparseMatrix<Real>::operator=(const SparseMatrix<Real>& x) {
  CopyFromSmat(x);
  return *this;
}

template <class Real>
MatrixIndexT CuSparseMatrix<Real>::NumRows() const {
  return Rows().NumRows();
}

template <class Real>
MatrixIndexT CuSparseMatrix<Real>::NumCols() const {
  return Rows().NumCols();
}

template <class Real>
MatrixIndexT CuSparseMatrix<Real>::NumElements() const {
  return Rows().Values().cols;
}

template <class Real>
bool CuSparseMatrix<Real>::IsOnGpu() const {
  return internal::IsOnGpu(Rows().Where());
}

template <class Real>
Real CuSparseMatrix<Real>::Sum() const {
  const Span<Real>& values = Rows().Values();
  return static_cast<Real>(TotalOver<CuTraits>(values, op::Sum{}, In<Real>(values)));
}

template <class Real>
Real CuSparseMatrix<Real>::FrobeniusNorm() const {
  const In<Real> values(Rows().Values());
  return static_cast<Real>(
      std::sqrt(TotalOver<CuTraits>(Rows().Values(), op::Dot{}, values, values)));
}

template <class Real>
template <class OtherReal>
void CuSparseMatrix<Real>::CopyToMat(CuMatrixBase<OtherReal>* y, MatrixTransposeType trans) const {
  CopyCsr<CuTraits>("CopyToMat", Rows(), trans, SpanOf(*y));
}

template <class Real>
template <class OtherReal>
void CuSparseMatrix<Real>::CopyToSmat(SparseMatrix<OtherReal>* y) const {
  y->CopyFromSmat(Rows().ToSparseMatrix());
}

template <class Real>
void CuSparseMatrix<Real>::CopyElementsToVec(CuVectorBase<Real>* y) const {
  CopyCsrValues(Rows(), y);
}

template <class Real>
template <class OtherReal>
void CuSparseMatrix<Real>::CopyFromSmat(const SparseMatrix<OtherReal>& x) {
  Take(Csr<Real>(x));
}

template <class Real>
void CuSparseMatrix<Real>::CopyFromSmat(const CuSparseMatrix& x, MatrixTransposeType trans) {
  Take(trans == kTrans ? x.Rows().Transpose() : x.Rows().CopyOn(CuTraits::DeviceForNewObjects()));
}

// The host lays out the rows, and the device gathers their elements.
template <class Real>
void CuSparseMatrix<Real>::SelectRows(const CuArrayBase<int32>& indexes, const CuSparseMatrix& x) {
  const Csr<Real>& from = x.Rows();
  CheckSameDevice("SelectRows", SpanOf(indexes), Outline(from, kNoTrans, from.Where()));
  if (indexes.Dim() == 0) return contents_.reset();
  const std::vector<int32> from_starts = OnHost(from.Starts());
  std::vector<int32> starts{0};
  for (const int32 index : OnHost(SpanOf(indexes))) {
    CheckRange("SelectRows", "rows", index, 1, from.NumRows());
    const int64 end = int64{starts.back()} + from_starts[index + 1] - from_starts[index];
    CheckLength("SelectRows", end);
    starts.push_back(static_cast<int32>(end));
  }
  Csr<Real> to(*from.Where(), indexes.Dim(), from.NumCols(), starts.back());
  CopyBytes(to.Starts(), HostSpan(starts.data(), to.Starts().cols));
  ForEachPosition<CuTraits>(to.Pieces("SelectRows"),
                            op::GatherSparseRows<Real>{from.Rows(), to.Rows(), indexes.Data()});
  Take(std::move(to));
}

template <class Real>
void CuSparseMatrix<Real>::SetRandn(float zero_prob) {
  SparseMatrix<Real> drawn(NumRows(), NumCols());
  drawn.SetRandn(zero_prob);
  CopyFromSmat(drawn);
}

template <class Real>
void CuSparseMatrix<Real>::Swap(SparseMatrix<Real>* other) {
  SparseMatrix<Real> mine = Rows().ToSparseMatrix();
  CopyFromSmat(*other);
  other->Swap(&mine);
}

template <class Real>
void CuSparseMatrix<Real>::Write(std::ostream& os, bool binary) const {
  Rows().ToSparseMatrix().Write(os, binary);
}

template <class Real>
void CuSparseMatrix<Real>::Read(std::istream& is, bool binary) {
  SparseMatrix<Real> read;
  read.Read(is, binary);
  CopyFromSmat(read);
}

template <class Real>
Real TraceMatSmat(const CuMatrixBase<Real>& a, const CuSparseMatrix<Real>& b,
                  MatrixTransposeType trans) {
  return TraceWithCsr<CuTraits>(SpanOf(a), CsrOf(b, kNoTrans), trans);
}

#define CUMATRIX_WITH_OTHER(Real, Other)                                                          \
  template void CuSparseMatrix<Real>::CopyToMat(CuMatrixBase<Other>*, MatrixTransposeType) const; \
  template void CuSparseMatrix<Real>::CopyToSmat(SparseMatrix<Other>*) const;                     \
  template void CuSparseMatrix<Real>::CopyFromSmat(const SparseMatrix<Other>&);
#define CUMATRIX_INSTANTIATE(Real)                                                   \
  template class CuSparseMatrix<Real>;                                               \
  CUMATRIX_WITH_OTHER(Real, float)                                                   \
  CUMATRIX_WITH_OTHER(Real, double)                                                  \
  template Real TraceMatSmat(const CuMatrixBase<Real>&, const CuSparseMatrix<Real>&, \
                             MatrixTransposeType);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
