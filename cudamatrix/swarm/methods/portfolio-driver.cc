// Runs the methods auto and cma. docs/api/minimize.md gives their checkpoint's format.
#include <sstream>

#include "cudamatrix/swarm/methods/driver.h"
#include "cudamatrix/swarm/methods/portfolio.h"
#include "util/words.h"

namespace kaldi::internal::swarm {
namespace {

constexpr int32 kSearchVersion = 1, kMostRuns = 1 << 20;

/// 10,000 for each variable, unless that would take minutes.
int64 UsualEvaluations(const Landscape& landscape) {
  constexpr int64 kEach = 10'000, kMost = 1'000'000, kMostTerms = 2'000'000'000;
  return std::min({kEach * landscape.Variables().Dim(), kMost,
                   std::max(kEach, kMostTerms / landscape.Weight())});
}

SwarmLimits SettledLimits(const Landscape& landscape, const MinimizeOptions& options) {
  SwarmLimits limits = options.limits;
  limits.Check({.num_particles = 1});
  if (limits.iterations == SwarmLimits::kUnset) {
    if (limits.MostIterations() < INT64_MAX)
      limits.evaluations = UsualEvaluations(landscape) * options.runs;
    limits.iterations = INT64_MAX / 2;
  }
  limits.iterations = std::min(limits.iterations, INT64_MAX / 2);
  if (landscape.Variables().Dim() == 0) limits.evaluations = 1;
  return limits;
}

PortfolioOptions CheckedPortfolioOptions(const Space& space, const MinimizeOptions& options) {
  const int32 runs = options.runs, population = options.population;
  if (runs < 1 || runs > kMostRuns)
    CUMATRIX_THROW << "the runs must number from 1 to " << kMostRuns << ", not " << runs;
  if (population != 0 &&
      (population < CmaWave::kLeastPopulation || population > CmaWave::kMostPopulation)) {
    CUMATRIX_THROW << "a population must have from " << CmaWave::kLeastPopulation << " to "
                   << CmaWave::kMostPopulation << " points, not " << population;
  }
  const int32 each =
      population > 0 ? population : CmaWave::UsualPopulation(std::max(space.Dim(), 1));
  if (!CmaWave::CanHold(runs, each, space.Dim())) {
    CUMATRIX_THROW << "a generation of " << Counted(int64{runs} * each, "point") << " in "
                   << Counted(space.Dim(), "dimension")
                   << " is past the limit of 2^28 coordinates; the swarm takes more";
  }
  return {options.method == MinimizeMethod::kCma, runs, population, options.seed.value_or(0)};
}

template <class Real>
class PortfolioDriver : public Driver<Real> {
 public:
  PortfolioDriver(const MinimizeProblem<Real>& problem, const MinimizeOptions& options)
      : Driver<Real>(problem, false, options.ranks),
        method_(options.method.value_or(MinimizeMethod::kAuto)),
        options_(CheckedPortfolioOptions(landscape_.Variables(), options)),
        ledger_(&landscape_, SettledLimits(landscape_, options)),
        portfolio_(&ledger_, options_),
        checkpoint_(options.ranks, options.checkpoint, Settings(problem)),
        is_confirmed_(!checkpoint_.IsResumed()) {
    if (checkpoint_.IsResumed()) Load();
  }

  SwarmStop Run(const std::function<bool()>& goes_on) override {
    const Timer timer;
    CheckNotCapturing(landscape_.SelectedDevice(), "Minimize");
    if (!is_confirmed_) ConfirmSavedValue();
    ledger_.Resume();
    return BetweenSaves([&](bool may_gather) { Save(may_gather); },
                        [&] { return Iterate(goes_on); }, timer, &seconds_);
  }

  bool HasResult() const override { return ledger_.Best().IsFinite(); }
  MinimizeResult<Real> Result() const override {
    MinimizeResult<Real> result = this->ResultAt(ledger_.Best());
    const Consensus verdict = portfolio_.Verdict();
    result.stop = ledger_.Stop();
    result.converged = verdict.has_converged;
    result.starts = std::max(verdict.starts, verdict.agreeing);
    result.agreeing_starts = verdict.agreeing;
    result.swarm_values = {BestValue()};
    result.method = method_;
    result.seed = options_.seed;
    return result;
  }

  Real BestValue() const override { return static_cast<Real>(ledger_.Best().FeasibleValue()); }
  int64 NumIterations() const override { return ledger_.NumIterations(); }
  int64 NumEvaluations() const override { return ledger_.NumEvaluations(); }
  bool IsResumed() const override { return checkpoint_.IsResumed(); }
  double Seconds() const override { return seconds_; }
  SearchHistory History() const override {
    return {ledger_.History(), NumIterations(), NumEvaluations(), 0, std::is_same_v<Real, float>};
  }

 private:
  using Driver<Real>::landscape_;

  std::vector<RunSetting> Settings(const MinimizeProblem<Real>& problem) const {
    std::vector<RunSetting> settings = SettingsOfProblem(problem);
    std::ranges::move(this->SettingsBeyondSwarm(problem), std::back_inserter(settings));
    settings.insert(settings.end(), {{"--double", std::is_same_v<Real, double> ? "true" : "false"},
                                     {"--runs", NumberText(options_.runs)},
                                     {"--population", NumberText(options_.population)},
                                     {"--seed", NumberText(options_.seed)}});
    return settings;
  }

  SwarmStop Iterate(const std::function<bool()>& goes_on) {
    try {
      while (goes_on() && ledger_.Stop() == SwarmStop::kNotYet) {
        portfolio_.Advance();
        if (checkpoint_.IsDue()) Save(true);
      }
    } catch (const LimitReached&) {
      goes_on();
    }
    return ledger_.Stop();
  }

  void ConfirmSavedValue() {
    const Point& saved = ledger_.Best();
    if (saved.IsFinite()) {
      Numbers x = saved.x;
      const int32 dim = landscape_.Variables().Dim();
      Matrix<double> answers;
      landscape_.Answer({x.data(), 1, dim, dim, &CpuDevice()}, &answers);
      const Point found = PointOf(landscape_, std::move(x), answers.Row(0));
      const double first = ledger_.History().empty() ? saved.value : ledger_.History()[0].value;
      std::string doubt =
          WhyValueIsStale(static_cast<Real>(found.value), static_cast<Real>(saved.value), first);
      if (doubt.empty() && (found.constraints.size() != saved.constraints.size() ||
                            found.IsFeasible() != saved.IsFeasible()))
        doubt = "the constraints at the saved best point have changed";
      if (MustRescore(checkpoint_.File().Options(), doubt)) portfolio_.StartOver(found);
    }
    is_confirmed_ = true;
  }

  void TransferState(SearchArchive archive) {
    ledger_.Transfer(&archive);
    portfolio_.Transfer(&archive);
  }

  void Save(bool may_gather) {
    if (may_gather && checkpoint_.IsKept()) portfolio_.MakeWhole();
    if (!portfolio_.IsWhole()) return;
    checkpoint_.Save([&](std::ostream& os, bool binary) {
      std::ostringstream state;
      TransferState({&state, binary});
      WriteToken(os, binary, "<Search>");
      WriteField(os, binary, "<Version>", kSearchVersion);
      for (const char* word : {"<Precision>", kPrecisionName<Real>, "<Method>"})
        WriteToken(os, binary, word);
      WriteToken(os, binary, MinimizeMethodName(method_));
      WriteField<int64>(os, binary, "<Bytes>", std::ssize(state.view()));
      os << state.view();
      WriteToken(os, binary, "</Search>");
    });
  }

  // The state is parsed only once the settings are known to be this run's.
  void Load() {
    std::string state;
    checkpoint_.File().Load([&](std::istream& is, bool binary) {
      ExpectToken(is, binary, "<Search>");
      ExpectVersion(is, binary, "the saved search", kSearchVersion);
      for (std::string word; const char* name : {"<Precision>", "<Method>"}) {
        ExpectToken(is, binary, name);
        ReadToken(is, binary, &word);
      }
      std::array<char, 1 << 16> bytes;
      for (auto left = ReadField<int64>(is, binary, "<Bytes>"); left > 0 && is;
           left -= is.gcount()) {
        is.read(bytes.data(), std::min<int64>(left, bytes.size()));
        state.append(bytes.data(), is.gcount());
      }
      ExpectToken(is, binary, "</Search>");
    });
    checkpoint_.File().Parse([&] {
      std::istringstream is(std::move(state));
      TransferState({&is, true});
    });
  }

  const MinimizeMethod method_;
  const PortfolioOptions options_;
  Ledger ledger_;
  Portfolio portfolio_;
  comm::SharedCheckpoint checkpoint_;
  bool is_confirmed_;
  double seconds_ = 0;
};

}  // namespace

template <class Real>
std::unique_ptr<Driver<Real>> NewPortfolioDriver(const MinimizeProblem<Real>& problem,
                                                 const MinimizeOptions& options) {
  return std::make_unique<PortfolioDriver<Real>>(problem, options);
}
template std::unique_ptr<Driver<float>> NewPortfolioDriver(const MinimizeProblem<float>&,
                                                           const MinimizeOptions&);
template std::unique_ptr<Driver<double>> NewPortfolioDriver(const MinimizeProblem<double>&,
                                                            const MinimizeOptions&);

}  // namespace kaldi::internal::swarm
