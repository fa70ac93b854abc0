#include "cudamatrix/swarm/minimize.h"

#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/swarm/methods/driver.h"
#include "cudamatrix/swarm/names.h"
#include "util/images/fit.h"
#include "util/words.h"

namespace kaldi {

using namespace internal;
using namespace internal::swarm;

namespace {

constexpr swarm::Names<MinimizeMethod, 3> kMinimizeMethods{"method", {"auto", "cma", "swarm"}};

MinimizeMethod MethodFor(const MinimizeOptions& options, const std::optional<SavedSearch>& saved) {
  if (options.method) return *options.method;
  if (options.swarm) return MinimizeMethod::kSwarm;
  if (saved) return saved->method;
  const bool counts_iterations =
      options.limits.iterations != SwarmLimits::kUnset || options.limits.stall_iterations != 0;
  const bool sets_cma = options.runs != 1 || options.population != 0;
  return counts_iterations && !sets_cma ? MinimizeMethod::kSwarm : MinimizeMethod::kAuto;
}

MinimizeOptions WithMethodAndSeed(MinimizeOptions options) {
  options.checkpoint.Check();
  const std::optional<SavedSearch> saved = SearchSavedIn(options.checkpoint);
  const MinimizeMethod method = MethodFor(options, saved);
  const std::string name = MinimizeMethodName(method);
  if (method != MinimizeMethod::kSwarm && options.swarm)
    CUMATRIX_THROW << "a swarm's options go with the method swarm, not " << name;
  if (method == MinimizeMethod::kSwarm && (options.runs != 1 || options.population != 0))
    CUMATRIX_THROW << "runs and a population go with the methods auto and cma, not with a swarm";
  if (saved && saved->method != method) {
    const std::string other = "method=" + MinimizeMethodName(saved->method);
    throw CheckpointError(
        "the checkpoint " + Quoted(options.checkpoint.path) + " is from a run with " + other,
        CheckpointError::kOtherRun, "--" + other);
  }
  options.method = method;
  options.seed = comm::SeedOfRun(options.ranks, options.seed, options.checkpoint);
  return options;
}

template <class Real>
FitSeries FitOf(const Driver<Real>& driver, const Vector<double>& point) {
  const FormulaModel* formulas = driver.Problem().Formulas();
  if (formulas == nullptr || !formulas->HasObjective())
    CUMATRIX_THROW << "only a formula with data has a fit to plot";
  return formulas->FitAt(point);
}

}  // namespace

std::string MinimizeMethodName(MinimizeMethod method) { return kMinimizeMethods.Of(method); }
MinimizeMethod ParseMinimizeMethod(const std::string& name) { return kMinimizeMethods.Parse(name); }

template <class Real>
Minimizer<Real>::Minimizer(const MinimizeProblem<Real>& problem, const MinimizeOptions& options)
    : ranks_(options.ranks) {
  RunOnAllRanks(ranks_, [&] {
    const MinimizeOptions settled = WithMethodAndSeed(options);
    driver_ = settled.method == MinimizeMethod::kSwarm ? NewSwarmDriver(problem, settled)
                                                       : NewPortfolioDriver(problem, settled);
  });
}

template <class Real>
Minimizer<Real>::~Minimizer() = default;
template <class Real>
Minimizer<Real>::Minimizer(Minimizer&&) noexcept = default;
template <class Real>
Minimizer<Real>& Minimizer<Real>::operator=(Minimizer&&) noexcept = default;

template <class Real>
SwarmStop Minimizer<Real>::Run(const Observer& observer) {
  const auto goes_on = [&] { return !comm::Any(ranks_, observer && !observer(*this)); };
  return comm::Together(ranks_, [&] { return driver_->Run(goes_on); });
}

template <class Real>
bool Minimizer<Real>::HasResult() const {
  return driver_->HasResult();
}

template <class Real>
MinimizeResult<Real> Minimizer<Real>::Result() const {
  if (!HasResult()) {
    CUMATRIX_THROW << "no finite value found in " << NumEvaluations() << " evaluations";
  }
  return driver_->Result();
}

template <class Real>
void Minimizer<Real>::CheckIsSolved() const {
  if (std::isfinite(BestValue())) return;
  const double violation = Result().violation;
  CUMATRIX_THROW << "no feasible point found in " << Counted(NumEvaluations(), "evaluation")
                 << "; the nearest misses the constraints by " << NumberText(violation)
                 << " in all";
}

template <class Real>
Real Minimizer<Real>::BestValue() const {
  return driver_->BestValue();
}
template <class Real>
int64 Minimizer<Real>::NumIterations() const {
  return driver_->NumIterations();
}
template <class Real>
int64 Minimizer<Real>::NumEvaluations() const {
  return driver_->NumEvaluations();
}
template <class Real>
bool Minimizer<Real>::IsResumed() const {
  return driver_->IsResumed();
}
template <class Real>
double Minimizer<Real>::Seconds() const {
  return driver_->Seconds();
}

template <class Real>
void Minimizer<Real>::WriteHistory(std::ostream& os) const {
  driver_->History().WriteCsv(os);
}
template <class Real>
void Minimizer<Real>::WriteCurve(std::ostream& os) const {
  driver_->History().WriteCurve(os);
}

template <class Real>
void Minimizer<Real>::CheckHasFit() const {
  const Landscape& landscape = driver_->Problem();
  FitOf(*driver_, landscape.WholePoint(landscape.Variables().lower));
}

template <class Real>
void Minimizer<Real>::WriteFit(std::ostream& os) const {
  const FitSeries fit = FitOf(*driver_, Vector<double>(Result().best_position));
  WriteFitPlot(os, fit.across_name, fit.measured_name, fit.across, fit.measured, fit.fitted);
}

template class Minimizer<float>;
template class Minimizer<double>;

template <class Real>
MinimizeResult<Real> Minimize(const MinimizeProblem<Real>& problem,
                              const MinimizeOptions& options) {
  Minimizer<Real> search(problem, options);
  search.Run();
  search.CheckIsSolved();
  return search.Result();
}
template MinimizeResult<float> Minimize(const MinimizeProblem<float>&, const MinimizeOptions&);
template MinimizeResult<double> Minimize(const MinimizeProblem<double>&, const MinimizeOptions&);

}  // namespace kaldi
