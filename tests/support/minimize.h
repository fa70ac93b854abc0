// What the tests of Minimize share.
#pragma once

#include "tests/support/swarms.h"

namespace kaldi::test {

constexpr MinimizeMethod kMinimizeMethods[] = {MinimizeMethod::kAuto, MinimizeMethod::kCma,
                                               MinimizeMethod::kSwarm};

template <class Real = double>
MinimizeProblem<Real> FormulaWithin(const std::vector<double>& lower,
                                    const std::vector<double>& upper, const std::string& formula,
                                    const std::string& constraints = "") {
  MinimizeProblem<Real> problem;
  problem.lower = VectorWith<Real>(lower);
  problem.upper = VectorWith<Real>(upper);
  problem.formula = formula;
  problem.constraints = constraints;
  return problem;
}

template <class Real = double>
MinimizeProblem<Real> FormulaInCube(int32 dim, double bound, const std::string& formula,
                                    const std::string& constraints = "") {
  return FormulaWithin<Real>(std::vector(dim, -bound), std::vector(dim, bound), formula,
                             constraints);
}

inline MinimizeOptions Spending(int64 evaluations, MinimizeMethod method = MinimizeMethod::kAuto,
                                uint64 seed = 1) {
  MinimizeOptions options;
  options.method = method;
  options.limits.evaluations = evaluations;
  options.seed = seed;
  return options;
}

/// All that a run reports, with every digit.
template <class Real>
std::string ReportOf(const Minimizer<Real>& search) {
  const MinimizeResult<Real> result = search.Result();
  std::ostringstream os;
  os << std::hexfloat << result.best_value;
  for (const Real x : ValuesOf(result.best_position)) os << ' ' << x;
  os << ' ' << result.feasible << result.converged << ' ' << result.agreeing_starts << " of "
     << result.starts << ' ' << SwarmStopName(result.stop) << '\n';
  search.WriteHistory(os);
  return os.str();
}

template <class Real>
std::string ReportAfterRun(const MinimizeProblem<Real>& problem, const MinimizeOptions& options) {
  Minimizer<Real> search(problem, options);
  search.Run();
  return ReportOf(search);
}

}  // namespace kaldi::test
