// The macro that compiles the members that concern packed matrices, for one Traits.
#pragma once

#include "matrix/packed/copies-inl.h"
#include "matrix/packed/packed-members-inl.h"
#include "matrix/packed/symmetric-members-inl.h"
#include "matrix/packed/triangular-members-inl.h"
#include "matrix/packed/with-packed-inl.h"

#define CUMATRIX_COMPILE_PACKED_PAIR(Traits, Real, Other)                                         \
  template void packed::Unpack<Traits>(const char*, const Span<Real>&, const PackedSpan<Other>&); \
  template void packed::UnpackRow<Traits>(const char*, const Span<Real>&,                         \
                                          const PackedSpan<Other>&, int32);                       \
  template void packed::Pack<Traits>(const char*, const PackedSpan<Real>&, const Span<Other>&,    \
                                     SpCopyType);                                                 \
  template double packed::Dot(const char*, const PackedMembers<Traits, Real>&,                    \
                              const PackedMembers<Traits, Other>&, PackedForm);                   \
  template void MatrixWithPacked<Traits, Real>::AddSp(Real,                                       \
                                                      const SymmetricMembers<Traits, Other>&);    \
  template void SymmetricMembers<Traits, Real>::AddDiagVec(Real,                                  \
                                                           const VectorMembers<Traits, Other>&);  \
  template void SymmetricMembers<Traits, Real>::AddVec2(Real, const VectorMembers<Traits, Other>&);

#define CUMATRIX_COMPILE_PACKED(Traits, Real)       \
  template class PackedMembers<Traits, Real>;       \
  template class SymmetricMembers<Traits, Real>;    \
  template class TriangularMembers<Traits, Real>;   \
  template class MatrixWithPacked<Traits, Real>;    \
  template class VectorWithPacked<Traits, Real>;    \
  CUMATRIX_COMPILE_PACKED_PAIR(Traits, Real, float) \
  CUMATRIX_COMPILE_PACKED_PAIR(Traits, Real, double)
