#pragma once

#include <functional>

#include "cudamatrix/expr/plan.h"
#include "matrix/random/generator.h"

namespace kaldi::internal::fusion {

/// Moves the generator past the plan's fills, and calls run(a source for each of Plan::draws). The
/// sources are independent, so passes may use them in any order.
void WithSources(const Plan& plan, bool is_double, const Device& device, Generator* generator,
                 const std::function<void(const RandomSource*)>& run);

}  // namespace kaldi::internal::fusion
