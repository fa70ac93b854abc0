// Lower triangular matrices on the selected device. They share their members with TpMatrix: see
// matrix/packed/packed-members.h and matrix/packed/triangular-members.h.
#pragma once

#include "cudamatrix/cu-packed-matrix.h"
#include "matrix/tp-matrix.h"

namespace kaldi {

template <class Real>
class CuTpMatrix : public internal::TriangularMembers<internal::CuFamily, Real> {
 public:
  using internal::TriangularMembers<internal::CuFamily, Real>::TriangularMembers;
};

}  // namespace kaldi
