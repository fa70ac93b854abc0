#include "cudamatrix/swarm/methods/ledger.h"

namespace kaldi::internal::swarm {

Point PointOf(const Landscape& landscape, Numbers x, const SubVector<double>& answer) {
  const double violation = landscape.ViolationOf(answer);
  return {std::move(x), violation < HUGE_VAL ? answer(0) + 0 : HUGE_VAL, violation,
          Numbers(answer.Data() + 1, answer.Data() + answer.Dim())};
}

void Ledger::Evaluate(const Span<double>& points, Matrix<double>* answers) {
  if (Stop() != SwarmStop::kNotYet) throw LimitReached();
  Span<double> allowed = points;
  allowed.rows =
      static_cast<int32>(std::min<int64>(points.rows, limits_.evaluations - now_.evaluations));
  try {
    landscape_.Answer(allowed, answers);
  } catch (...) {
    Note(allowed, *answers, false);
    throw;
  }
  Note(allowed, *answers, true);
  if (allowed.rows < points.rows) throw LimitReached();
}

std::vector<Point> Ledger::Evaluate(std::vector<Numbers> points) {
  std::vector<Point> found;
  if (points.empty()) return found;
  Numbers rows;
  for (const Numbers& x : points) rows.insert(rows.end(), x.begin(), x.end());
  const int32 count = static_cast<int32>(points.size()), dim = Variables().Dim();
  Matrix<double> answers;
  Evaluate({rows.data(), count, dim, dim, &CpuDevice()}, &answers);
  for (int32 r = 0; r < count; ++r)
    found.push_back(PointOf(landscape_, std::move(points[r]), answers.Row(r)));
  return found;
}

Derivatives Ledger::DerivativesAt(const Numbers& x) {
  if (Stop() != SwarmStop::kNotYet) throw LimitReached();
  ++now_.evaluations;
  return landscape_.DerivativesAt(x);
}

void Ledger::Note(const Span<double>& points, const Matrix<double>& answers, bool is_whole) {
  int32 winner = -1;
  for (int32 r = 0; r < answers.NumRows(); ++r) {
    const double value = answers.RowData(r)[0];
    now_.evaluations += is_whole || !std::isnan(value) ? 1 : 0;
    const bool may_win = value < now_.best.value || !now_.best.IsFeasible();
    if (may_win && Improves(value + 0, landscape_.ViolationOf(answers.Row(r)))) winner = r;
  }
  if (winner < 0) return;
  Numbers x(points.cols);
  CopyBytes(Span<double>{x.data(), 1, points.cols, points.cols, &CpuDevice()},
            {points.Row(winner), 1, points.cols, points.cols, points.device});
  now_.best = PointOf(landscape_, std::move(x), answers.Row(winner));
  NoteGain();
}

bool Ledger::Improves(double value, double violation) {
  Point& best = now_.best;
  if (violation == HUGE_VAL || !Point{{}, value + now_.margin, violation}.Beats(best)) return false;
  best.value = value;
  best.violation = violation;
  now_.margin = 0;
  return true;
}

void Ledger::NoteGain() {
  if (!now_.best.IsFeasible()) return;
  history_.push_back({now_.iterations + 1, now_.evaluations, now_.best.value});
  now_.gains = history_.size();
}

bool Ledger::Enter(int64 evaluations, double value) {
  now_.evaluations += evaluations;
  if (value == HUGE_VAL || !Improves(value, 0)) return false;
  NoteGain();
  return true;
}

void Ledger::Settle(const Point& minimum, double margin) {
  if (now_.margin > 0 || !minimum.IsFeasible() || minimum.value > now_.best.value + margin) return;
  now_.best = minimum;
  now_.margin = margin;
  for (auto gain = history_.rbegin(); gain != history_.rend() && gain->value < minimum.value;
       ++gain)
    gain->value = minimum.value;
}

void Ledger::EndIteration() {
  ++now_.iterations;
  const double merit = Merit<double>::Of(now_.best.value, now_.best.violation);
  if (!(merit < now_.mark - limits_.stall_tolerance)) return;
  now_.mark = merit;
  now_.last_stir = now_.iterations;
}

void Ledger::Resume() {
  now_ = committed_;
  history_.resize(now_.gains);
  timer_.Reset();
}

void Ledger::StartOver(Point best) {
  now_ = {std::move(best), 0, now_.evaluations, NumIterations(), now_.iterations};
  history_.clear();
  NoteGain();
  Commit();
}

SwarmStop Ledger::Stop() const {
  if (now_.evaluations == 0) return SwarmStop::kNotYet;
  if (now_.best.FeasibleValue() <= limits_.target) return SwarmStop::kTarget;
  if (limits_.stall_iterations > 0 && now_.iterations - now_.last_stir >= limits_.stall_iterations)
    return SwarmStop::kStall;
  if (now_.iterations >= limits_.iterations) return SwarmStop::kIterations;
  if (now_.evaluations >= limits_.evaluations) return SwarmStop::kEvaluations;
  const bool is_late = limits_.seconds < HUGE_VAL && timer_.Elapsed() >= limits_.seconds;
  return is_late ? SwarmStop::kTime : SwarmStop::kNotYet;
}

int64 Ledger::Horizon(int64 evaluations) const {
  const int64 until_stall = limits_.stall_iterations == 0
                                ? INT64_MAX
                                : limits_.stall_iterations - (now_.iterations - now_.last_stir);
  return std::min({until_stall, limits_.iterations - now_.iterations,
                   (limits_.evaluations - now_.evaluations) / evaluations});
}

void Ledger::Transfer(SearchArchive* archive) {
  State& state = committed_;
  archive->Place("<Best>", &state.best, Variables());
  archive->Field("<Margin>", &state.margin);
  archive->Count("<Evaluations>", &state.evaluations);
  int64 begun = state.iterations + 1;
  archive->Count("<Iterations>", &begun);
  state.iterations = begun - 1;
  archive->Count("<LastStir>", &state.last_stir, begun);
  archive->Field("<Mark>", &state.mark);
  std::vector gains(history_.begin(), history_.begin() + static_cast<int64>(state.gains));
  archive->Each("<History>", &gains, [&](SearchGain* gain) {
    archive->Count("<I>", &gain->iteration);
    archive->Count("<E>", &gain->evaluations);
    archive->Field("<V>", &gain->value);
  });
  if (!archive->IsReading()) return;
  history_ = std::move(gains);
  state.gains = history_.size();
  Resume();
}

}  // namespace kaldi::internal::swarm
