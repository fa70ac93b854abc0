// Finds where a track splits in two, as a cell does.
#pragma once

#include <array>

#include "cudamatrix/assignment/links/link-model.h"

namespace kaldi::internal::assign {

struct Division {
  int32 parent;  ///< Its last node.
  std::array<int32, 2> daughters;
};

/// It cuts each parent's link, so that both daughters start tracks.
std::vector<Division> FindDivisions(const LinkModel& model, Successors* next);

}  // namespace kaldi::internal::assign
