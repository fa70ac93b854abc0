// What runs a method for a Minimizer, with its limits and its checkpoint.
#pragma once

#include <memory>

#include "base/number-text.h"
#include "cudamatrix/swarm/methods/landscape.h"
#include "cudamatrix/swarm/saved-search.h"
#include "cudamatrix/swarm/search-history.h"

namespace kaldi::internal::swarm {

template <class Real>
class Driver {
 public:
  Driver(const MinimizeProblem<Real>& problem, bool keeps_fixed_variables,
         const Communicator& ranks)
      : landscape_(problem, keeps_fixed_variables, ranks) {}
  virtual ~Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  /// As Minimizer's.
  virtual SwarmStop Run(const std::function<bool()>& goes_on) = 0;
  virtual bool HasResult() const = 0;
  /// There must be one.
  virtual MinimizeResult<Real> Result() const = 0;
  virtual Real BestValue() const = 0;
  virtual int64 NumIterations() const = 0;
  virtual int64 NumEvaluations() const = 0;
  virtual bool IsResumed() const = 0;
  virtual double Seconds() const = 0;
  virtual SearchHistory History() const = 0;

  const Landscape& Problem() const { return landscape_; }

 protected:
  /// Those that a SwarmProblem lacks.
  std::vector<RunSetting> SettingsBeyondSwarm(const MinimizeProblem<Real>& problem) const {
    std::string names, integers;
    for (const std::string& name : problem.variables) names += name + ',';
    for (const double is_integer : landscape_.Variables().is_integer)
      integers += is_integer != 0 ? '1' : '0';
    const FormulaModel* formulas = landscape_.Formulas();
    const std::string constraints = problem.constraints + ';' + NumberText(problem.num_equalities) +
                                    ';' + NumberText(problem.constraint_tolerance);
    return {{"formulas", NumberText(DigestOf(problem.formula)), /*may_change=*/true},
            {"data", NumberText(formulas == nullptr ? 0 : formulas->DataDigest()), true},
            {"constraints", NumberText(DigestOf(constraints)), false,
             /*is_required=*/!landscape_.HasValueAlone() && !problem.answers},
            {"variables", NumberText(DigestOf(names))},
            {"integers", NumberText(DigestOf(integers)), false, !problem.integers.empty()}};
  }

  /// The parts of a result that the point settles.
  MinimizeResult<Real> ResultAt(const Point& best) const {
    MinimizeResult<Real> result{};
    result.best_value = static_cast<Real>(best.value);
    result.best_position = Vector<Real>(landscape_.WholePoint(best.x));
    result.iterations = NumIterations();
    result.evaluations = NumEvaluations();
    result.feasible = best.IsFeasible();
    result.violation = best.violation;
    return result;
  }

  Landscape landscape_;
};

/// The options have their method and their seed.
template <class Real>
std::unique_ptr<Driver<Real>> NewSwarmDriver(const MinimizeProblem<Real>& problem,
                                             const MinimizeOptions& options);
template <class Real>
std::unique_ptr<Driver<Real>> NewPortfolioDriver(const MinimizeProblem<Real>& problem,
                                                 const MinimizeOptions& options);

}  // namespace kaldi::internal::swarm
