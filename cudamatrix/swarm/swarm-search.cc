#include "cudamatrix/swarm/swarm-search.h"

#include "base/number-text.h"
#include "cudamatrix/swarm/fused-work.h"
#include "cudamatrix/swarm/saved-search.h"
#include "cudamatrix/swarm/sharing.h"

namespace kaldi {

using namespace internal;
using namespace internal::swarm;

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
                                         const SwarmOptions& options,
                                         const std::vector<RunSetting>& more) {
  const auto fixed = [](const char* name, auto value) {
    return RunSetting{name, NumberText(value)};
  };
  std::vector<RunSetting> settings = SettingsOfProblem(problem);
  settings.insert(settings.end(), more.begin(), more.end());
  settings.insert(settings.end(), {fixed("--particles", options.num_particles),
                                   fixed("--swarms", options.num_swarms),
                                   {"--topology", SwarmTopologyName(options.topology)},
                                   fixed("--informants", options.num_informants),
                                   {"--wall", SwarmWallName(options.wall)},
                                   fixed("--constriction", options.constriction),
                                   fixed("--cognitive", options.cognitive),
                                   fixed("--social", options.social),
                                   fixed("--velocity-cap", options.velocity_cap),
                                   fixed("--seed", options.seed)});
  return settings;
}

template <class Real>
Swarm<Real> LoadedSwarm(const CheckpointFile& checkpoint, const SwarmLimits& limits) {
  Swarm<Real> loaded;
  checkpoint.Load([&](std::istream& is, bool binary) { loaded.Read(is, binary); });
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
    : SwarmSearch(problem, options, {}, {}) {}

template <class Real>
SwarmSearch<Real>::SwarmSearch(const SwarmProblem<Real>& problem, const SwarmSearchOptions& options,
                               const std::vector<RunSetting>& settings, const Communicator& ranks)
    : options_(SettledOptions(problem, options)),
      checkpoint_(std::in_place, ranks, options.checkpoint,
                  SettingsOfSearch(problem, options_, settings)),
      is_confirmed_(!IsResumed()),
      swarm_(IsResumed() ? LoadedSwarm<Real>(checkpoint_->File(), options.limits)
                         : ScatteredSwarm(problem, options_, options.limits)),
      objective_(problem.objective
                     ? *problem.objective
                     : BuiltInObjective(*problem.function, problem.shift, problem.rotation)) {
  swarm_.ranks_ = ranks;
  swarm_.timer_ = comm::SharedTimer(ranks);
}

template <class Real>
void SwarmSearch<Real>::ShareWork() {
  const Communicator& ranks = swarm_.ranks_;
  if (ranks.Size() == 1) return;
  if (const FusedWork<Real>* fused = objective_.Fused()) {
    // In terms, for one particle of each swarm.
    const int32 dim = swarm_.Box().Dim(), swarms = options_.num_swarms;
    const double moving = dim, evaluating = static_cast<double>(fused->on_cpu.weight(dim));
    const double exchanging = static_cast<double>(TermsOfExchange(ranks)) / options_.num_particles;
    if (std::ceil(1.0 * swarms / ranks.Size()) * (moving + evaluating) <=
        swarms * (moving + evaluating / ranks.Size()) + exchanging)
      return;
  }
  objective_ = SharedObjective(ranks, objective_);
}

template <class Real>
bool SwarmSearch<Real>::IsResumed() const {
  return checkpoint_->IsResumed();
}

template <class Real>
SwarmStop SwarmSearch<Real>::Run(const Observer& observer) {
  const Timer timer;
  if (!is_confirmed_) ConfirmSavedValues();
  const auto iterate = [&] {
    try {
      return Iterate(observer);
    } catch (const SearchCancelled&) {
      return swarm_.Stop();
    }
  };
  return BetweenSaves([&](bool may_gather) { Save(may_gather); }, iterate, timer, &seconds_);
}

// An objective's name may be as it was, and what it computes may not.
template <class Real>
void SwarmSearch<Real>::ConfirmSavedValues() {
  if (MustRescore(checkpoint_->File().Options(), swarm_.WhyStale(objective_)))
    swarm_.Rescore(objective_);
  is_confirmed_ = true;
}

template <class Real>
SwarmStop SwarmSearch<Real>::Iterate(const Observer& observer) {
  const auto observe = [&](const Swarm<Real>& state) {
    if (checkpoint_->IsDue()) Save(true);
    if (observer && !observer(state)) throw SearchCancelled();
    return true;
  };
  swarm_.SetLimits(swarm_.Limits());  // Time counts from here.
  observe(swarm_);
  return swarm_.Minimize(objective_, observe).stop;
}

template <class Real>
void SwarmSearch<Real>::Save(bool may_gather) {
  if (may_gather) swarm_.MakeWhole();
  if (swarm_.is_split_) return;
  checkpoint_->Save([&](std::ostream& os, bool binary) { swarm_.Write(os, binary); });
}

template class SwarmSearch<float>;
template class SwarmSearch<double>;

bool IsSwarmSavedInFloat(const CheckpointOptions& checkpoint) {
  const std::optional<SavedSearch> saved = SearchSavedIn(checkpoint);
  return saved && saved->is_float;
}

}  // namespace kaldi
