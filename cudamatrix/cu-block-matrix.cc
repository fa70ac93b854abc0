#include "cudamatrix/cu-block-matrix.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "cudamatrix/cu-matrix.h"

namespace kaldi {
namespace {

/// Products that are made together, in one call if they have one shape.
template <class Real>
class BlockProducts {
 public:
  void Add(const CuSubMatrix<Real>& c, const CuSubMatrix<Real>& a, const CuSubMatrix<Real>& b) {
    c_.push_back(&views_.emplace_back(c));
    a_.push_back(&views_.emplace_back(a));
    b_.push_back(&views_.emplace_back(b));
  }
  void Run(Real alpha, MatrixTransposeType trans_a, MatrixTransposeType trans_b, Real beta) const {
    AddMatMatBatched<Real>(alpha, c_, a_, trans_a, b_, trans_b, beta);
  }

 private:
  std::deque<CuSubMatrix<Real>> views_;
  std::vector<CuSubMatrix<Real>*> c_, a_, b_;
};

}  // namespace

template <class Real>
CuBlockMatrix<Real>::CuBlockMatrix(const std::vector<CuMatrix<Real>>& blocks) {
  MatrixIndexT row = 0, col = 0, most_rows = 0;
  for (const CuMatrix<Real>& block : blocks) {
    if (block.NumRows() == 0)
      CUMATRIX_THROW << "CuBlockMatrix: block " << NumBlocks() << " is empty";
    internal::CheckLength("CuBlockMatrix", int64{row} + block.NumRows());
    internal::CheckLength("CuBlockMatrix", int64{col} + block.NumCols());
    places_.push_back({row, block.NumRows(), col, block.NumCols()});
    row += block.NumRows();
    col += block.NumCols();
    most_rows = std::max(most_rows, block.NumRows());
  }
  side_by_side_.Resize(most_rows, col);
  for (MatrixIndexT b = 0; b < NumBlocks(); ++b) Block(b).CopyFromMat(blocks[b]);
}

template <class Real>
MatrixIndexT CuBlockMatrix<Real>::MaxBlockCols() const {
  return places_.empty() ? 0 : std::ranges::max(places_, {}, &Place::cols).cols;
}

template <class Real>
CuSubMatrix<Real> CuBlockMatrix<Real>::Block(MatrixIndexT b) const {
  internal::CheckIndex("blocks", b, NumBlocks());
  return side_by_side_.Range(0, places_[b].rows, places_[b].col, places_[b].cols);
}

template <class Real>
internal::Layout CuBlockMatrix<Real>::Outline(MatrixTransposeType trans) const {
  return {internal::Span<Real>{nullptr, NumRows(), NumCols(), NumCols(), nullptr}, trans};
}

template <class Real>
void CuBlockMatrix<Real>::AddMatMat(Real alpha, const CuMatrixBase<Real>& a,
                                    MatrixTransposeType trans_a, const CuMatrixBase<Real>& b,
                                    MatrixTransposeType trans_b, Real beta) {
  internal::CheckChain("CuBlockMatrix::AddMatMat", {{SpanOf(a), trans_a}, {SpanOf(b), trans_b}},
                       Outline());
  const MatrixIndexT inner = trans_a == kTrans ? a.NumRows() : a.NumCols();
  BlockProducts<Real> products;
  for (MatrixIndexT n = 0; n < NumBlocks(); ++n) {
    const auto [row, rows, col, cols] = places_[n];
    products.Add(Block(n), Place{row, rows, 0, inner}.Turned(trans_a).In(a),
                 Place{0, inner, col, cols}.Turned(trans_b).In(b));
  }
  products.Run(alpha, trans_a, trans_b, beta);
}

template <class Real>
void CuBlockMatrix<Real>::CopyFromMat(const CuMatrixBase<Real>& x) {
  internal::CheckSameShape("CuBlockMatrix::CopyFromMat", Outline(), SpanOf(x));
  for (MatrixIndexT b = 0; b < NumBlocks(); ++b) Block(b).CopyFromMat(places_[b].In(x));
}

template <class Real>
void CuBlockMatrix<Real>::NormalizeColumns() {
  Matrix<Real> values(side_by_side_, kTrans);
  for (const Place& place : places_) {
    for (MatrixIndexT c = place.col; c < place.col + place.cols; ++c) {
      SubVector<Real> column = values.Row(c).Range(0, place.rows);
      const Real factor = 1 / column.Sum();
      std::isfinite(factor) && factor != 0 ? column.Scale(factor)
                                           : column.Set(Real{1} / place.rows);
    }
  }
  side_by_side_.CopyFromMat(values, kTrans);
}

template <class Real>
void CuBlockMatrix<Real>::Swap(CuBlockMatrix* other) {
  side_by_side_.Swap(&other->side_by_side_);
  places_.swap(other->places_);
}

template <class Real>
void CuBlockMatrix<Real>::Read(std::istream& is, bool binary) {
  const bool has_tokens = Peek(is, binary) == '<';  // Kaldi's early models have none.
  if (has_tokens) ExpectToken(is, binary, "<CuBlockMatrix>");
  int32 count = 0;
  ReadBasicType(is, binary, &count);
  internal::CheckLength("the blocks of a CuBlockMatrix", count);
  std::vector<CuMatrix<Real>> blocks;
  for (int32 b = 0; b < count; ++b) blocks.emplace_back().Read(is, binary);
  if (has_tokens) ExpectToken(is, binary, "</CuBlockMatrix>");
  CuBlockMatrix(blocks).Swap(this);
}

template <class Real>
void CuBlockMatrix<Real>::Write(std::ostream& os, bool binary) const {
  WriteToken(os, binary, "<CuBlockMatrix>");
  WriteBasicType(os, binary, NumBlocks());
  for (MatrixIndexT b = 0; b < NumBlocks(); ++b) Block(b).Write(os, binary);
  WriteToken(os, binary, "</CuBlockMatrix>");
}

template <class Real>
void CuMatrixBase<Real>::CopyFromBlock(const CuBlockMatrix<Real>& x, MatrixTransposeType trans) {
  internal::CheckSameShape("CopyFromBlock", this->span_, x.Outline(trans));
  this->SetZero();
  for (MatrixIndexT b = 0; b < x.NumBlocks(); ++b)
    x.places_[b].Turned(trans).In(*this).CopyFromMat(x.Block(b), trans);
}

template <class Real>
void CuMatrixBase<Real>::AddMatBlock(Real alpha, const CuMatrixBase& a, MatrixTransposeType trans_a,
                                     const CuBlockMatrix<Real>& b, MatrixTransposeType trans_b,
                                     Real beta) {
  using Place = typename CuBlockMatrix<Real>::Place;
  internal::CheckChain("AddMatBlock", {{SpanOf(a), trans_a}, b.Outline(trans_b)}, this->span_);
  internal::CheckSeparate("AddMatBlock", this->span_, SpanOf(a));
  BlockProducts<Real> products;
  for (MatrixIndexT n = 0; n < b.NumBlocks(); ++n) {
    const auto [row, rows, col, cols] = b.places_[n].Turned(trans_b);
    products.Add(this->ColRange(col, cols),
                 Place{0, this->NumRows(), row, rows}.Turned(trans_a).In(a), b.Block(n));
  }
  products.Run(alpha, trans_a, trans_b, beta);
}

#define CUMATRIX_COMPILE(Real)                                                                   \
  template class CuBlockMatrix<Real>;                                                            \
  template void CuMatrixBase<Real>::CopyFromBlock(const CuBlockMatrix<Real>&,                    \
                                                  MatrixTransposeType);                          \
  template void CuMatrixBase<Real>::AddMatBlock(Real, const CuMatrixBase&, MatrixTransposeType,  \
                                                const CuBlockMatrix<Real>&, MatrixTransposeType, \
                                                Real);
CUMATRIX_COMPILE(float)
CUMATRIX_COMPILE(double)

}  // namespace kaldi
