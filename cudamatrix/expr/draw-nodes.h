// The making and checking of the nodes that draw.
#pragma once

#include "cudamatrix/expr/draws.h"
#include "cudamatrix/expr/node.h"

namespace kaldi::internal::fusion {

/// A draw whose parameters broadcast to its shape.
Expr Drawn(DistributionId distribution, std::span<const Expr> parameters,
           const expr::DrawSize& size);

/// Throws unless each parameter that is a number suits a fill of Real.
template <class Real>
void CheckNumbers(const Node& draw);

}  // namespace kaldi::internal::fusion
