// Reducers that judge the input and the result of a factorisation.
#pragma once

#include <cmath>

#include "base/host-device.h"
#include "matrix/ops/operands.h"
#include "matrix/ops/reductions.h"

namespace kaldi::internal::op {

/// How many elements are NaN or larger in magnitude than `limit`.
struct CountBeyond : Sum {
  double limit;
  CUMATRIX_HOST_DEVICE double Add(double total, double x) const {
    return fabs(x) <= limit ? total : total + 1;
  }
};

/// The sum of |A(r, c) * inverse(c, r)|: by how much a relative error in the elements of A can grow
/// in its determinant. Scaling rows or columns does not change it.
struct DeterminantSensitivity : Sum {
  In<double> a, inverse;
  CUMATRIX_HOST_DEVICE double Add(double total, Position p) const {
    return total + fabs(*a.Address(p) * *inverse.Address({p.col, p.row}));
  }
};

}  // namespace kaldi::internal::op
