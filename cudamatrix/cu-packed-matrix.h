// What CuSpMatrix and CuTpMatrix share. Its members are in matrix/packed/packed-members.h.
#pragma once

#include "cudamatrix/cu-dense-matrix.h"
#include "matrix/packed-matrix.h"
#include "matrix/sp-matrix.h"

namespace kaldi {

template <class Real>
class CuPackedMatrix : public internal::PackedMembers<internal::CuFamily, Real> {
 public:
  using internal::PackedMembers<internal::CuFamily, Real>::PackedMembers;
};

}  // namespace kaldi
