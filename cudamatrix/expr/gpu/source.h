#pragma once

#include <string>

#include "cudamatrix/expr/gpu/stages.h"

namespace kaldi::internal::fusion {

constexpr const char* kKernelName = "Formula";

/// What follows the prelude in the source of each Variant of the stage's kernel. It also lists
/// their arguments in the stage. Nothing that a user wrote is in a source, nor any number or size.
std::vector<std::string> WriteKernels(const Plan& plan, const Graph& graph,
                                      const std::vector<bool>& needs_memory, Stage* stage);

}  // namespace kaldi::internal::fusion
