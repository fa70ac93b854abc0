// Definitions for owners.h, and the macro that compiles all the members of a family.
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

template <class Family, class Real, class Base>
void Owner<Family, Real, Base>::Reshape(int32 rows, int32 cols, MatrixResizeType contents,
                                        MatrixStrideType stride) {
  Span<Real>& span = this->span_;
  const bool may_pad = !kIsVector && stride == kDefaultStride && cols > 0;
  if (rows == span.rows && cols == span.cols && (may_pad || span.stride == cols)) {
    if (contents == kSetZero) this->SetZero();
    return;
  }
  const int32 padding = may_pad ? std::min(Family::RowPadding(), INT32_MAX - cols) : 0;
  Storage<Real> resized("Resize", Family::DeviceForNewObjects(), rows, cols + padding);
  resized.span.cols = cols;
  resized.span.is_vector = kIsVector;
  if (contents != kUndefined) {
    MapOver<Family>(resized.span, op::Set<Real>{0}, Out<Real>(resized.span));
  }
  if (contents == kCopyData) {
    const int32 kept_rows = std::min(rows, span.rows), kept_cols = std::min(cols, span.cols);
    CopyElements<Family>("Resize", BlockOf(resized.span, 0, kept_rows, 0, kept_cols),
                         BlockOf(span, 0, kept_rows, 0, kept_cols), kNoTrans);
  }
  span = resized.span;
  buffer_ = std::move(resized.buffer);
}

template <class Family, class Real, class Base>
void Owner<Family, Real, Base>::Read(std::istream& is, bool binary, bool add) {
  if (add && !this->span_.Empty()) return Base::Read(is, binary, true);
  DenseValues<Real> read = ReadDense<Real>(is, binary, kIsVector);
  Take(&read);
}

template <class Family, class Real, class Base>
void Owner<Family, Real, Base>::Take(DenseValues<Real>* read) {
  const Span<Real> span = read->View(kIsVector);
  const bool suits = &Family::DeviceForNewObjects() == &CpuDevice() && Family::RowPadding() == 0;
  if (!suits || HasShapeOf(span) || !read->values.IsWorthKeeping()) return Assign(span);
  this->span_ = span;
  buffer_ = read->values.Release();
}

}  // namespace kaldi::internal

// The members that take either precision, and are too often short to choose at run time.
#define CUMATRIX_COMPILE_PRECISIONS(Family, Real, Other)                                 \
  template void DenseMembers<Family, Real, Family::MatrixBase<Real>>::Multiply(          \
      const Span<Other>&);                                                               \
  template void DenseMembers<Family, Real, Family::VectorBase<Real>>::Multiply(          \
      const Span<Other>&);                                                               \
  template void VectorArithmetic<Family, Real>::AddSpan(Real, const Span<Other>&, Real); \
  template Real Functions<Family, Real>::Dot(const Span<Real>&, const Span<Other>&);

#define CUMATRIX_COMPILE_FAMILY(Family, Real)                                         \
  CUMATRIX_COMPILE_PRECISIONS(Family, Real, float)                                    \
  CUMATRIX_COMPILE_PRECISIONS(Family, Real, double)                                   \
  template class DenseMembers<Family, Real, Family::MatrixBase<Real>>;                \
  template class DenseMembers<Family, Real, Family::VectorBase<Real>>;                \
  template class MatrixMembers<Family, Real>;                                         \
  template class VectorMembers<Family, Real>;                                         \
  template class MatrixArithmetic<Family, Real>;                                      \
  template class MatrixLayers<Family, Real>;                                          \
  template class MatrixIndexing<Family, Real>;                                        \
  template class VectorArithmetic<Family, Real>;                                      \
  template class MatrixStatistics<Family, Real>;                                      \
  template class VectorStatistics<Family, Real>;                                      \
  template struct LinearSystems<Family, Real>;                                        \
  template class MatrixWindow<Family, Real>;                                          \
  template class VectorWindow<Family, Real>;                                          \
  template class Owner<Family, Real, Family::MatrixBase<Real>>;                       \
  template class Owner<Family, Real, Family::VectorBase<Real>>;                       \
  template struct Functions<Family, Real>;                                            \
  template void CopyEither<Family>(const char*, const Span<Real>&, const EitherSpan&, \
                                   MatrixTransposeType);
