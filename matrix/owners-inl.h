// Definitions for owners.h, and the macro that compiles all the members for one Traits.
#pragma once

#include <algorithm>
#include <utility>

#include "matrix/algebra/linear-systems-inl.h"
#include "matrix/dense-io.h"
#include "matrix/dense/arithmetic-inl.h"
#include "matrix/dense/functions-inl.h"
#include "matrix/dense/indexing-inl.h"
#include "matrix/dense/layers-inl.h"
#include "matrix/dense/statistics-inl.h"
#include "matrix/dense/vector-arithmetic-inl.h"
#include "matrix/matrix-members-inl.h"
#include "matrix/owners.h"
#include "matrix/vector-members-inl.h"

namespace kaldi::internal {

template <class Traits, class Real, class Base>
void Owner<Traits, Real, Base>::Reshape(int32 rows, int32 cols, MatrixResizeType contents,
                                        MatrixStrideType stride) {
  Span<Real>& span = this->span_;
  const bool may_pad = !kIsVector && stride == kDefaultStride && cols > 0;
  if (rows == span.rows && cols == span.cols && (may_pad || span.stride == cols)) {
    if (contents == kSetZero) this->SetZero();
    return;
  }
  const int32 padding = may_pad ? std::min(Traits::RowPadding(), INT32_MAX - cols) : 0;
  Storage<Real> resized("Resize", Traits::DeviceForNewObjects(), rows, cols + padding);
  resized.span.cols = cols;
  resized.span.is_vector = kIsVector;
  if (contents != kUndefined) {
    MapOver<Traits>(resized.span, op::Set<Real>{0}, Out<Real>(resized.span));
  }
  if (contents == kCopyData) {
    const int32 kept_rows = std::min(rows, span.rows), kept_cols = std::min(cols, span.cols);
    CopyElements<Traits>("Resize", BlockOf(resized.span, 0, kept_rows, 0, kept_cols),
                         BlockOf(span, 0, kept_rows, 0, kept_cols), kNoTrans);
  }
  span = resized.span;
  buffer_ = std::move(resized.buffer);
}

template <class Traits, class Real, class Base>
void Owner<Traits, Real, Base>::Read(std::istream& is, bool binary, bool add) {
  if (add && !this->span_.Empty()) return Base::Read(is, binary, true);
  DenseValues<Real> read = ReadDense<Real>(is, binary, kIsVector);
  Take(&read);
}

template <class Traits, class Real, class Base>
void Owner<Traits, Real, Base>::Take(DenseValues<Real>* read) {
  const Span<Real> span = read->View(kIsVector);
  const bool suits = &Traits::DeviceForNewObjects() == &CpuDevice() && Traits::RowPadding() == 0;
  if (!suits || HasShapeOf(span) || !read->values.IsWorthKeeping()) return Assign(span);
  this->span_ = span;
  buffer_ = read->values.Release();
}

}  // namespace kaldi::internal

// The members that take either precision, and are too often short to choose at run time.
#define CUMATRIX_COMPILE_PRECISIONS(Traits, Real, Other)                                 \
  template void DenseMembers<Traits, Real, Traits::MatrixBase<Real>>::Multiply(          \
      const Span<Other>&);                                                               \
  template void DenseMembers<Traits, Real, Traits::VectorBase<Real>>::Multiply(          \
      const Span<Other>&);                                                               \
  template void VectorArithmetic<Traits, Real>::AddSpan(Real, const Span<Other>&, Real); \
  template Real Functions<Traits, Real>::Dot(const Span<Real>&, const Span<Other>&);

#define CUMATRIX_COMPILE_MEMBERS(Traits, Real)                                        \
  CUMATRIX_COMPILE_PRECISIONS(Traits, Real, float)                                    \
  CUMATRIX_COMPILE_PRECISIONS(Traits, Real, double)                                   \
  template class DenseMembers<Traits, Real, Traits::MatrixBase<Real>>;                \
  template class DenseMembers<Traits, Real, Traits::VectorBase<Real>>;                \
  template class MatrixMembers<Traits, Real>;                                         \
  template class VectorMembers<Traits, Real>;                                         \
  template class MatrixArithmetic<Traits, Real>;                                      \
  template class MatrixLayers<Traits, Real>;                                          \
  template class MatrixIndexing<Traits, Real>;                                        \
  template class VectorArithmetic<Traits, Real>;                                      \
  template class MatrixStatistics<Traits, Real>;                                      \
  template class VectorStatistics<Traits, Real>;                                      \
  template struct LinearSystems<Traits, Real>;                                        \
  template class MatrixWindow<Traits, Real>;                                          \
  template class VectorWindow<Traits, Real>;                                          \
  template class Owner<Traits, Real, Traits::MatrixBase<Real>>;                       \
  template class Owner<Traits, Real, Traits::VectorBase<Real>>;                       \
  template struct Functions<Traits, Real>;                                            \
  template void CopyEither<Traits>(const char*, const Span<Real>&, const EitherSpan&, \
                                   MatrixTransposeType);
