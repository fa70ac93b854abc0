#pragma once

#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// # Random shifts and rotations
///
/// These keep a built-in function from favouring the origin or the axes. They are what
/// `pso-minimize` uses for `random`.

/// A random point in the middle four fifths of the box.
template <class Real>
Vector<Real> RandomSwarmShift(const VectorBase<Real>& lower, const VectorBase<Real>& upper,
                              uint64 seed);

/// A random orthogonal matrix, which takes about dim^3 operations on the host. It is independent of
/// the shift that has the same seed.
Matrix<double> RandomSwarmRotation(int32 dim, uint64 seed);

}  // namespace kaldi
