#include "cudamatrix/swarm/swarm-history.h"

#include <algorithm>
#include <cmath>

#include "base/number-text.h"
#include "util/images/curves.h"

namespace kaldi {

using namespace internal;

namespace {

constexpr int64 kMaxPlotPoints = 1000;

/// Infinity before the first gain.
double BestAfter(const std::vector<SwarmGain>& gains, int64 iteration) {
  const auto later = std::partition_point(gains.begin(), gains.end(), [&](const SwarmGain& gain) {
    return gain.iteration <= iteration;
  });
  return later == gains.begin() ? HUGE_VAL : later[-1].value;
}

/// It counts iteration 0 too.
template <class Real>
int64 IterationsEvaluated(const Swarm<Real>& run) {
  return run.NumEvaluations() / run.Options().NumRows();
}

}  // namespace

template <class Real>
void WriteSwarmHistory(std::ostream& os, const Swarm<Real>& swarm) {
  os << "iteration,evaluations,best_value\n";
  for (int64 i = 0, iterations = IterationsEvaluated(swarm); i < iterations; ++i) {
    os << i << ',' << (i + 1) * swarm.Options().NumRows() << ','
       << NumberText(static_cast<Real>(BestAfter(swarm.History(), i))) << '\n';
  }
}

template <class Real>
void WriteSwarmCurve(std::ostream& os, const Swarm<Real>& swarm) {
  const std::vector<SwarmGain>& gains = swarm.History();
  // Convergence spans many powers of ten. A last value of 0 is off the scale.
  const bool is_logarithmic = !gains.empty() && gains.front().value > 0 && gains.back().value >= 0;
  const int64 iterations = IterationsEvaluated(swarm),
              points = std::min(iterations, kMaxPlotPoints);
  std::vector<double> x;
  Curve curve{"best", {}};
  for (int64 i = 0; i < points; ++i) {
    const int64 iteration = i == 0 ? 0 : (iterations - 1) * i / (points - 1);
    const double best = BestAfter(gains, iteration);
    x.push_back(static_cast<double>(iteration));
    curve.y.push_back(is_logarithmic ? std::log10(best) : best);
  }
  WriteCharts(os, "iteration", x,
              {{is_logarithmic ? "log10 of the best value" : "best value", {curve}}});
}

template void WriteSwarmHistory(std::ostream&, const Swarm<float>&);
template void WriteSwarmHistory(std::ostream&, const Swarm<double>&);
template void WriteSwarmCurve(std::ostream&, const Swarm<float>&);
template void WriteSwarmCurve(std::ostream&, const Swarm<double>&);

}  // namespace kaldi
