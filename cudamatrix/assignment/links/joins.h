#pragma once

#include "cudamatrix/assignment/links/divisions.h"

namespace kaldi::internal::assign {

/// Joins the ends of tracks to the starts of later ones, across gaps too long for a link. Parents
/// and daughters stay as they are.
void JoinGaps(const LinkModel& model, const std::vector<Division>& divisions, Successors* next);

}  // namespace kaldi::internal::assign
