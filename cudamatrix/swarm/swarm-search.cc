#include "cudamatrix/swarm/swarm-search.h"

#include <exception>

#include "base/fields.h"
#include "base/number-text.h"
#include "util/checkpoint-file.h"
#include "util/streams/input.h"
#include "util/streams/system.h"

namespace kaldi {

using namespace internal;

namespace {

template <class Real>
SwarmOptions SettledOptions(const SwarmProblem<Real>& problem, const SwarmSearchOptions& options) {
  if (problem.objective.has_value() == problem.function.has_value())
    CUMATRIX_THROW << "a problem needs either an objective or a built-in function";
  if (problem.objective && (problem.shift.Dim() > 0 || problem.rotation.NumRows() > 0))
    CUMATRIX_THROW << "a shift or a rotation goes with a built-in function, not an objective";
  if (options.swarm.seed != 0)
    CUMATRIX_THROW << "a search takes its seed from SwarmSearchOptions::seed, not from swarm.seed";
  options.checkpoint.Check();
  SwarmOptions settled = options.swarm;
  settled.seed = SeedOfRun(options.seed, options.checkpoint);
  return settled;
}

template <class Real>
std::vector<RunSetting> SettingsOfSearch(const SwarmProblem<Real>& problem,
                                         const SwarmOptions& options) {
  const auto fixed = [](const char* name, auto value) {
    return RunSetting{name, NumberText(value)};
  };
  const auto digest = [](const Vector<Real>& row) {
    return DigestOf(SubMatrix<Real>(row.Data(), row.Dim() > 0 ? 1 : 0, row.Dim(), row.Dim()));
  };
  return {{"--function", problem.function ? SwarmFunctionName(*problem.function) : "''"},
          {"command", NumberText(DigestOf(problem.objective_name)), /*may_change=*/true},
          fixed("--dim", problem.lower.Dim()),
          fixed("lower-bounds", digest(problem.lower)),
          fixed("upper-bounds", digest(problem.upper)),
          fixed("shifts", digest(problem.shift)),
          fixed("rotations", DigestOf(problem.rotation)),
          fixed("starting-points", DigestOf(problem.start)),
          fixed("--particles", options.num_particles),
          fixed("--swarms", options.num_swarms),
          {"--topology", SwarmTopologyName(options.topology)},
          fixed("--informants", options.num_informants),
          {"--wall", SwarmWallName(options.wall)},
          fixed("--constriction", options.constriction),
          fixed("--cognitive", options.cognitive),
          fixed("--social", options.social),
          fixed("--velocity-cap", options.velocity_cap),
          fixed("--seed", options.seed)};
}

template <class Real>
Swarm<Real> LoadedSwarm(const Hidden<CheckpointFile>& checkpoint, const SwarmLimits& limits) {
  Swarm<Real> loaded;
  checkpoint->Load([&](std::istream& is, bool binary) { loaded.Read(is, binary); });
  loaded.SetLimits(limits);
  return loaded;
}

template <class Real>
Swarm<Real> ScatteredSwarm(const SwarmProblem<Real>& problem, const SwarmOptions& options,
                           const SwarmLimits& limits) {
  Swarm<Real> scattered({problem.lower, problem.upper}, options, limits);
  scattered.StartFrom(problem.start);
  return scattered;
}

/// Minimize would throw at a pause that came before any finite value.
struct SearchCancelled {};

}  // namespace

template <class Real>
SwarmSearch<Real>::SwarmSearch(const SwarmProblem<Real>& problem, const SwarmSearchOptions& options)
    : options_(SettledOptions(problem, options)),
      checkpoint_(std::in_place, options.checkpoint, SettingsOfSearch(problem, options_)),
      is_resumed_(checkpoint_->CanResume()),
      is_confirmed_(!is_resumed_),
      swarm_(is_resumed_ ? LoadedSwarm<Real>(checkpoint_, options.limits)
                         : ScatteredSwarm(problem, options_, options.limits)),
      objective_(problem.objective
                     ? *problem.objective
                     : BuiltInObjective(*problem.function, problem.shift, problem.rotation)) {}

template <class Real>
SwarmStop SwarmSearch<Real>::Run(const Observer& observer) {
  const Timer timer;
  if (!is_confirmed_) ConfirmSavedValues();
  Save();  // So that a bad name fails before any work.
  SwarmStop stop = SwarmStop::kNotYet;
  std::exception_ptr failure;
  try {
    stop = Iterate(observer);
  } catch (const SearchCancelled&) {
    stop = swarm_.Stop();
  } catch (...) {
    failure = std::current_exception();
  }
  seconds_ = timer.Elapsed();
  Save();
  if (failure) std::rethrow_exception(failure);
  return stop;
}

// An objective's name may be as it was, and what it computes may not.
template <class Real>
void SwarmSearch<Real>::ConfirmSavedValues() {
  const CheckpointOptions& checkpoint = checkpoint_->Options();
  if (const std::string doubt = swarm_.WhyStale(objective_); !doubt.empty()) {
    if (checkpoint.resume != Resume::kWithChanges) {
      throw CheckpointError("the checkpoint " + Quoted(checkpoint.path) +
                                " is from another objective, or a noisy one: " + doubt,
                            CheckpointError::kStaleValues, doubt);
    }
    KALDI_LOG << "Evaluating the checkpoint's points again, since " << doubt;
    swarm_.Rescore(objective_);
  }
  is_confirmed_ = true;
}

template <class Real>
SwarmStop SwarmSearch<Real>::Iterate(const Observer& observer) {
  const auto observe = [&](const Swarm<Real>& state) {
    if (checkpoint_->IsDue()) Save();
    if (observer && !observer(state)) throw SearchCancelled();
    return true;
  };
  swarm_.SetLimits(swarm_.Limits());  // Time counts from here.
  observe(swarm_);
  return swarm_.Minimize(objective_, observe).stop;
}

template <class Real>
void SwarmSearch<Real>::Save() {
  checkpoint_->Save([&](std::ostream& os, bool binary) { swarm_.Write(os, binary); });
}

template class SwarmSearch<float>;
template class SwarmSearch<double>;

bool IsSwarmSavedInFloat(const CheckpointOptions& checkpoint) {
  const auto precision = [&] {
    InputBase input(checkpoint.path, kCheckpointFile);
    const bool binary = ReadBinaryMarker(input.Stream());
    ExpectToken(input.Stream(), binary, "<Swarm>");
    ReadField<int32>(input.Stream(), binary, "<Version>");
    ExpectToken(input.Stream(), binary, "<Precision>");
    std::string name;
    ReadToken(input.Stream(), binary, &name);
    return name;
  };
  return checkpoint.resume != Resume::kNever && VersionOf(checkpoint.path) &&
         UnlessRefused(precision) == "float";
}

}  // namespace kaldi
