// Maximisers of concave quadratics whose curvature may be singular. sp-matrix.h brings them in.
#pragma once

#include <string>
#include <utility>

#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// The curvature's eigenvalues are floored at max(eps, the largest / K).
struct SolverOptions {
  SolverOptions() = default;
  explicit SolverOptions(std::string problem_name) : name(std::move(problem_name)) {}

  /// Throws unless K > 10 and eps < 1e-10.
  void Check() const;

  float K = 1e4F;
  float eps = 1e-40F;
  std::string name = "[unknown]";  ///< For messages.
  /// Whether to solve for the change, so that a floored direction stays near its start and not 0.
  bool optimize_delta = true;
  /// Whether to scale the curvature to a unit diagonal before it is floored.
  bool diagonal_precondition = false;
  bool print_debug_output = true;
};

// Each starts from the value of its last argument, works in double, and returns what the objective
// gained. A change that would lose is not made. The symmetric matrices are positive semidefinite.

/// Maximises g' * x - x' * H * x / 2.
template <class Real>
Real SolveQuadraticProblem(const SpMatrix<Real>& h, const VectorBase<Real>& g,
                           const SolverOptions& options, VectorBase<Real>* x);

/// Maximises trace(M' * P * Y) - trace(P * M * Q * M') / 2.
template <class Real>
Real SolveQuadraticMatrixProblem(const SpMatrix<Real>& q, const MatrixBase<Real>& y,
                                 const SpMatrix<Real>& p, const SolverOptions& options,
                                 MatrixBase<Real>* m);

/// Maximises trace(M' * G) - trace(P1 * M * Q1 * M') / 2 - trace(P2 * M * Q2 * M') / 2, where P1 is
/// positive definite. It floors eigenvalues only where the exact solution fails.
template <class Real>
Real SolveDoubleQuadraticMatrixProblem(const MatrixBase<Real>& g, const SpMatrix<Real>& p1,
                                       const SpMatrix<Real>& p2, const SpMatrix<Real>& q1,
                                       const SpMatrix<Real>& q2, const SolverOptions& options,
                                       MatrixBase<Real>* m);

}  // namespace kaldi
