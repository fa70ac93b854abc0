#include "cudamatrix/swarm/methods/polish.h"

#include <numeric>

#include "cudamatrix/swarm/methods/algebra.h"
#include "cudamatrix/swarm/methods/slopes.h"

namespace kaldi::internal::swarm {
namespace {

constexpr int32 kRoundsOfTrials = 4, kMostConstrainedDim = 300;
constexpr int64 kMostSlopes = 10'000'000;
constexpr double kLeastDamping = 1e-15;

double LargestOf(const Numbers& x) {
  double largest = 0;
  for (const double each : x) largest = std::max(largest, std::abs(each));
  return largest;
}

Numbers LagrangianGradient(const Derivatives& slopes, const Numbers& multipliers) {
  Numbers gradient = slopes.gradient;
  for (size_t c = 0; c < slopes.of_constraints.size(); ++c)
    AddMultiple(multipliers[c], slopes.of_constraints[c], &gradient);
  return gradient;
}

}  // namespace

bool Polish::Suits(const Landscape& landscape) {
  const int32 dim = landscape.Variables().Dim(), constraints = landscape.NumConstraints();
  return landscape.Variables().NumIntegers() < dim &&
         (constraints == 0 ||
          (dim <= kMostConstrainedDim && int64{dim} * constraints <= kMostSlopes));
}

double Polish::CostOfEvaluation(const Landscape& landscape) {
  const double n = landscape.Variables().Dim(), terms = static_cast<double>(landscape.Weight());
  const double of_squares = landscape.IsSumOfSquares() ? n * n * (n + terms) : 0;
  const double held = std::min<double>(n, landscape.NumConstraints());
  return 1 + (of_squares + 20 * n * held * held) / (100 * terms + 20000);
}

Polish::Polish(const Landscape& landscape, Point start, double record)
    : landscape_(&landscape), point_(std::move(start)), record_(record) {}

void Polish::Advance(Ledger* ledger) {
  if (!point_.IsFinite()) {
    point_ = ledger->Evaluate({point_.x})[0];
    is_over_ = !point_.IsFinite() || !Suits(*landscape_);
    return;
  }
  if (std::ssize(point_.constraints) != landscape_->NumConstraints())
    CUMATRIX_THROW << "the saved search had another number of constraints";
  Polish next = *this;
  next.Descend(ledger);
  *this = std::move(next);
}

void Polish::Descend(Ledger* ledger) {
  const Space& space = landscape_->Variables();
  const Derivatives slopes = SlopesAt(point_, is_central_, ledger);
  LearnCurvature(slopes);
  const double noise =
      std::abs(point_.value) *
      (landscape_->IsSumOfSquares() ? (space.IsFloat() ? 1e-5 : 1e-10) : 8 * space.epsilon);
  double promised = HUGE_VAL, length = HUGE_VAL, margin = landscape_->IsSumOfSquares() ? noise : 0;
  for (int32 round = 0; round < kRoundsOfTrials; ++round) {
    std::vector<Trial> trials = TrialsOf(round, slopes);
    if (trials.empty()) continue;
    if (promised == HUGE_VAL) {
      RaisePrices(trials[0].multipliers, slopes);
      promised = MeritOf(point_) - point_.value - Dot(slopes.gradient, trials[0].step);
      length = LargestOf(trials[0].step);
      for (const double multiplier : trials[0].multipliers)
        margin += std::min(2 * landscape_->Tolerance() * std::abs(multiplier),
                           1e-7 * std::abs(point_.value));
    }
    std::vector<Numbers> points;
    for (Trial& trial : trials) {
      Numbers x(space.Dim());
      for (int32 i = 0; i < space.Dim(); ++i)
        x[i] = space.Allowed(i, point_.x[i] + trial.step[i] * space.Width(i));
      if (x == point_.x) break;
      points.push_back(std::move(x));
    }
    trials.resize(points.size());
    if (trials.empty()) break;
    for (size_t t = 0; Point & point : ledger->Evaluate(std::move(points)))
      trials[t++].point = std::move(point);

    // Where rounding hides what is left to gain, exact slopes and the constraints still guide.
    const Trial& longest = trials[0];
    if (promised <= noise && MeritOf(longest.point) <= MeritOf(point_) + noise) {
      const bool is_nearer = !point_.IsFeasible() && longest.point.violation < point_.violation / 2;
      const bool is_guided = landscape_->HasDerivatives() && promised < 0.99 * hidden_gain_ &&
                             promised > 1e-10 * noise;
      if (!is_nearer && !is_guided) break;
      hidden_gain_ = promised;
      return Accept(longest, slopes);
    }
    const Trial& lowest =
        *std::ranges::min_element(trials, {}, [&](const Trial& t) { return MeritOf(t.point); });
    if (MeritOf(lowest.point) >= MeritOf(point_)) continue;
    Accept(lowest, slopes);
    if (length < 1e-3 * space.epsilon) return Finish(true, margin, ledger);
    return JudgeProgress();
  }
  const double root = std::sqrt(space.epsilon);
  const bool is_still =
      promised <= std::max(noise, root * 0.1 * std::abs(point_.value)) || length <= root;
  if (!landscape_->HasDerivatives() && !std::exchange(is_central_, true)) return;
  if (!is_still && !quasi_newton_.IsBlank() && !std::exchange(has_forgotten_, true))
    return quasi_newton_.Forget();
  Finish(is_still, margin, ledger);
}

// Powell's damping keeps the model positive where the Lagrangian is not convex.
void Polish::LearnCurvature(const Derivatives& slopes) {
  damping_scales_.resize(slopes.curvature.size());
  for (size_t i = 0; i < slopes.curvature.size(); ++i)
    damping_scales_[i] = std::max(0.5 * damping_scales_[i], slopes.curvature[i][i]);
  if (last_step_.empty()) return;
  Numbers change = LagrangianGradient(slopes, multipliers_);
  AddMultiple(-1, last_gradient_, &change);
  const double found = Dot(last_step_, change),
               expected = -last_rung_ * Dot(last_step_, last_gradient_);
  if (found < 0.2 * expected && expected > 0) {
    const double share = 0.8 * expected / (expected - found);
    for (size_t i = 0; i < change.size(); ++i)
      change[i] = share * change[i] - (1 - share) * last_rung_ * last_gradient_[i];
  }
  quasi_newton_.Learn(std::exchange(last_step_, {}), std::move(change));
}

// With no constraints, a variable that presses on its bound is held there, and steps are clamped.
Numbers Polish::FreeVariables(const Numbers& gradient) const {
  const Space& space = landscape_->Variables();
  Numbers is_free(space.Dim());
  for (int32 i = 0; i < space.Dim(); ++i) {
    const bool presses = point_.x[i] == (gradient[i] > 0 ? space.lower[i] : space.upper[i]);
    is_free[i] = space.IsInteger(i) || (presses && point_.constraints.empty()) ? 0 : 1;
  }
  return is_free;
}

std::optional<QuadraticStep> Polish::StepWith(const InverseCurvature& inverse,
                                              const Derivatives& slopes) const {
  if (!inverse) return std::nullopt;
  const Space& space = landscape_->Variables();
  const int32 count = landscape_->NumConstraints();
  std::vector<LinearConstraint> linear;
  linear.reserve(count);
  for (int32 c = 0; c < count; ++c)
    linear.push_back({slopes.of_constraints[c], point_.constraints[c], landscape_->IsEquality(c)});
  for (int32 i = 0; count > 0 && i < space.Dim(); ++i) {
    if (space.IsInteger(i)) continue;
    for (const double side : {-1.0, 1.0}) {
      const double room = side * ((side < 0 ? space.lower[i] : space.upper[i]) - point_.x[i]);
      linear.push_back({Numbers(space.Dim()), -room / space.Width(i), false});
      linear.back().slope[i] = side;
    }
  }
  // Constraints that no step can meet are asked to come only part of the way.
  for (int tries = 0; tries < 8; ++tries) {
    if (std::optional<QuadraticStep> found = SolveQuadratic(inverse, slopes.gradient, linear)) {
      found->multipliers.resize(count);
      if (std::isfinite(Dot(found->step, found->step))) return found;
    }
    for (int32 c = 0; c < count; ++c) {
      double& value = linear[c].value;
      const double miss = landscape_->Miss(c, value);
      if (miss > 0) value = std::copysign(0.3 * std::min(miss, LargestOf(linear[c].slope)), value);
    }
  }
  return std::nullopt;
}

std::vector<Polish::Trial> Polish::TrialsOf(int32 round, const Derivatives& slopes) const {
  const Numbers is_free = FreeVariables(slopes.gradient);
  std::vector<Trial> trials;
  double shortening = 1;
  if (landscape_->IsSumOfSquares()) {
    for (int32 r = 0; r < round; ++r) shortening *= 1e5;
    for (const double factor : {0.01, 0.2, 1.0, 10.0}) {
      const double damping = std::max(damping_ * shortening * factor, kLeastDamping);
      if (!trials.empty() && damping == trials.back().rung) continue;
      auto found =
          StepWith(DampedInverse(slopes.curvature, damping_scales_, damping, is_free), slopes);
      if (found) trials.push_back({std::move(found->step), std::move(found->multipliers), damping});
    }
    return trials;
  }
  double steepest = 0;
  for (size_t i = 0; i < is_free.size(); ++i)
    steepest = std::max(steepest, is_free[i] * std::abs(slopes.gradient[i]));
  const auto found =
      StepWith(quasi_newton_.Inverse(is_free, steepest > 0 ? 0.1 / steepest : 1), slopes);
  if (!found) return trials;
  for (int32 r = 0; r < round; ++r) shortening *= 0.005;
  const bool may_pass = round == 0 && point_.constraints.empty();
  for (const double share : {1.0, may_pass ? 3.0 : 0.6, 0.25, 0.04}) {
    Trial& trial =
        trials.emplace_back(Trial{Numbers(is_free.size()), found->multipliers, share * shortening});
    AddMultiple(trial.rung, found->step, &trial.step);
  }
  return trials;
}

// A price above its multiplier makes the step a way down (Han, 1977). The floor serves where the
// objective is flat.
void Polish::RaisePrices(const Numbers& multipliers, const Derivatives& slopes) {
  prices_.resize(multipliers.size());
  for (size_t c = 0; c < prices_.size(); ++c) {
    const double steepness = LargestOf(slopes.of_constraints[c]);
    const double floor = steepness > 0 ? 1e-6 * LargestOf(slopes.gradient) / steepness : 0;
    const double needed = 1.5 * std::abs(multipliers[c]) + floor;
    prices_[c] = std::max(needed, (prices_[c] + needed) / 2);
  }
}

double Polish::MeritOf(const Point& point) const {
  double merit = point.value;
  for (int32 c = 0; point.IsFinite() && c < std::ssize(prices_); ++c)
    merit += prices_[c] * landscape_->Miss(c, point.constraints[c]);
  return merit;
}

void Polish::Accept(const Trial& trial, const Derivatives& slopes) {
  const Space& space = landscape_->Variables();
  if (landscape_->IsSumOfSquares()) {
    damping_ = trial.rung;
  } else {
    last_rung_ = trial.rung;
    multipliers_ = trial.multipliers;
    last_gradient_ = LagrangianGradient(slopes, multipliers_);
    for (int32 i = 0; i < space.Dim(); ++i)
      last_step_.push_back((trial.point.x[i] - point_.x[i]) / space.Width(i));
  }
  gains_.push_back(MeritOf(point_) - MeritOf(trial.point));
  point_ = trial.point;
}

void Polish::JudgeProgress() {
  const int64 dim = landscape_->Variables().Dim(), steps = std::ssize(gains_);
  const int64 span = std::min<int64>(3 + dim / 6, 30);
  if (steps <= span) return;
  const double gain = std::accumulate(gains_.end() - span, gains_.end(), 0.0);
  const int64 most_steps =
      landscape_->IsSumOfSquares() ? 2000 : 100 + 20 * std::min<int64>(dim, 1000);
  is_over_ = steps >= most_steps || MeritOf(point_) - record_ > 8 * gain;
}

void Polish::Finish(bool has_converged, double margin, Ledger* ledger) {
  is_over_ = true;
  // Slopes that were 0 from the start may be those of a plateau.
  has_converged_ = has_converged && !gains_.empty();
  if (has_converged && margin > 0) ledger->Settle(point_, margin);
}

std::vector<Ending> Polish::Endings() const {
  return is_over_ ? std::vector<Ending>{{point_, has_converged_}} : std::vector<Ending>{};
}

void Polish::Transfer(SearchArchive* archive) {
  const int32 dim = landscape_->Variables().Dim();
  archive->Place("<Point>", &point_, landscape_->Variables());
  archive->Field("<Record>", &record_);
  quasi_newton_.Transfer(archive, dim);
  archive->List("<LastStep>", &last_step_);
  archive->List("<LastGradient>", &last_gradient_);
  archive->List("<Multipliers>", &multipliers_);
  archive->Require(std::ssize(point_.x) == dim &&
                       (last_step_.empty() ||
                        (std::ssize(last_step_) == dim && std::ssize(last_gradient_) == dim &&
                         multipliers_.size() == point_.constraints.size())),
                   "<LastStep>");
  archive->Field("<LastRung>", &last_rung_);
  archive->List("<Prices>", &prices_);
  archive->List("<DampingScales>", &damping_scales_);
  archive->Field("<Damping>", &damping_);
  archive->Field("<HiddenGain>", &hidden_gain_);
  archive->List("<Gains>", &gains_);
  archive->Field("<IsCentral>", &is_central_);
  archive->Field("<HasForgotten>", &has_forgotten_);
}

}  // namespace kaldi::internal::swarm
