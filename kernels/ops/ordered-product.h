// The order of a repeatable product's arithmetic. The inner index is cut into blocks. Within a
// block, an element's sum starts at 0 and takes its products by fused multiply-adds in rising
// order. The element starts at beta times its old value, and takes its blocks in rising order too.
#pragma once

#include "base/portable-math.h"

namespace kaldi::internal {

/// Blocks can be summed side by side, which a long, thin product needs to fill a GPU.
constexpr int32 kProductBlock = 1024;

/// `old` is not read if beta is 0.
template <class Real>
CUMATRIX_HOST_DEVICE Real StartOfProduct(Real beta, const Real& old) {
  return beta == 0 ? 0 : beta * old;
}

/// Adding 0 hides whether a block was padded with zeros, which could only change a zero's sign.
template <class Real>
CUMATRIX_HOST_DEVICE Real AddBlockOfProduct(Real element, Real alpha, Real sum) {
  return portable::Fma(alpha, sum + 0, element);
}

}  // namespace kaldi::internal
