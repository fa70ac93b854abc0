// Every evaluation of a search goes through its ledger, which keeps the count, the best point and
// the limits.
//
// A search goes in iterations, and one that a limit or a failure cuts short leaves its method as it
// was. A checkpoint has the last whole iteration, so no limit changes the course of a search.
#pragma once

#include "cudamatrix/comm/shared-timer.h"
#include "cudamatrix/swarm/methods/archive.h"
#include "cudamatrix/swarm/methods/landscape.h"
#include "cudamatrix/swarm/search-history.h"

namespace kaldi::internal::swarm {

/// Thrown in place of an evaluation that a limit forbids.
struct LimitReached {};

class Ledger {
 public:
  Ledger(Landscape* landscape, const SwarmLimits& limits)
      : landscape_(*landscape), limits_(limits), timer_(landscape->Ranks()) {}

  Landscape& Problem() const { return landscape_; }
  const Space& Variables() const { return landscape_.Variables(); }

  /// As Landscape::Answer. It evaluates the first points, if the limit allows only those.
  void Evaluate(const Span<double>& points, Matrix<double>* answers);
  /// Each must be allowed.
  std::vector<Point> Evaluate(std::vector<Numbers> points);
  /// They count as one evaluation.
  Derivatives DerivativesAt(const Numbers& x);
  /// Enters evaluations that were made elsewhere, where the lowest value was `value`. If that is a
  /// new best, it returns true, and PlaceBest must follow before the iteration is committed.
  bool Enter(int64 evaluations, double value);
  void PlaceBest(Numbers x) { now_.best.x = std::move(x); }
  /// Makes an exact minimum the best point, until one is lower by more than `margin`. It has more
  /// right digits than a point that gains only by rounding, or by the tolerance of constraints.
  void Settle(const Point& minimum, double margin);

  void EndIteration();
  void Commit() { committed_ = now_; }
  /// Goes back to the last commit. Time counts from here.
  void Resume();
  /// For an objective that has changed, with the best point as it is now. The counts go on.
  void StartOver(Point best);

  const Point& Best() const { return now_.best; }
  int64 NumEvaluations() const { return now_.evaluations; }
  int64 NumIterations() const { return std::max<int64>(now_.iterations, 0); }
  const std::vector<SearchGain>& History() const { return history_; }
  double Target() const { return limits_.target; }
  SwarmStop Stop() const;
  /// How many iterations of so many evaluations can go by before a limit other than the target or
  /// the time.
  int64 Horizon(int64 evaluations) const;

  /// Of the last commit.
  void Transfer(SearchArchive* archive);

 private:
  struct State {
    Point best;
    double margin = 0;
    int64 evaluations = 0, last_stir = 0;
    int64 iterations = -1;   ///< The first points are iteration 0, as a swarm's are.
    double mark = HUGE_VAL;  ///< The best value at the last stir.
    size_t gains = 0;
  };

  /// Sets the best value and violation, if these beat them.
  bool Improves(double value, double violation);
  void Note(const Span<double>& points, const Matrix<double>& answers, bool is_whole);
  void NoteGain();

  Landscape& landscape_;
  SwarmLimits limits_;
  State now_, committed_;
  std::vector<SearchGain> history_;
  comm::SharedTimer timer_;
};

/// The point that a row of Landscape's answers belongs to.
Point PointOf(const Landscape& landscape, Numbers x, const SubVector<double>& answer);

}  // namespace kaldi::internal::swarm
