// An auction with epsilon scaling over shortlists. It only finds good duals to start from, so
// nothing in it needs to be exact.
#pragma once

#include "cudamatrix/assignment/shortlister.h"

namespace kaldi::internal::assign {

double MedianOf(std::vector<double> values);

/// `lists` are those of every row, at duals of 0, and it renews them. It leaves column duals of at
/// most 0 and most rows matched, and gives its last epsilon. That is 0 if many rows found no column
/// at any price.
double HoldAuction(Shortlister* shortlister, std::vector<Partner>* lists, Pairing* pairing);

}  // namespace kaldi::internal::assign
