// The thresholds, and the order of the tests, are those that give Kaldi's iterates.
#include <cmath>
#include <limits>
#include <vector>

#include "matrix/optimization.h"

namespace kaldi {

template <class Real>
OptimizeLbfgs<Real>::OptimizeLbfgs(const VectorBase<Real>& x, const LbfgsOptions& options)
    : options_(options),
      proposed_(x),
      best_(x),
      best_objective_(AsLoss(std::numeric_limits<Real>::infinity())),
      inverse_hessian_(x.Dim()),
      x_(x),
      gradient_(x.Dim()) {
  if (x.Dim() == 0) CUMATRIX_THROW << "OptimizeLbfgs: the starting point is empty";
  if (options.m <= 0) CUMATRIX_THROW << "OptimizeLbfgs: m must be positive, not " << options.m;
  if (!(options.d > 1)) CUMATRIX_THROW << "OptimizeLbfgs: d must be above 1, not " << options.d;
  if (!(options.first_step_length > 0 || options.first_step_impr > 0 ||
        options.first_step_learning_rate > 0)) {
    CUMATRIX_THROW << "OptimizeLbfgs: one of first_step_length, first_step_impr and "
                   << "first_step_learning_rate must be positive";
  }
}

template <class Real>
const VectorBase<Real>& OptimizeLbfgs<Real>::GetValue(Real* objective) const {
  if (objective != nullptr) *objective = best_objective_;
  return best_;
}

template <class Real>
Real OptimizeLbfgs<Real>::RecentStepLength() const {
  const size_t count = step_lengths_.size();
  if (count == 0) return std::numeric_limits<Real>::infinity();
  if (count >= 2 && step_lengths_[count - 1] == 0 && step_lengths_[count - 2] == 0) return 0;
  Real mean = 0;
  for (const Real length : step_lengths_) mean += length / static_cast<Real>(count);
  return mean;
}

template <class Real>
void OptimizeLbfgs<Real>::DoStep(Real objective, const VectorBase<Real>& gradient) {
  internal::CheckSameShape("DoStep", SpanOf(gradient), SpanOf(x_));
  if (!has_started_ && (std::isnan(objective) || !std::isfinite(gradient.LargestAbsElem()))) {
    CUMATRIX_THROW << "DoStep: at the starting point the objective is NaN, or the gradient is not "
                   << "finite";
  }
  if (AsLoss(objective) < AsLoss(best_objective_)) {
    best_objective_ = objective;
    best_.CopyFromVec(proposed_);
  }
  has_started_ ? ContinueLineSearch(objective, gradient) : Start(objective, gradient);
}

template <class Real>
void OptimizeLbfgs<Real>::DoStep(Real objective, const VectorBase<Real>& gradient,
                                 const VectorBase<Real>& hessian_diagonal) {
  internal::CheckSameShape("DoStep", SpanOf(hessian_diagonal), SpanOf(x_));
  if (std::isfinite(objective)) {
    for (int32 i = 0; i < x_.Dim(); ++i) {
      if (AsLoss(hessian_diagonal(i)) > 0) continue;
      CUMATRIX_THROW << "DoStep: element " << i << " of the Hessian's diagonal must be "
                     << (options_.minimize ? "positive" : "negative") << ", not "
                     << hessian_diagonal(i);
    }
    inverse_hessian_.CopyFromVec(hessian_diagonal);
    inverse_hessian_.InvertElements();
    is_hessian_given_ = true;
  }
  DoStep(objective, gradient);
}

template <class Real>
Real OptimizeLbfgs<Real>::FirstLearningRate(const VectorBase<Real>& gradient) const {
  const bool by_length = options_.first_step_length > 0;
  if (!by_length && !(options_.first_step_impr > 0)) return options_.first_step_learning_rate;
  const Real norm = gradient.Norm(2);
  if (norm == 0) return 1;
  return by_length ? options_.first_step_length / norm : options_.first_step_impr / norm / norm;
}

template <class Real>
void OptimizeLbfgs<Real>::Start(Real objective, const VectorBase<Real>& gradient) {
  if (!is_hessian_given_) inverse_hessian_.Set(AsLoss(FirstLearningRate(gradient)));
  has_started_ = true;
  MoveToProposed(objective, gradient);
  StartLineSearch();
}

template <class Real>
void OptimizeLbfgs<Real>::ContinueLineSearch(Real objective, const VectorBase<Real>& gradient) {
  Vector<Real> step(proposed_);
  step.AddVec(-1, x_);
  const Verdict verdict = Judge(step, objective, gradient);
  const bool is_good = verdict == Verdict::kGood;
  // Kaldi counts each earlier failure twice.
  if (2 * failures_ + (is_good ? 0 : 1) <= options_.max_line_search_iters) {
    if (is_good && Remember(std::move(step), gradient)) {
      MoveToProposed(objective, gradient);
      return StartLineSearch();
    }
    if (!is_good && ResizeStep(verdict, objective)) return;
  }
  Restart(objective, gradient);
}

// Wolfe's two conditions, written so that NaN fails them.
template <class Real>
auto OptimizeLbfgs<Real>::Judge(const Vector<Real>& step, Real objective,
                                const VectorBase<Real>& gradient) const -> Verdict {
  const Real slope = AsLoss(VecVec(step, gradient_));
  if (!(AsLoss(objective) <= AsLoss(objective_) + options_.c1 * slope)) return Verdict::kTooLong;
  const bool has_flattened = AsLoss(VecVec(step, gradient)) >= options_.c2 * slope;
  return has_flattened ? Verdict::kGood : Verdict::kTooShort;
}

template <class Real>
bool OptimizeLbfgs<Real>::Remember(Vector<Real> step, const VectorBase<Real>& gradient) {
  constexpr double kLeastCurvature = 1e-20;
  Vector<Real> change(gradient);
  change.AddVec(-1, gradient_);
  const Real curvature = VecVec(step, change);
  if (AsLoss(curvature) <= kLeastCurvature) return false;
  RecordStepLength(step.Norm(2));
  if (!is_hessian_given_) {
    const Real scale = curvature / VecVec(change, change);
    inverse_hessian_.Set(std::isfinite(scale) ? scale : AsLoss(1));
  }
  past_.push_back({std::move(step), std::move(change), curvature});
  if (std::ssize(past_) > options_.m) past_.pop_front();
  return true;
}

template <class Real>
bool OptimizeLbfgs<Real>::ResizeStep(Verdict verdict, Real objective) {
  // After an overshoot, the search turns back in finer steps.
  if (failures_ > 0 && verdict != last_verdict_) resize_factor_ = std::sqrt(resize_factor_);
  last_verdict_ = verdict;
  ++failures_;

  const Real scale = verdict == Verdict::kTooLong ? 1 / resize_factor_ : resize_factor_;
  Vector<Real> change(proposed_);
  proposed_.AddVec(1 - scale, x_, scale);
  change.AddVec(-1, proposed_);
  constexpr double kRounding = 1e-8;
  const Real moved = change.Norm(2);
  const bool is_lost_in_rounding =
      verdict == Verdict::kTooLong && moved <= kRounding * proposed_.Norm(2) &&
      std::abs(objective - objective_) < kRounding * std::abs(objective_);
  return moved != 0 && !is_lost_in_rounding;
}

// It counts as a step, even of length 0, so that RecentStepLength shows when nothing moves.
template <class Real>
void OptimizeLbfgs<Real>::Restart(Real objective, const VectorBase<Real>& gradient) {
  KALDI_VLOG(2) << "L-BFGS clears its memory, after " << failures_ << " failed steps";
  Vector<Real> step(x_);
  if (AsLoss(objective) < AsLoss(objective_)) MoveToProposed(objective, gradient);
  step.AddVec(-1, x_);
  RecordStepLength(step.Norm(2));
  past_.clear();
  StartLineSearch();
}

template <class Real>
void OptimizeLbfgs<Real>::MoveToProposed(Real objective, const VectorBase<Real>& gradient) {
  x_.CopyFromVec(proposed_);
  gradient_.CopyFromVec(gradient);
  objective_ = objective;
}

// Nocedal's two loops multiply the gradient by the estimate of the inverse Hessian.
template <class Real>
void OptimizeLbfgs<Real>::StartLineSearch() {
  VectorBase<Real>& product = proposed_;
  product.CopyFromVec(gradient_);
  std::vector<Real> shares(past_.size());
  for (size_t i = past_.size(); i-- > 0;) {
    shares[i] = VecVec(past_[i].step, product) / past_[i].curvature;
    product.AddVec(-shares[i], past_[i].gradient_change);
  }
  product.MulElements(inverse_hessian_);
  for (size_t i = 0; i < past_.size(); ++i) {
    const Real present = VecVec(past_[i].gradient_change, product) / past_[i].curvature;
    product.AddVec(shares[i] - present, past_[i].step);
  }
  proposed_.AddVec(1, x_, -1);
  resize_factor_ = options_.d;
  failures_ = 0;
}

template <class Real>
void OptimizeLbfgs<Real>::RecordStepLength(Real length) {
  step_lengths_.push_back(length);
  if (std::ssize(step_lengths_) > options_.avg_step_length) step_lengths_.pop_front();
}

template class OptimizeLbfgs<float>;
template class OptimizeLbfgs<double>;

}  // namespace kaldi
