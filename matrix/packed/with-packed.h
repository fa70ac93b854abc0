// The members of dense matrices and vectors that take packed ones.
#pragma once

#include "matrix/matrix-common.h"

namespace kaldi::internal {

template <class Family, class Real>
class MatrixWithPacked {};

template <class Family, class Real>
class VectorWithPacked {};

}  // namespace kaldi::internal
