// The members of dense matrices that take sparse, compressed or general ones.
#pragma once

#include "matrix/matrix-common.h"

namespace kaldi::internal {

template <class Family, class Real>
class MatrixWithSparse {};

}  // namespace kaldi::internal
