// The exact derivatives of a program's steps, by sweeps from the results back to the variables.
#pragma once

#include "cudamatrix/swarm/formula-cpu.h"
#include "cudamatrix/swarm/formula-squares.h"

namespace kaldi::internal::swarm {

class FormulaDerivatives {
 public:
  explicit FormulaDerivatives(FormulaProgram program);
  FormulaDerivatives(const FormulaDerivatives&) = delete;
  FormulaDerivatives& operator=(const FormulaDerivatives&) = delete;

  /// A row for each element of each result.
  void Jacobian(const Span<double>& point, const Span<double>& rows) const;
  /// Of the one result, with Gauss and Newton's estimate of its Hessian.
  void GradientAndCurvature(const Span<double>& point, const SumOfSquares& squares,
                            double* gradient, const Span<double>& curvature) const;

 private:
  class Sweeper;
  /// For each argument, the step that has the derivative by it, or kNoStep if that is always 0.
  using Partials = std::array<int32, 3>;

  static std::vector<Partials> AddPartials(FormulaProgram* program);
  FormulaPass WithPartials(const FormulaPass& pass) const;

  /// The steps that it was given come first, and only they have partials.
  FormulaProgram program_;
  const std::vector<FormulaPass> schedule_;
  const std::vector<Partials> partials_;
  const CpuFormula<double> formula_;
  /// Those of the schedule, with what their partials need.
  std::vector<FormulaPass> with_partials_;
};

}  // namespace kaldi::internal::swarm
