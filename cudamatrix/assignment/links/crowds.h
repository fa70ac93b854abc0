// Finds crowds too dense to follow, which would teach the tracker a motion that nothing has.
#pragma once

#include <optional>

#include "cudamatrix/assignment/links/scene.h"

namespace kaldi::internal::assign {

/// Nothing, unless there are such crowds and the rest of the scene is clearly easier to follow.
std::optional<Scene> WithoutCrowds(const Scene& scene);

}  // namespace kaldi::internal::assign
