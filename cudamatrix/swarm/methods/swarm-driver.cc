// Runs the method swarm. Integers are rounded, and constraints are ranked, before it sees a value.
#include "cudamatrix/cu-device.h"
#include "cudamatrix/swarm/methods/driver.h"
#include "cudamatrix/swarm/methods/ledger.h"
#include "cudamatrix/swarm/methods/swarm-attempt.h"

namespace kaldi::internal::swarm {

template <class Real>
class SwarmDriver : public Driver<Real> {
 public:
  SwarmDriver(const MinimizeProblem<Real>& problem, const MinimizeOptions& options)
      : Driver<Real>(problem, true, options.ranks),
        search_(ProblemOfSwarm(problem),
                {options.swarm.value_or(SwarmOptions()), options.limits, options.seed,
                 options.checkpoint},
                IsPlain(problem) ? std::vector<RunSetting>() : this->SettingsBeyondSwarm(problem),
                options.ranks),
        unfinished_(State().Options().num_swarms) {
    if (!NeedsMerits(problem)) search_.ShareWork();  // The landscape shares those.
  }

  SwarmStop Run(const std::function<bool()>& goes_on) override {
    // A swarm that ran to its end would throw if it had no finite value.
    return search_.Run(
        [&](const Swarm<Real>& swarm) { return goes_on() && swarm.Stop() == SwarmStop::kNotYet; });
  }

  bool HasResult() const override {
    return std::isfinite(State().BestValue()) || LowestUnfinished().IsFinite();
  }
  Real BestValue() const override {
    return static_cast<Real>(
        std::min(FeasibleValueIn(State().BestValue()), LowestUnfinished().FeasibleValue()));
  }

  MinimizeResult<Real> Result() const override {
    const Matrix<Real> bests(State().PersonalBests());
    const Vector<Real> merits(State().PersonalBestValues());
    const auto point_in = [&](int32 row) {
      const double value = FeasibleValueIn(merits(row));
      return Point{Rounded(bests.Row(row)), value, value < HUGE_VAL ? 0 : HUGE_VAL};
    };
    const int32 particles = State().Options().num_particles;
    std::vector<Point> of_swarms = unfinished_;
    for (int32 first = 0; Point & best : of_swarms) {
      const Real* lowest =
          std::min_element(&merits.Data()[first], &merits.Data()[first + particles]);
      const Point own = point_in(static_cast<int32>(lowest - merits.Data()));
      if (!best.Beats(own)) best = own;
      first += particles;
    }
    const auto best = std::ranges::min_element(of_swarms, &Point::Beats);
    MinimizeResult<Real> result = this->ResultAt(best->IsFeasible() ? *best : least_infeasible_);
    const Space& space = landscape_.Variables();
    for (const Point& each : of_swarms) {
      result.swarm_values.push_back(static_cast<Real>(each.FeasibleValue()));
      result.agreeing_starts += Agree(space, each, *best) ? 1 : 0;
    }
    int32 gathered = 0;
    for (int32 p = 0, first = (best - of_swarms.begin()) * particles; p < particles; ++p)
      gathered += Agree(space, point_in(first + p), *best) ? 1 : 0;
    result.converged = gathered > std::max(1, particles / 2);
    result.starts = std::ssize(of_swarms);
    result.stop = State().Stop();
    result.method = MinimizeMethod::kSwarm;
    result.seed = State().Options().seed;
    return result;
  }

  int64 NumIterations() const override { return State().NumIterations(); }
  int64 NumEvaluations() const override {
    return State().NumEvaluations() + unfinished_evaluations_;
  }
  bool IsResumed() const override { return search_.IsResumed(); }
  double Seconds() const override { return search_.Seconds(); }
  SearchHistory History() const override {
    SearchHistory history = HistoryOf(State());
    std::erase_if(history.gains,
                  [&](const SearchGain& gain) { return FeasibleValueIn(gain.value) == HUGE_VAL; });
    return history;
  }

 private:
  using Driver<Real>::landscape_;

  /// Then its checkpoint is that of a SwarmSearch.
  static bool IsPlain(const MinimizeProblem<Real>& problem) {
    return problem.formula.empty() && problem.constraints.empty() && problem.integers.empty() &&
           !problem.inequalities && !problem.equalities && problem.num_equalities == 0;
  }

  bool NeedsMerits(const MinimizeProblem<Real>& problem) const {
    return !problem.integers.empty() || !landscape_.HasValueAlone();
  }

  const Swarm<Real>& State() const { return search_.State(); }
  const Point& LowestUnfinished() const {
    return *std::ranges::min_element(unfinished_, &Point::Beats);
  }
  double FeasibleValueIn(double merit) const {
    const bool is_penalty =
        landscape_.NumConstraints() > 0 && merit >= Merit<Real>::kLeastInfeasible;
    return is_penalty ? HUGE_VAL : merit;
  }
  Numbers Rounded(const VectorBase<Real>& position) const {
    Numbers x(position.Data(), position.Data() + position.Dim());
    for (int32 i = 0; i < position.Dim(); ++i) x[i] = landscape_.Variables().Allowed(i, x[i]);
    return x;
  }

  SwarmProblem<Real> ProblemOfSwarm(const MinimizeProblem<Real>& problem) {
    SwarmProblem<Real> plain = problem;
    if (!NeedsMerits(problem)) {
      if (!problem.formula.empty()) plain.objective = ObjectiveOf(problem, landscape_.Formulas());
      return plain;
    }
    if (problem.function) plain.objective_name = SwarmFunctionName(*problem.function);
    plain.function.reset();
    plain.shift.Resize(0);
    plain.rotation.Resize(0, 0);
    plain.objective = [this](const CuMatrixBase<Real>& points, CuVectorBase<Real>* merits) {
      merits->CopyFromVec(MeritsOf(Matrix<Real>(points)));
    };
    const Space& space = landscape_.Variables();
    WidenForIntegers(space, &plain.lower, &plain.upper);
    for (int32 r = 0; r < plain.start.NumRows(); ++r)
      std::ranges::copy(landscape_.Starts()[r], plain.start.RowData(r));
    return plain;
  }

  Vector<Real> MeritsOf(const Matrix<Real>& positions) {
    Matrix<double> points(positions.NumRows(), positions.NumCols(), kUndefined), answers;
    for (int32 r = 0; r < points.NumRows(); ++r)
      std::ranges::copy(Rounded(positions.Row(r)), points.RowData(r));
    const auto point_in = [&](int32 r) {
      return PointOf(landscape_, {points.RowData(r), points.RowData(r) + points.NumCols()},
                     answers.Row(r));
    };
    unfinished_evaluations_ = 0;
    try {
      landscape_.Answer(SpanOf(points), &answers);
    } catch (...) {
      for (int32 r = 0; r < answers.NumRows(); ++r) {
        const Point point = point_in(r);
        Point& of_swarm = unfinished_[r / State().Options().num_particles];
        if (point.Beats(of_swarm)) of_swarm = point;
        if (point.Beats(least_infeasible_)) least_infeasible_ = point;
        unfinished_evaluations_ += std::isnan(answers(r, 0)) ? 0 : 1;
      }
      throw;
    }
    Vector<Real> merits(points.NumRows(), kUndefined);
    for (int32 r = 0; r < points.NumRows(); ++r) {
      const double violation = landscape_.ViolationOf(answers.Row(r));
      merits(r) = Merit<Real>::Of(answers(r, 0), violation);
      if (violation < least_infeasible_.violation) least_infeasible_ = point_in(r);
    }
    return merits;
  }

  SwarmSearch<Real> search_;
  /// Each swarm's best in an iteration that was cut short, which the swarm does not know of.
  std::vector<Point> unfinished_;
  int64 unfinished_evaluations_ = 0;
  /// The swarm has only its merit, and not its value.
  Point least_infeasible_;
};

template <class Real>
std::unique_ptr<Driver<Real>> NewSwarmDriver(const MinimizeProblem<Real>& problem,
                                             const MinimizeOptions& options) {
  return std::make_unique<SwarmDriver<Real>>(problem, options);
}
template std::unique_ptr<Driver<float>> NewSwarmDriver(const MinimizeProblem<float>&,
                                                       const MinimizeOptions&);
template std::unique_ptr<Driver<double>> NewSwarmDriver(const MinimizeProblem<double>&,
                                                        const MinimizeOptions&);

}  // namespace kaldi::internal::swarm
