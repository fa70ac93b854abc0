#include "cudamatrix/swarm/methods/cma-penalties.h"

namespace kaldi::internal::swarm {
namespace {

/// Measures that a few wild values do not move.
struct MiddleAndSpread {
  MiddleAndSpread(const MatrixBase<double>& answers, const std::vector<int32>& rows, int32 column) {
    Numbers values;
    for (const int32 r : rows) values.push_back(answers.RowData(r)[column]);
    std::ranges::sort(values);
    const size_t last = values.size() - 1, quarter = values.size() / 4;
    middle = values[last / 2] / 2 + values[last - last / 2] / 2;
    spread = values[last - quarter] - values[quarter];
    if (spread == 0) spread = values[last] - values[0];
    highest = values[last];
  }

  double middle, spread, highest;
};

}  // namespace

void CmaPenalties::Rank(int32 run, const MatrixBase<double>& answers, double* keys) {
  std::vector<int32> finite;
  for (int32 r = 0; r < answers.NumRows(); ++r) {
    const bool is_finite = landscape_.ViolationOf(answers.Row(r)) < HUGE_VAL;
    keys[r] = is_finite ? answers(r, 0) : HUGE_VAL;
    if (is_finite) finite.push_back(r);
  }
  if (finite.empty()) return;
  if (run >= std::ssize(runs_)) runs_.resize(run + 1);
  auto& [multipliers, stiffnesses] = runs_[run];
  multipliers.resize(landscape_.NumConstraints());
  stiffnesses.resize(landscape_.NumConstraints());
  const Space& space = landscape_.Variables();
  const double pace = 1 / std::sqrt(space.Dim() + 4.0), tolerance = landscape_.Tolerance();
  const MiddleAndSpread value(answers, finite, 0);
  for (int32 c = 0; c < landscape_.NumConstraints(); ++c) {
    const MiddleAndSpread found(answers, finite, c + 1);
    const bool is_equality = landscape_.IsEquality(c);
    double &multiplier = multipliers[c], &stiffness = stiffnesses[c];
    if (!is_equality && found.highest <= 0 && multiplier == 0) continue;
    if (stiffness == 0) {
      stiffness = (value.spread > 0 ? value.spread : 1) / (found.spread * found.spread);
      if (!std::isnormal(stiffness)) stiffness = 1;
    }
    const double slack = is_equality ? -HUGE_VAL : -multiplier / stiffness;
    for (const int32 r : finite) {
      const double miss = std::max(answers.RowData(r)[c + 1], slack);
      keys[r] += (multiplier + stiffness / 2 * miss) * miss;
    }
    const double miss = std::max(found.middle, slack);
    multiplier += 0.25 * pace * stiffness * std::clamp(miss, -3 * found.spread, 3 * found.spread);
    if (!is_equality && found.middle <= slack && multiplier < 1e-3 * stiffness * found.spread)
      multiplier = 0;
    // It stiffens while the population lags behind the constraint, and where rounding would hide
    // a miss that the tolerance does not allow.
    const bool is_hidden =
        found.spread > tolerance / 10 &&
        stiffness * found.spread * found.spread < 1e5 * space.epsilon * std::abs(value.middle);
    const bool lags = std::abs(miss) > found.spread;
    const double change = lags || is_hidden ? 1 : found.middle > slack ? -0.2 : 0;
    stiffness = std::clamp(stiffness * portable::Exp(pace * change), 1e-150, 1e150);
  }
}

void CmaPenalties::Transfer(SearchArchive* archive) {
  archive->Each("<Penalties>", &runs_, [&](OfRun* run) {
    archive->List("<Multipliers>", &run->multipliers);
    archive->List("<Stiffnesses>", &run->stiffnesses);
  });
}

}  // namespace kaldi::internal::swarm
