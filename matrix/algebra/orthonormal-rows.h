#pragma once

#include "matrix/kaldi-matrix.h"

namespace kaldi::internal::algebra {

/// Makes row r a unit vector orthogonal to the rows before it, which are orthonormal already. A row
/// that they span, or that is not finite, is replaced by a random one. r < NumCols().
void OrthonormalizeRow(int32 r, MatrixBase<double>* matrix);

}  // namespace kaldi::internal::algebra
