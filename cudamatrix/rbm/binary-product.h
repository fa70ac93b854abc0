#pragma once

#include "matrix/patterns.h"

namespace kaldi::internal::cpu {

/// Computes the repeatable product, or its transpose, if `a` holds only 0s and 1s and has enough
/// rows to gain from that. Else it returns false and changes nothing. A 0 hides a NaN or an
/// infinity of `b`.
bool TryBinaryProduct(const Product<float>& product, MatrixTransposeType c_trans = kNoTrans);

}  // namespace kaldi::internal::cpu
