// The decompositions of host matrices.
#pragma once

#include "matrix/matrix-common.h"

namespace kaldi::internal {

template <class Family, class Real>
class MatrixAlgebra {};

}  // namespace kaldi::internal
