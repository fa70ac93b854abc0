/// Include `cudamatrix/swarm/swarm-lib.h`. Minimize is the search of
/// [pso-minimize](docs/minimize.md), whose page explains the methods, the limits and the results.
/// It works in float or double, on the selected device.
///
/// ```cpp
/// #include "cudamatrix/swarm/swarm-lib.h"
///
/// const std::vector<double> x{1, 2, 3, 5, 8}, y{78, 127, 154, 185, 196};
/// MinimizeProblem<double> problem;
/// problem.formula = "sum((y - top * (1 - exp(-rate * x)))^2)";
/// problem.data = {{"x", x}, {"y", y}};
/// problem.variables = {"top", "rate"};
/// problem.constraints = "top * rate <= 100";
/// problem.lower.Resize(2);
/// problem.upper.Resize(2);
/// problem.upper.Set(1000);
///
/// const MinimizeResult<double> fit = Minimize(problem);
/// KALDI_ASSERT(fit.converged && fit.agreeing_starts > 1);
/// std::cout << fit.best_value << " at " << fit.best_position;
/// ```
#pragma once

#include <iosfwd>
#include <memory>

#include "cudamatrix/swarm/minimize-problem.h"

namespace kaldi {
namespace internal::swarm {
template <class Real>
class Driver;
}

/// # Minimising in one call

/// Minimises within bounds and constraints. It throws if it finds no feasible point with a finite
/// value. Callbacks run in the calling thread, and what they throw reaches you.
template <class Real>
MinimizeResult<Real> Minimize(const MinimizeProblem<Real>& problem,
                              const MinimizeOptions& options = {});

/// The same search as Minimize, for when you want to watch it, or to keep what a cancelled or
/// failed one has found.
///
/// A checkpoint has the last whole iteration. One that a limit cuts short is made again when the
/// run resumes, so no limit changes the course of a search.
///
/// The method `swarm` saves [a swarm](docs/api/swarms.md). The others save Kaldi's binary tokens:
/// `<Search> <Version> 1`, the precision, the method, and then `<Bytes>` with the length of the
/// state. The state has the best point, the counts, the history, each method's share of the work so
/// far, and the attempt that is under way. After `</Search>` come `<Run> <Version> 1` and the
/// settings.
template <class Real>
class Minimizer {
 public:
  /// Watches a run. It returns false to cancel it, on every rank.
  using Observer = std::function<bool(const Minimizer& search)>;

  /// Checks the problem, copies its data, and reads the checkpoint if there is one.
  explicit Minimizer(const MinimizeProblem<Real>& problem, const MinimizeOptions& options = {});

  ~Minimizer();
  Minimizer(Minimizer&&) noexcept;
  Minimizer& operator=(Minimizer&&) noexcept;

  /// Runs the search, and returns the limit that ended it, or `SwarmStop::kNotYet` if the observer
  /// cancelled it. A run that was cut short can be run again, and ends with the bits of an
  /// uninterrupted one.
  ///
  /// The observer is called before the first iteration, and then after every iteration or every
  /// few. From that first call on, the checkpoint is saved however the run ends.
  ///
  /// While ranks have whole swarms or runs to themselves, an exception ends the search with no last
  /// save. An observer's Result() then has the best point, but a swarm's `converged` and
  /// `agreeing_starts` are final only at the end.
  SwarmStop Run(const Observer& observer = nullptr);

  /// Whether any point has had a finite value.
  bool HasResult() const;
  /// The best point so far, even if it is not feasible. It throws unless HasResult().
  MinimizeResult<Real> Result() const;
  /// Throws what Minimize would, unless there is a result and it is feasible.
  void CheckIsSolved() const;

  /// The best value, which is infinity until a point is feasible. Like the counts below, it is
  /// cheap enough for an observer.
  Real BestValue() const;
  /// The work so far.
  int64 NumIterations() const;
  int64 NumEvaluations() const;
  /// Whether it started from a checkpoint.
  bool IsResumed() const;
  /// The duration of the last Run, without its last save.
  double Seconds() const;

  /// Writes the best value against the evaluations, as CSV or as an SVG plot. These are the tool's
  /// `--history` and `--curve`.
  void WriteHistory(std::ostream& os) const;
  void WriteCurve(std::ostream& os) const;
  /// Throws, with the cause, unless the formula compares data with a model. Call it before the run
  /// to learn whether there will be a fit to plot.
  void CheckHasFit() const;
  /// Plots the data, the model at the best point, and the residuals, as SVG. This is the tool's
  /// `--plot`.
  void WriteFit(std::ostream& os) const;

 private:
  Communicator ranks_;
  std::unique_ptr<internal::swarm::Driver<Real>> driver_;
};

}  // namespace kaldi
