#include "cudamatrix/expr/plan.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/per-thread.h"
#include "cudamatrix/expr/schedule.h"

namespace kaldi::internal::fusion {
namespace {

constexpr int32 kMostHeld = 8;

void AssignSlots(Pass* pass) {
  std::vector<Step>& steps = pass->steps;
  std::vector<size_t> last_uses(steps.size());
  for (size_t s = 0; s < steps.size(); ++s) {
    for (const int32 a : steps[s].Arguments()) last_uses[a] = s;
  }
  for (const Store& store : pass->stores) last_uses[store.step] = steps.size();
  for (const Total& total : pass->totals) last_uses[total.step] = steps.size();
  std::vector<int32> vacant;
  for (size_t s = 0; s < steps.size(); ++s) {
    if (steps[s].op == Op::kNumber) continue;
    if (vacant.empty()) vacant.push_back(pass->slots++);
    steps[s].slot = vacant.back();
    vacant.pop_back();
    for (const int32 a : steps[s].Arguments()) {
      if (last_uses[a] != s || steps[a].op == Op::kNumber) continue;
      last_uses[a] = 0;
      vacant.push_back(steps[a].slot);
    }
  }
}

/// Writes out the steps of a schedule's passes.
class Planner {
 public:
  Planner(const Structure& structure, const Lowered& lowered, const Schedule& schedule)
      : structure_(structure),
        results_(lowered.results),
        values_(lowered.values),
        schedule_(schedule) {
    for (const int32 v : lowered.fills)
      plan.fills.push_back({values_[v].distribution, values_[v].extent});
    for (int32 v = 0; v < std::ssize(values_); ++v) {
      plan.largest_index = std::max(plan.largest_index, LargestIndexOf(values_[v]));
      if (schedule.is_stored[v]) stored_[v] = {NewTemporary({values_[v].extent}), -1};
    }
    for (size_t p = 0; p < schedule.passes.size(); ++p) AddPass(p);
    for (Pass& pass : plan.passes) AssignSlots(&pass);
  }

  /// Whether a target is written while its old values may still be needed.
  bool HasHazard() const {
    for (size_t writer = 0; writer < plan.passes.size(); ++writer) {
      for (const Store& store : plan.passes[writer].stores) {
        if (Endangers(writer, store.place, true)) return true;
      }
      for (const Total& total : plan.passes[writer].totals) {
        for (const Place& place : total.places) {
          if (Endangers(writer, place, false)) return true;
        }
      }
    }
    return false;
  }

  Plan plan;

 private:
  struct Kept {
    int32 temporary, pass;
  };
  struct Computed {
    int32 pass, step;
  };

  int64 LargestIndexOf(const Value& value) const {
    if (value.op == Op::kRowIndex || value.op == Op::kColumnIndex) return SizeOf(value.extent);
    if (value.Is(DistributionId::kCategorical) || value.Is(DistributionId::kChoice) ||
        value.Is(DistributionId::kWeightedChoice))
      return values_[value.arguments[0]].extent.cols;
    return value.Is(DistributionId::kPermutation) ? value.extent.cols : 0;
  }

  int32 NewTemporary(const Temporary& temporary) {
    plan.temporaries.push_back(temporary);
    return static_cast<int32>(plan.temporaries.size()) - 1;
  }

  bool WorksByRows(const ScheduledPass& pass) const {
    return pass.over <= Over::kEachRow && pass.extent.rows > 1 &&
           pass.extent.cols <= structure_.setting.most_joined_cols && !pass.follows_states &&
           !pass.draws_apart;
  }

  /// Whether the pass reads the transpose of something that the present run of passes stores.
  bool ReadsRunTurned(const ScheduledPass& pass) const {
    std::vector<bool> is_needed(values_.size());
    for (const Duty& duty : pass.duties) is_needed[duty.value] = true;
    for (auto v = static_cast<int32>(values_.size()); v-- > 0;) {
      if (!is_needed[v] || (schedule_.is_stored[v] && stored_.at(v).pass >= 0)) continue;
      for (const int32 a : values_[v].Arguments()) {
        is_needed[a] = true;
        if (values_[v].op == Op::kTranspose && schedule_.is_stored[a] &&
            stored_.at(a).pass >= run_starts_.back()) {
          return true;
        }
      }
    }
    return false;
  }

  void AddPass(size_t p) {
    const ScheduledPass& given = schedule_.passes[p];
    const bool joins =
        p > 0 && !given.is_delayed && WorksByRows(given) && WorksByRows(schedule_.passes[p - 1]) &&
        given.extent.rows == schedule_.passes[p - 1].extent.rows && !ReadsRunTurned(given);
    now_ = static_cast<int32>(p);
    run_starts_.push_back(joins ? run_starts_.back() : now_);
    if (!joins) {
      computed_.clear();
      held_.clear();
    }
    steps_.clear();
    Pass& pass = plan.passes.emplace_back();
    pass.extent = given.extent;
    pass.over = given.over;
    pass.follows_states = given.follows_states;
    pass.joins_previous = joins;
    pass.draws_apart = given.draws_apart;
    std::map<int32, size_t> totals;
    for (const Duty& duty : given.duties) {
      const Value& value = values_[duty.value];
      const Place place = PlaceOf(duty);
      if (value.op == Op::kTotal && !IsInMemory(duty.value)) {
        const auto [total, is_new] = totals.emplace(duty.value, pass.totals.size());
        if (is_new) pass.totals.push_back({StepFor(value.arguments[0]), value.reducer, {}});
        pass.totals[total->second].places.push_back(place);
      } else {
        pass.stores.push_back({StepFor(duty.value), place});
      }
    }
    for (const Duty& duty : given.duties) {
      if (duty.result < 0) stored_.at(duty.value).pass = now_;
    }
  }

  Place PlaceOf(const Duty& duty) const {
    if (duty.result < 0) return {Place::kTemporary, false, stored_.at(duty.value).temporary};
    return {Place::kTarget, results_[duty.result].is_turned, duty.result};
  }

  bool IsInMemory(int32 v) const {
    return schedule_.is_stored[v] ? stored_.at(v).pass >= 0 : values_[v].op == Op::kArray;
  }

  Step Load(int32 v, bool is_turned) const {
    const bool is_input = !schedule_.is_stored[v] || stored_.at(v).pass < 0;
    return {{{.op = Op::kArray}},
            {is_input ? Place::kInput : Place::kTemporary, is_turned,
             is_input ? values_[v].source : stored_.at(v).temporary}};
  }

  int32 StepFor(int32 v) {
    if (const auto found = steps_.find(v); found != steps_.end()) return found->second;
    const Step step = NewStepFor(v);
    std::vector<Step>& steps = plan.passes[now_].steps;
    steps.push_back(step);
    const int32 index = steps_[v] = static_cast<int32>(steps.size()) - 1;
    if (step.op == Op::kFunction || step.op == Op::kDraw) computed_[v] = {now_, index};
    return index;
  }

  Step NewStepFor(int32 v) {
    const Value& value = values_[v];
    if (IsInMemory(v) || value.op == Op::kArray) return Load(v, false);
    if (value.op == Op::kTranspose) return Load(value.arguments[0], true);
    if (const std::optional<int32> held = Held(v))
      return {{{.op = Op::kArray}}, {Place::kTemporary, false, *held}};
    Step step{{value, {}, value.source}, {}};
    for (int i = 0; i < value.arity; ++i) step.arguments[i] = StepFor(value.arguments[i]);
    if (value.op == Op::kDraw) {
      step.source = static_cast<int32>(plan.draws.size());
      plan.draws.push_back(value.source);
    }
    return step;
  }

  /// The temporary in which an earlier pass of the run leaves the value, if one worked it out.
  std::optional<int32> Held(int32 v) {
    if (const auto found = held_.find(v); found != held_.end()) return found->second;
    const auto earlier = computed_.find(v);
    if (earlier == computed_.end() || std::ssize(held_) == kMostHeld) return std::nullopt;
    const int32 temporary = held_[v] = NewTemporary({values_[v].extent, true});
    Step& step = plan.passes[earlier->second.pass].steps[earlier->second.step];
    step.is_held = true;
    step.place = {Place::kTemporary, false, temporary};
    return temporary;
  }

  bool Endangers(size_t writer, const Place& written, bool is_elementwise) const {
    if (written.kind != Place::kTarget) return false;
    const Result& result = structure_.results[written.index];
    for (size_t reader = run_starts_[writer]; reader < plan.passes.size(); ++reader) {
      const Pass& pass = plan.passes[reader];
      for (int32 s = 0; s < std::ssize(pass.steps); ++s) {
        const Place& read = pass.steps[s].place;
        if (pass.steps[s].op != Op::kArray || read.kind != Place::kInput) continue;
        if ((result.overlapping_inputs >> read.index & 1) != 0) return true;
        if ((result.same_inputs >> read.index & 1) == 0) continue;
        // A store or a total may take its values straight from the input, after they have changed.
        const bool is_copied = std::ranges::count(pass.stores, s, &Store::step) > 0 ||
                               std::ranges::count(pass.totals, s, &Total::step) > 0;
        if (!is_elementwise || reader > writer || read.is_turned != written.is_turned ||
            is_copied || pass.extent != plan.passes[writer].extent) {
          return true;
        }
      }
    }
    return false;
  }

  const Structure& structure_;
  const std::vector<Output>& results_;
  const std::vector<Value>& values_;
  const Schedule& schedule_;
  int32 now_ = 0;
  /// For each pass, the first of those that it is joined to.
  std::vector<int32> run_starts_;
  // By value: in the whole plan, in the present run of joined passes, and in the present pass.
  std::map<int32, Kept> stored_;
  std::map<int32, Computed> computed_;
  std::map<int32, int32> held_, steps_;
};

Plan NewPlan(const Structure& structure) {
  Lowered lowered = Lower(structure);
  const Schedule direct = ScheduleOf(structure, lowered, false);
  if (Planner planner(structure, lowered, direct); !planner.HasHazard())
    return std::move(planner.plan);
  for (Output& result : lowered.results) {
    const Operation copy{.op = Op::kFunction, .function = Function::kCopy, .arity = 1};
    lowered.values.push_back({{copy, {result.value}}, lowered.values[result.value].extent});
    result.value = static_cast<int32>(lowered.values.size()) - 1;
  }
  return Planner(structure, lowered, ScheduleOf(structure, lowered, true)).plan;
}

}  // namespace

std::shared_ptr<const Plan> PlanFor(const Structure& structure) {
  using Plans = std::unordered_map<std::string, std::shared_ptr<const Plan>>;
  constexpr size_t kMostPlans = 256;
  Plans& plans = *PerThread([] { return std::make_unique<Plans>(); });
  std::string key = structure.Key();
  if (const auto found = plans.find(key); found != plans.end()) return found->second;
  if (plans.size() == kMostPlans) plans.clear();
  auto plan = std::make_shared<const Plan>(NewPlan(structure));
  return plans[std::move(key)] = plan;
}

}  // namespace kaldi::internal::fusion
