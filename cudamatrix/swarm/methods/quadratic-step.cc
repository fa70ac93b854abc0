#include "cudamatrix/swarm/methods/quadratic-step.h"

#include "cudamatrix/swarm/methods/algebra.h"

namespace kaldi::internal::swarm {
namespace {

/// With it, a constraint that follows from the active ones pushes one of them out.
constexpr double kDualRidge = 1e-12;

class ActiveSet {
 public:
  ActiveSet(const InverseCurvature& inverse, const Numbers& gradient,
            const std::vector<LinearConstraint>& constraints)
      : inverse_(inverse), constraints_(constraints), free_step_(gradient.size()) {
    AddMultiple(-1, inverse(gradient), &free_step_);
    found_ = {free_step_, Numbers(constraints.size())};
    for (const LinearConstraint& each : constraints)
      lengths_.push_back(std::sqrt(Dot(each.slope, each.slope)));
  }

  std::optional<QuadraticStep> Solve() {
    for (size_t rounds = 3 * free_step_.size() + 10; rounds > 0; --rounds) {
      const std::optional<size_t> worst = MostMissed();
      if (!worst) break;
      active_.push_back({*worst, inverse_(constraints_[*worst].slope)});
      if (!AppendRow(active_.size() - 1) || !SettleMultipliers()) return std::nullopt;
    }
    return found_;
  }

 private:
  struct Active {
    size_t index;
    Numbers push;  ///< What a unit of its multiplier takes from the step.
  };

  double ValueAfter(const Numbers& step, size_t index) const {
    return constraints_[index].value + Dot(constraints_[index].slope, step);
  }

  /// By distance, and beyond rounding.
  std::optional<size_t> MostMissed() const {
    std::optional<size_t> worst;
    double most = 1e-13 * std::sqrt(Dot(found_.step, found_.step));
    for (size_t c = 0; c < constraints_.size(); ++c) {
      if (lengths_[c] == 0) continue;
      const double value = ValueAfter(found_.step, c) / lengths_[c];
      const double distance = constraints_[c].is_equality ? std::abs(value) : value;
      if (distance <= most || std::ranges::count(active_, c, &Active::index) > 0) continue;
      most = distance;
      worst = c;
    }
    return worst;
  }

  bool AppendRow(size_t place) {
    Numbers row;
    for (size_t other = 0; other <= place; ++other)
      row.push_back(Dot(constraints_[active_[other].index].slope, active_[place].push));
    row.back() *= 1 + kDualRidge;
    return factor_.Append(std::move(row));
  }

  /// The multipliers that make every active constraint 0. Later passes undo the ridge, and say
  /// whether that can be done.
  bool SolveActive(Numbers* multipliers, Numbers* step) const {
    *multipliers = Numbers(active_.size());
    *step = free_step_;
    Numbers change;
    for (int pass = 0; pass < 3; ++pass) {
      Numbers misses;
      for (const Active& each : active_) misses.push_back(ValueAfter(*step, each.index));
      change = factor_.Solve(std::move(misses));
      AddMultiple(1, change, multipliers);
      for (size_t a = 0; a < active_.size(); ++a) AddMultiple(-change[a], active_[a].push, step);
    }
    return Dot(change, change) <= 1e-2 * Dot(*multipliers, *multipliers);
  }

  /// Moves toward SolveActive's multipliers, and drops each constraint whose own falls to 0.
  bool SettleMultipliers() {
    for (Numbers wanted;;) {
      const bool is_consistent = SolveActive(&wanted, &found_.step);
      double share = 1;
      size_t leaving = active_.size();
      for (size_t a = 0; a < active_.size(); ++a) {
        const double now = found_.multipliers[active_[a].index];
        if (constraints_[active_[a].index].is_equality || wanted[a] >= 0) continue;
        if (now / (now - wanted[a]) >= share) continue;
        share = now / (now - wanted[a]);
        leaving = a;
      }
      for (size_t a = 0; a < active_.size(); ++a) {
        double& now = found_.multipliers[active_[a].index];
        now = a == leaving ? 0 : now + share * (wanted[a] - now);
      }
      if (leaving == active_.size()) return is_consistent;
      active_.erase(active_.begin() + static_cast<int64>(leaving));
      factor_ = {};
      for (size_t a = 0; a < active_.size(); ++a) {
        if (!AppendRow(a)) return false;
      }
    }
  }

  const InverseCurvature& inverse_;
  const std::vector<LinearConstraint>& constraints_;
  Numbers free_step_, lengths_;
  std::vector<Active> active_;
  GrowingCholesky factor_;
  QuadraticStep found_;
};

}  // namespace

std::optional<QuadraticStep> SolveQuadratic(const InverseCurvature& inverse,
                                            const Numbers& gradient,
                                            const std::vector<LinearConstraint>& constraints) {
  return ActiveSet(inverse, gradient, constraints).Solve();
}

}  // namespace kaldi::internal::swarm
