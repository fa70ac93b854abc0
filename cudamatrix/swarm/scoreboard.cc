#include "cudamatrix/swarm/scoreboard.h"

#include <algorithm>
#include <cmath>

#include "base/fields.h"

namespace kaldi::internal::swarm {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::infinity();
constexpr int64 kNever = std::numeric_limits<int64>::max();

}  // namespace

Scoreboard::Scoreboard(int32 num_swarms)
    : bests_(num_swarms, kNoValue), marks_(num_swarms, kNoValue) {}

template <class Real>
void Scoreboard::Record(const Real* values, const SwarmLimits& limits) {
  ++iteration_;
  double lowest = kNoValue;
  for (size_t s = 0; s < bests_.size(); ++s) {
    bests_[s] = std::min<double>(bests_[s], values[s]);
    lowest = std::min(lowest, bests_[s]);
    if (bests_[s] < marks_[s] - limits.stall_tolerance) {
      marks_[s] = bests_[s];
      last_stir_ = iteration_;
    }
  }
  if (lowest < (history_.empty() ? kNoValue : history_.back().value))
    history_.push_back({iteration_, lowest});
}
template void Scoreboard::Record(const float*, const SwarmLimits&);
template void Scoreboard::Record(const double*, const SwarmLimits&);

template <class Real>
void Scoreboard::StartOver(const Real* values) {
  const int64 iteration = iteration_;
  *this = Scoreboard(static_cast<int32>(bests_.size()));
  iteration_ = iteration - 1;
  last_stir_ = iteration;
  Record(values, {});
}
template void Scoreboard::StartOver(const float*);
template void Scoreboard::StartOver(const double*);

int32 Scoreboard::NumShortOf(double target) const {
  return static_cast<int32>(
      std::count_if(bests_.begin(), bests_.end(), [&](double best) { return best > target; }));
}

int64 Scoreboard::UntilStall(const SwarmLimits& limits) const {
  return limits.stall_iterations == 0 ? kNever
                                      : limits.stall_iterations - (iteration_ - last_stir_);
}

SwarmStop Scoreboard::Stop(const SwarmLimits& limits, int32 rows) const {
  if (iteration_ < 0) return SwarmStop::kNotYet;
  if (NumShortOf(limits.target) == 0) return SwarmStop::kTarget;
  if (UntilStall(limits) <= 0) return SwarmStop::kStall;
  if (iteration_ >= limits.iterations) return SwarmStop::kIterations;
  return Horizon(limits, rows) <= 0 ? SwarmStop::kEvaluations : SwarmStop::kNotYet;
}

int64 Scoreboard::Horizon(const SwarmLimits& limits, int32 rows) const {
  return std::min(UntilStall(limits),
                  std::min(limits.iterations, limits.evaluations / rows - 1) - iteration_);
}

void Scoreboard::Write(std::ostream& os, bool binary) const {
  WriteField(os, binary, "<Iteration>", iteration_);
  WriteField(os, binary, "<LastStir>", last_stir_);
  WriteToken(os, binary, "<BestsAndMarks>");
  for (size_t s = 0; s < bests_.size(); ++s) {
    WriteBasicType(os, binary, bests_[s]);
    WriteBasicType(os, binary, marks_[s]);
  }
  WriteField(os, binary, "<History>", static_cast<int64>(history_.size()));
  for (const SwarmGain& gain : history_) {
    WriteBasicType(os, binary, gain.iteration);
    WriteBasicType(os, binary, gain.value);
  }
}

void Scoreboard::Read(std::istream& is, bool binary) {
  iteration_ = ReadField<int64>(is, binary, "<Iteration>");
  last_stir_ = ReadField<int64>(is, binary, "<LastStir>");
  bool is_sound =
      iteration_ >= -1 && last_stir_ >= 0 && last_stir_ <= std::max<int64>(iteration_, 0);
  ExpectToken(is, binary, "<BestsAndMarks>");
  for (size_t s = 0; s < bests_.size(); ++s) {
    ReadBasicType(is, binary, &bests_[s]);
    ReadBasicType(is, binary, &marks_[s]);
    is_sound = is_sound && bests_[s] > -kNoValue && bests_[s] <= marks_[s];
  }
  SwarmGain last{-1, kNoValue};
  for (auto left = ReadField<int64>(is, binary, "<History>"); left > 0 && is_sound; --left) {
    SwarmGain gain{};
    ReadBasicType(is, binary, &gain.iteration);
    ReadBasicType(is, binary, &gain.value);
    is_sound = gain.iteration > last.iteration && gain.value < last.value;
    history_.push_back(last = gain);
  }
  if (!is_sound || last.iteration > iteration_ ||
      last.value != *std::min_element(bests_.begin(), bests_.end()))
    CUMATRIX_THROW << "the saved swarm's history contradicts itself";
}

}  // namespace kaldi::internal::swarm
