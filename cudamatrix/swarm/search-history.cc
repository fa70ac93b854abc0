#include "cudamatrix/swarm/search-history.h"

#include <algorithm>
#include <cmath>

#include "base/number-text.h"
#include "util/images/curves.h"

namespace kaldi::internal::swarm {
namespace {

constexpr int64 kMaxPlotPoints = 1000;

/// Infinity before the first gain.
double BestAfter(const std::vector<SearchGain>& gains, int64 evaluations) {
  const auto later = std::ranges::upper_bound(gains, evaluations, {}, &SearchGain::evaluations);
  return later == gains.begin() ? HUGE_VAL : later[-1].value;
}

}  // namespace

void SearchHistory::WriteCsv(std::ostream& os) const {
  os << "iteration,evaluations,best_value\n";
  const auto write_row = [&](int64 iteration, int64 count) {
    const double best = BestAfter(gains, count);
    os << iteration << ',' << count << ','
       << (is_float ? NumberText(static_cast<float>(best)) : NumberText(best)) << '\n';
  };
  if (evaluations_each > 0) {
    for (int64 i = 0; i < evaluations / evaluations_each; ++i)
      write_row(i, (i + 1) * evaluations_each);
    return;
  }
  for (const SearchGain& gain : gains) {
    if (gain.evaluations < evaluations)
      write_row(std::min(gain.iteration, iterations), gain.evaluations);
  }
  write_row(iterations, evaluations);
}

void SearchHistory::WriteCurve(std::ostream& os) const {
  // Convergence spans many powers of ten. A last value of 0 is off the scale.
  const bool is_logarithmic = !gains.empty() && gains.front().value > 0 && gains.back().value >= 0;
  const int64 each = std::max<int64>(evaluations_each, 1), steps = evaluations / each,
              points = std::min(steps, kMaxPlotPoints);
  std::vector<double> x;
  Curve curve{"best", {}};
  for (int64 i = 0; i < points; ++i) {
    const int64 step = i == 0 ? 0 : (steps - 1) * i / (points - 1);
    const double best = BestAfter(gains, (step + 1) * each);
    x.push_back(static_cast<double>(evaluations_each > 0 ? step : step + 1));
    curve.y.push_back(is_logarithmic ? std::log10(best) : best);
  }
  WriteCharts(os, evaluations_each > 0 ? "iteration" : "evaluations", x,
              {{is_logarithmic ? "log10 of the best value" : "best value", {curve}}});
}

}  // namespace kaldi::internal::swarm
