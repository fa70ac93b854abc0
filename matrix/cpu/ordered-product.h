// Repeatable products on the CPU, in the order of kernels/ops/ordered-product.h.
#pragma once

#include <vector>

#include "matrix/patterns.h"

namespace kaldi::internal::cpu {

template <class Real>
void MultiplyInOrder(const Product<Real>& product, ProductPart part = ProductPart::kWhole);

/// No c overlaps anything else.
template <class Real>
void MultiplyInOrder(const std::vector<Product<Real>>& products);

}  // namespace kaldi::internal::cpu
