#include "cudamatrix/expr/schedule.h"

#include <algorithm>
#include <map>

namespace kaldi::internal::fusion {
namespace {

class Scheduler {
 public:
  Scheduler(const Structure& structure, const Lowered& lowered, bool delays_results)
      : structure_(structure),
        lowered_(lowered),
        values_(lowered.values),
        delays_results_(delays_results) {
    ChooseStored();
    FindLevels();
    // Totals come first, so that what is only stored can join their passes.
    for (const bool wants_totals : {true, false}) AssignStored(wants_totals);
    AssignResults();
    for (auto& [level, passes] : by_level_) {
      // Passes that may join those of the next level go last.
      for (const bool wants_rows : {false, true}) {
        std::ranges::copy_if(passes, std::back_inserter(schedule.passes), [&](const auto& pass) {
          return wants_rows == (pass.extent.rows > 1 && pass.over <= Over::kEachRow);
        });
      }
    }
  }

  Schedule schedule;

 private:
  bool UsesStates(const Value& value) const {
    return structure_.setting.has_states && value.op == Op::kDraw &&
           TakesEngineWords(value.distribution) && !value.DrawsWholeRows();
  }
  bool DrawsApart(const Value& value) const {
    return value.DrawsApart(structure_.setting.IsOnGpu());
  }
  bool CanFollowStates(Over over) const {
    return over == Over::kNothing ||
           (over == Over::kEverything && structure_.setting.totals_follow_states);
  }
  /// Such a value is worth working out once, where it is broadcast. For a draw that is a must.
  static bool IsComputed(const Value& value) {
    return value.op == Op::kFunction || value.op == Op::kTotal || value.op == Op::kDraw;
  }

  void ChooseStored() {
    std::vector<bool>& is_stored = schedule.is_stored;
    is_stored.assign(values_.size(), false);
    for (const Output& result : lowered_.results) {
      const Value& value = values_[result.value];
      if (delays_results_ || (IsComputed(value) && value.extent != result.extent))
        is_stored[result.value] = true;
    }
    std::vector<bool> is_out_of_order(values_.size());
    for (auto v = std::ssize(values_); v-- > 0;) {
      const Value& value = values_[v];
      if (DrawsApart(value) || (UsesStates(value) && is_out_of_order[v])) is_stored[v] = true;
      if (value.Is(DistributionId::kChoice)) continue;  // Its argument only counts the items.
      const bool is_total = value.op == Op::kTotal;
      const bool disorders =
          is_total ? !CanFollowStates(value.over) : is_out_of_order[v] && !is_stored[v];
      for (const int32 a : value.Arguments()) {
        const Value& argument = values_[a];
        const bool is_broadcast = !is_total && argument.extent != value.extent;
        if (disorders) is_out_of_order[a] = true;
        if (argument.op == Op::kTotal || value.DrawsWholeRows() ||
            (IsComputed(argument) &&
             (is_broadcast || value.op == Op::kTranspose || DrawsApart(value)))) {
          is_stored[a] = true;
        }
      }
    }
  }

  void FindLevels() {
    for (const Value& value : values_) {
      int32 level = 0;
      bool follows_states = UsesStates(value);
      for (const int32 a : value.Arguments()) {
        level = std::max(level, FirstLevelToUse(a));
        follows_states |= follows_states_[a] && !schedule.is_stored[a];
      }
      levels_.push_back(level);
      follows_states_.push_back(follows_states);
    }
  }
  int32 FirstLevelToUse(int32 v) const { return levels_[v] + (schedule.is_stored[v] ? 1 : 0); }

  void AssignStored(bool wants_totals) {
    for (int32 v = 0; v < std::ssize(values_); ++v) {
      if ((values_[v].op == Op::kTotal) == wants_totals && schedule.is_stored[v]) Compute({v, -1});
    }
  }

  void AssignResults() {
    int32 last_level = 0;
    for (const Output& result : lowered_.results) {
      if (values_[result.value].op != Op::kTotal)
        last_level = std::max(last_level, FirstLevelToUse(result.value));
    }
    for (int32 result = 0; result < std::ssize(lowered_.results); ++result) {
      const auto [root, extent, is_turned] = lowered_.results[result];
      const Value& value = values_[root];
      if (value.op == Op::kTotal && value.extent == extent) {
        Compute({root, result});
      } else {
        const bool follows_states = follows_states_[root] && !schedule.is_stored[root];
        Assign({root, result}, std::max(last_level, FirstLevelToUse(root)),
               {extent, Over::kNothing, follows_states, false, {}, delays_results_});
      }
    }
  }

  /// Gives it to a pass that works the value out.
  void Compute(Duty duty) {
    const Value& value = values_[duty.value];
    Assign(duty, levels_[duty.value],
           {values_[value.op == Op::kTotal ? value.arguments[0] : duty.value].extent,
            value.over,
            follows_states_[duty.value],
            DrawsApart(value),
            {}});
  }

  void Assign(Duty duty, int32 level, const ScheduledPass& need) {
    if (SizeOf(need.extent) == 0) return;
    std::vector<ScheduledPass>& passes = by_level_[level];
    auto pass = std::ranges::find_if(passes, [&](const ScheduledPass& other) {
      const Over over = std::max(need.over, other.over);
      return other.extent == need.extent && !other.draws_apart && !need.draws_apart &&
             (need.over == other.over || std::min(need.over, other.over) == Over::kNothing) &&
             (CanFollowStates(over) || !(need.follows_states || other.follows_states));
    });
    if (pass == passes.end()) pass = passes.insert(pass, need);
    pass->over = std::max(pass->over, need.over);
    pass->follows_states |= need.follows_states;
    pass->duties.push_back(duty);
  }

  const Structure& structure_;
  const Lowered& lowered_;
  const std::vector<Value>& values_;
  const bool delays_results_;
  /// A pass may use what those of lower levels have stored.
  std::vector<int32> levels_;
  std::vector<bool> follows_states_;
  std::map<int32, std::vector<ScheduledPass>> by_level_;
};

}  // namespace

Schedule ScheduleOf(const Structure& structure, const Lowered& lowered, bool delays_results) {
  return Scheduler(structure, lowered, delays_results).schedule;
}

}  // namespace kaldi::internal::fusion
