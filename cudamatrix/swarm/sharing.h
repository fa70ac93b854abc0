// How ranks share the evaluations of a search that each of them runs in full.
#pragma once

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/swarm/swarm-objective.h"

namespace kaldi::internal::swarm {

/// The terms of a formula that take as long as an exchange of values. Every rank must ask.
int64 TermsOfExchange(const Communicator& ranks);

/// Each rank evaluates its stripe of the points, and all get every value.
template <class Real>
SwarmObjective<Real> SharedObjective(const Communicator& ranks,
                                     const SwarmObjective<Real>& objective);

/// Each rank has filled `parts` for its stripe of `rows` points, or has left some of them empty.
/// Then every part that is not empty on all ranks has all the rows, with NaN for what is missing.
/// The first part starts with the values.
void GatherAnswers(const Communicator& ranks, int32 rows, std::vector<Matrix<double>>* parts);

[[noreturn]] void ThrowUnequalCounts(int64 first, int64 second);

}  // namespace kaldi::internal::swarm
