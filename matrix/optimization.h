// Iterative optimisers on the host: conjugate gradients and L-BFGS.
#pragma once

#include <deque>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

struct LinearCgdOptions {
  int32 max_iters = -1;  ///< No limit if negative. It never takes more than the length of x + 5.
  float max_error = 0;   ///< It stops once |A * x - b| is at most this.
  /// When the residual's norm has changed by this factor it is computed afresh, to stop its drift.
  float recompute_residual_factor = 0.01F;
};

/// Moves x toward the solution of A * x = b by conjugate gradients, in double. A is positive
/// definite. Returns the number of iterations, without one that met max_error.
template <class Real>
int32 LinearCgd(const LinearCgdOptions& options, const SpMatrix<Real>& a, const VectorBase<Real>& b,
                VectorBase<Real>* x);

struct LbfgsOptions {
  LbfgsOptions(bool should_minimize = true) : minimize(should_minimize) {}

  bool minimize;
  int m = 10;  ///< How many steps are remembered.

  // The first step is along the gradient. The first of these that is positive sets its size.
  float first_step_length = 0;         ///< Its length.
  float first_step_impr = 0;           ///< What it would gain if the objective were linear.
  float first_step_learning_rate = 1;  ///< Its ratio to the gradient.

  float c1 = 1e-4F;  ///< A step must gain this share of what the slope promised,
  float c2 = 0.9F;   ///< and leave at most this share of the slope.
  float d = 2;       ///< The factor by which the line search first changes a step.
  /// The memory is cleared once a line search has had more failures than half of this.
  int max_line_search_iters = 50;
  int avg_step_length = 4;  ///< How many steps RecentStepLength averages.
};

/// L-BFGS with a line search for Wolfe's conditions. The caller evaluates the objective at
/// GetProposedValue(), passes it to DoStep, and decides when to stop.
template <class Real>
class OptimizeLbfgs {
 public:
  OptimizeLbfgs(const VectorBase<Real>& x, const LbfgsOptions& options);

  const VectorBase<Real>& GetProposedValue() const { return proposed_; }
  /// The best point so far. Unless null, *objective = the value there.
  const VectorBase<Real>& GetValue(Real* objective = nullptr) const;
  /// The mean length of the last steps: infinite before the first, and 0 if the last two were 0.
  Real RecentStepLength() const;

  /// For a point that breaks a constraint, pass the worst infinity. The step is then shortened.
  void DoStep(Real objective, const VectorBase<Real>& gradient);
  /// Also takes the Hessian's diagonal, in place of an estimate. It is positive when minimising,
  /// and negative when maximising.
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
