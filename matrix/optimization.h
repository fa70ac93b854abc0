// Iterative optimisers on the host: conjugate gradients and L-BFGS.
#pragma once

#include <deque>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// # Conjugate gradients

/// When LinearCgd stops.
struct LinearCgdOptions {
  /// The most iterations. If it is negative, only the limit of `x->Dim() + 5` applies.
  int32 max_iters = -1;
  /// It stops once `|A * x - b|` is at most this.
  float max_error = 0;
  /// When the residual's norm has changed by this factor, it is computed afresh to stop it
  /// drifting.
  float recompute_residual_factor = 0.01F;
};

/// Solves `A * x = b` for a positive definite A by conjugate gradients in double, starting from
/// `x`. It never takes more than `x->Dim() + 5` iterations, and returns their number, not counting
/// one that met `max_error`.
///
/// If it runs out of iterations with a larger residual than it began with, or meets a direction
/// with no positive curvature, SolveQuadraticProblem takes over.
template <class Real>
int32 LinearCgd(const LinearCgdOptions& options, const SpMatrix<Real>& a, const VectorBase<Real>& b,
                VectorBase<Real>* x);

/// # L-BFGS

/// The options of OptimizeLbfgs. `LbfgsOptions(false)` makes it maximise. The first step goes along
/// the gradient, and the first of the three `first_step` fields that is positive sets its size.
struct LbfgsOptions {
  LbfgsOptions(bool should_minimize = true) : minimize(should_minimize) {}

  bool minimize;  ///< If false, it maximises.
  int m = 10;     ///< How many past steps are remembered.

  /// The length of the first step.
  float first_step_length = 0;
  /// What the first step would gain if the objective were linear.
  float first_step_impr = 0;
  /// The ratio of the first step to the gradient.
  float first_step_learning_rate = 1;

  float c1 = 1e-4F;  ///< A step must gain this fraction of what the slope predicts.
  float c2 = 0.9F;   ///< A step must leave at most this fraction of the slope.
  float d = 2;       ///< The factor by which the line search first changes a step.
  /// The past steps are forgotten once a line search has failed more than half this many times.
  int max_line_search_iters = 50;
  int avg_step_length = 4;  ///< How many steps RecentStepLength averages.
};

/// L-BFGS, with a line search for the Wolfe conditions. You evaluate the objective at
/// GetProposedValue(), pass the result to DoStep, and decide when to stop.
template <class Real>
class OptimizeLbfgs {
 public:
  /// Starts at `x`.
  OptimizeLbfgs(const VectorBase<Real>& x, const LbfgsOptions& options);

  /// The point to evaluate next.
  const VectorBase<Real>& GetProposedValue() const { return proposed_; }
  /// The best point so far. If `objective` is not null, it receives the value there.
  const VectorBase<Real>& GetValue(Real* objective = nullptr) const;
  /// The mean length of the last few steps. It is infinite before the first, and 0 once the last
  /// two were 0.
  Real RecentStepLength() const;

  /// Takes the objective and its gradient at the proposed point. For a point that breaks a
  /// constraint, pass infinity, or minus infinity when maximising. The step is then shortened.
  void DoStep(Real objective, const VectorBase<Real>& gradient);
  /// Also takes the diagonal of the Hessian, in place of its own estimate. That must be positive
  /// when minimising, and negative when maximising.
  void DoStep(Real objective, const VectorBase<Real>& gradient,
              const VectorBase<Real>& hessian_diagonal);

 private:
  struct PastStep {
    Vector<Real> step, gradient_change;
    Real curvature;  ///< The product of those two.
  };
  enum class Verdict { kGood, kTooLong, kTooShort };

  /// A value, negated if that makes lower better.
  Real AsLoss(Real value) const { return options_.minimize ? value : -value; }
  Real FirstLearningRate(const VectorBase<Real>& gradient) const;
  void Start(Real objective, const VectorBase<Real>& gradient);
  void ContinueLineSearch(Real objective, const VectorBase<Real>& gradient);
  Verdict Judge(const Vector<Real>& step, Real objective, const VectorBase<Real>& gradient) const;
  // These two return false if no progress is possible without a restart.
  bool Remember(Vector<Real> step, const VectorBase<Real>& gradient);
  bool ResizeStep(Verdict verdict, Real objective);
  void Restart(Real objective, const VectorBase<Real>& gradient);
  void MoveToProposed(Real objective, const VectorBase<Real>& gradient);
  void StartLineSearch();
  void RecordStepLength(Real length);

  LbfgsOptions options_;
  bool has_started_ = false, is_hessian_given_ = false;
  Vector<Real> proposed_, best_;
  Real best_objective_;
  Vector<Real> inverse_hessian_;  ///< The diagonal that the past steps correct.
  std::deque<PastStep> past_;     ///< The oldest first.
  std::deque<Real> step_lengths_;

  // Where the line search began, and how it has gone.
  Vector<Real> x_, gradient_;
  Real objective_ = 0, resize_factor_ = 0;
  int64 failures_ = 0;
  Verdict last_verdict_ = Verdict::kGood;
};

}  // namespace kaldi
