#pragma once

#include "cudamatrix/swarm/methods/ledger.h"

namespace kaldi::internal::swarm {

/// The derivatives at a finite point, with each variable's range as its unit. They are exact where
/// the problem has formulas, and are otherwise differences. An integer's are 0, and so is any that
/// is not finite.
Derivatives SlopesAt(const Point& point, bool takes_central_differences, Ledger* ledger);

}  // namespace kaldi::internal::swarm
