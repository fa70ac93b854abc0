// Vectors on the selected device. They share their members with the host vectors: see
// matrix/dense-members.h, matrix/vector-members.h and matrix/owners.h.
#pragma once

#include "cudamatrix/cu-common.h"
#include "cudamatrix/cu-value.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// What functions take: a CuVector or a CuSubVector.
template <class Real>
class CuVectorBase : public internal::VectorMembers<internal::CuFamily, Real> {
 protected:
  using internal::VectorMembers<internal::CuFamily, Real>::VectorMembers;
  CuVectorBase(const CuVectorBase&) = default;
};

template <class Real>
class CuVector : public internal::VectorOwner<internal::CuFamily, Real> {
 public:
  using internal::VectorOwner<internal::CuFamily, Real>::VectorOwner;
  using internal::VectorOwner<internal::CuFamily, Real>::operator=;
};

template <class Real>
class CuSubVector : public internal::VectorWindow<internal::CuFamily, Real> {
 public:
  using internal::VectorWindow<internal::CuFamily, Real>::VectorWindow;
};

/// The dot product, accumulated in double.
template <class Real>
Real VecVec(const CuVectorBase<Real>& a, const CuVectorBase<Real>& b) {
  return internal::DotProduct(a, b);
}

}  // namespace kaldi
