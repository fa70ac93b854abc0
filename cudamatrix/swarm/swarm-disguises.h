// Random shifts and rotations, which keep a built-in function from favouring the origin or the
// axes.
#pragma once

#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// A point in the middle four fifths of the box.
template <class Real>
Vector<Real> RandomSwarmShift(const VectorBase<Real>& lower, const VectorBase<Real>& upper,
                              uint64 seed);

/// An orthogonal matrix, which takes about dim^3 steps on the host. It is independent of the shift
/// with the same seed.
Matrix<double> RandomSwarmRotation(int32 dim, uint64 seed);

}  // namespace kaldi
