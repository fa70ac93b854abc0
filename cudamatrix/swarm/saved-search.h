// What the checkpoints of every method share.
#pragma once

#include <exception>

#include "cudamatrix/comm/shared-checkpoint.h"
#include "cudamatrix/swarm/minimize-problem.h"

namespace kaldi::internal::swarm {

template <class Real>
constexpr const char* kPrecisionName = sizeof(Real) == sizeof(float) ? "float" : "double";

struct SavedSearch {
  MinimizeMethod method;
  bool is_float;
};

/// What the run would go on from, if its checkpoint exists and starts as one of a search does.
std::optional<SavedSearch> SearchSavedIn(const CheckpointOptions& checkpoint);

template <class Real>
std::vector<RunSetting> SettingsOfProblem(const SwarmProblem<Real>& problem);

/// Nothing if they differ only by rounding, as on another device. A value near 0 may be what is
/// left of terms as large as `first_best`.
template <class Real>
std::string WhyValueIsStale(Real found, Real saved, double first_best);

/// False if there is no doubt of the saved values. It throws unless the run may go on with one.
bool MustRescore(const CheckpointOptions& checkpoint, const std::string& doubt);

/// Saves first, so that a bad name fails before any work, and again however `iterate` ends.
/// save(may_gather) gets false after a failure, when the ranks cannot meet.
template <class Save, class Iterate>
SwarmStop BetweenSaves(const Save& save, const Iterate& iterate, const Timer& timer,
                       double* seconds) {
  save(true);
  SwarmStop stop = SwarmStop::kNotYet;
  std::exception_ptr failure;
  try {
    stop = iterate();
  } catch (...) {
    failure = std::current_exception();
  }
  *seconds = timer.Elapsed();
  save(!failure);
  if (failure) std::rethrow_exception(failure);
  return stop;
}

}  // namespace kaldi::internal::swarm
