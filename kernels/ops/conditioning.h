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

/// For the totals of LargestOf: the power of two just below, by which a division is exact. It is 1
/// for 0, and NaN for NaN or infinity, which a search for pivots could pass over.
template <class Real>
struct StoreUnit {
  Real* units;
  CUMATRIX_HOST_DEVICE void operator()(int64 index, double largest) const {
    constexpr auto kExponent = ~uint64{0} << portable::kFractionBits<double>;
    const auto unit = portable::BitCast<double>(portable::BitCast<uint64>(largest) & kExponent);
    units[index] = unit == 0                            ? 1
                   : unit < portable::kInfinity<double> ? static_cast<Real>(unit)
                                                        : portable::kNan<Real>;
  }
};

/// An element of a triangular factor, stored by column, in units of its column's pivot.
struct OverPivot {
  CUMATRIX_HOST_DEVICE double operator()(double x, double pivot, Position p) const {
    return p.col <= p.row ? x / pivot : 0;
  }
};

}  // namespace kaldi::internal::op
