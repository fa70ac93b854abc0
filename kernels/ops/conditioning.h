// The reducer that tells whether an inverse means anything.
#pragma once

#include "base/host-device.h"
#include "kernels/ops/operands.h"
#include "kernels/ops/reductions.h"

namespace kaldi::internal::op {

/// The sum of |A(r, c) * inverse(c, r)|: by how much a relative error in the elements of A can grow
/// in its determinant. Scaling rows or columns does not change it.
struct DeterminantSensitivity : Sum {
  In<double> a, inverse;
  CUMATRIX_HOST_DEVICE double Add(double total, Position p) const {
    return total + ::fabs(a.At(p.row, p.col) * inverse.At(p.col, p.row));
  }
};

}  // namespace kaldi::internal::op
