// Host vectors. Their members are in dense-members.h, vector-members.h and owners.h.
#pragma once

#include "base/kaldi-common.h"
#include "matrix/matrix-common.h"
#include "matrix/owners.h"
#include "matrix/vector-members.h"

namespace kaldi {

/// What functions take: a Vector or a SubVector.
template <class Real>
class VectorBase : public internal::VectorMembers<internal::HostFamily, Real> {
 protected:
  using internal::VectorMembers<internal::HostFamily, Real>::VectorMembers;
  VectorBase(const VectorBase&) = default;
};

template <class Real>
class Vector : public internal::VectorOwner<internal::HostFamily, Real> {
 public:
  using internal::VectorOwner<internal::HostFamily, Real>::VectorOwner;
  using internal::VectorOwner<internal::HostFamily, Real>::operator=;
};

template <class Real>
class SubVector : public internal::VectorWindow<internal::HostFamily, Real> {
 public:
  using internal::VectorWindow<internal::HostFamily, Real>::VectorWindow;
};

/// The dot product, accumulated in double.
template <class Real>
Real VecVec(const VectorBase<Real>& a, const VectorBase<Real>& b) {
  return internal::DotProduct(a, b);
}

}  // namespace kaldi
