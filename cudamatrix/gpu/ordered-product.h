// Repeatable products on the active GPU, in the order of kernels/ops/ordered-product.h.
#pragma once

#include "matrix/patterns.h"

namespace kaldi::internal::gpu {

/// With a `batch` on the GPU, which has the data of a, b and c for `count` products in turn, the
/// product gives only their shapes and strides.
template <class Real>
void MultiplyInOrder(const Product<Real>& product, ProductPart part, Real* const* batch = nullptr,
                     int32 count = 1);

}  // namespace kaldi::internal::gpu
