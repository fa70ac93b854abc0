// The macro that compiles all of a family's members that concern packed matrices.
#pragma once

#include "matrix/packed/copies-inl.h"
#include "matrix/packed/packed-members-inl.h"
#include "matrix/packed/symmetric-members-inl.h"
#include "matrix/packed/triangular-members-inl.h"
#include "matrix/packed/with-packed-inl.h"

#define CUMATRIX_COMPILE_PACKED_PAIR(Family, Real, Other)                                         \
  template void packed::Unpack<Family>(const char*, const Span<Real>&, const PackedSpan<Other>&); \
  template void packed::UnpackRow<Family>(const char*, const Span<Real>&,                         \
                                          const PackedSpan<Other>&, int32);                       \
  template void packed::Pack<Family>(const char*, const PackedSpan<Real>&, const Span<Other>&,    \
                                     SpCopyType);                                                 \
  template double packed::Dot(const char*, const PackedMembers<Family, Real>&,                    \
                              const PackedMembers<Family, Other>&, PackedForm);                   \
  template void MatrixWithPacked<Family, Real>::AddSp(Real,                                       \
                                                      const SymmetricMembers<Family, Other>&);    \
  template void SymmetricMembers<Family, Real>::AddDiagVec(Real,                                  \
                                                           const VectorMembers<Family, Other>&);  \
  template void SymmetricMembers<Family, Real>::AddVec2(Real, const VectorMembers<Family, Other>&);

#define CUMATRIX_COMPILE_PACKED(Family, Real)       \
  template class PackedMembers<Family, Real>;       \
  template class SymmetricMembers<Family, Real>;    \
  template class TriangularMembers<Family, Real>;   \
  template class MatrixWithPacked<Family, Real>;    \
  template class VectorWithPacked<Family, Real>;    \
  CUMATRIX_COMPILE_PACKED_PAIR(Family, Real, float) \
  CUMATRIX_COMPILE_PACKED_PAIR(Family, Real, double)
