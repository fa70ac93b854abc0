// Minimises within bounds and constraints, by a portfolio of methods or by one of them.
#pragma once

#include <iosfwd>
#include <memory>

#include "cudamatrix/swarm/minimize-problem.h"

namespace kaldi {
namespace internal::swarm {
template <class Real>
class Driver;
}

/// Throws if it finds no feasible point with a finite value.
template <class Real>
MinimizeResult<Real> Minimize(const MinimizeProblem<Real>& problem,
                              const MinimizeOptions& options = {});

/// The same search, for a caller who wants to watch it or to keep what a failed one has found.
template <class Real>
class Minimizer {
 public:
  /// Returns false to cancel the run, on every rank.
  using Observer = std::function<bool(const Minimizer& search)>;

  /// Checks the problem, copies its data, and reads any checkpoint.
  explicit Minimizer(const MinimizeProblem<Real>& problem, const MinimizeOptions& options = {});
  ~Minimizer();
  Minimizer(Minimizer&&) noexcept;
  Minimizer& operator=(Minimizer&&) noexcept;

  /// Says which limit ended the run, or gives kNotYet if it was cancelled. The observer is called
  /// before the first iteration, and then after every one, or every few that run unbroken. From
  /// that first call on, the checkpoint is saved however the run ends.
  SwarmStop Run(const Observer& observer = nullptr);

  /// Whether any point has had a finite value. If not, Result throws.
  bool HasResult() const;
  MinimizeResult<Real> Result() const;
  /// Throws, with the cause, unless there is a result and it is feasible.
  void CheckIsSolved() const;

  /// Infinity until a point is feasible.
  Real BestValue() const;
  int64 NumIterations() const;
  int64 NumEvaluations() const;
  bool IsResumed() const;
  /// The length of the last Run, without its last save.
  double Seconds() const;

  /// The best value against the evaluations, as CSV or as SVG.
  void WriteHistory(std::ostream& os) const;
  void WriteCurve(std::ostream& os) const;
  /// Throws, with the cause, unless the formula compares data with a model.
  void CheckHasFit() const;
  /// Plots the data, the model at the best point, and their differences, as SVG.
  void WriteFit(std::ostream& os) const;

 private:
  Communicator ranks_;
  std::unique_ptr<internal::swarm::Driver<Real>> driver_;
};

}  // namespace kaldi
