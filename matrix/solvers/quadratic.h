// Maximisers of concave quadratics whose curvature may be singular. sp-matrix.h brings them in.
#pragma once

#include <string>
#include <utility>

#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// # Quadratic problems
///
/// Each solver starts from the value of its last argument, improves it, and returns the gain in the
/// objective. It works in double, and never makes a change that would lower the objective. The
/// symmetric matrices must be positive semidefinite.

/// The first two solvers floor the eigenvalues of H or Q at `max(eps, largest / K)`. So a problem
/// whose condition number is above K is only partly solved. If the units of its dimensions are the
/// cause, set `diagonal_precondition`.
struct SolverOptions {
  SolverOptions() = default;
  explicit SolverOptions(std::string problem_name) : name(std::move(problem_name)) {}

  /// Throws unless `K > 10` and `eps < 1e-10`.
  void Check() const;

  /// The largest condition number that is left as it is.
  float K = 1e4F;
  /// The lowest floor.
  float eps = 1e-40F;
  std::string name = "[unknown]";  ///< What messages call the problem.
  /// Whether to solve for the change, so that a floored direction stays near its starting value
  /// instead of near 0.
  bool optimize_delta = true;
  /// Whether to scale H or Q to a unit diagonal before its eigenvalues are floored.
  bool diagonal_precondition = false;
  /// Whether to log floored eigenvalues, and changes that were not made.
  bool print_debug_output = true;
};

/// Maximises `g' * x - x' * H * x / 2`.
template <class Real>
Real SolveQuadraticProblem(const SpMatrix<Real>& h, const VectorBase<Real>& g,
                           const SolverOptions& options, VectorBase<Real>* x);

/// Maximises `trace(M' * P * Y) - trace(P * M * Q * M') / 2`.
template <class Real>
Real SolveQuadraticMatrixProblem(const SpMatrix<Real>& q, const MatrixBase<Real>& y,
                                 const SpMatrix<Real>& p, const SolverOptions& options,
                                 MatrixBase<Real>* m);

/// Maximises `trace(M' * G) - trace(P1 * M * Q1 * M') / 2 - trace(P2 * M * Q2 * M') / 2`. P1 must
/// be positive definite. It floors eigenvalues only where an exact solution fails.
template <class Real>
Real SolveDoubleQuadraticMatrixProblem(const MatrixBase<Real>& g, const SpMatrix<Real>& p1,
                                       const SpMatrix<Real>& p2, const SpMatrix<Real>& q1,
                                       const SpMatrix<Real>& q2, const SolverOptions& options,
                                       MatrixBase<Real>* m);

}  // namespace kaldi
