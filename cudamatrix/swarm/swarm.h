#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "base/hidden.h"
#include "cudamatrix/comm/shared-timer.h"
#include "cudamatrix/swarm/swarm-box.h"
#include "cudamatrix/swarm/swarm-objective.h"
#include "cudamatrix/swarm/swarm-options.h"

namespace kaldi {
namespace internal::swarm {
class Scoreboard;
}
template <class Real>
class SwarmSearch;

/// An iteration that lowered the best value of all the swarms.
struct SwarmGain {
  int64 iteration;
  double value;
};

template <class Real>
struct SwarmResult {
  Real best_value;
  Vector<Real> best_position;
  int64 iterations, evaluations;
  SwarmStop stop;
};

/// Particle swarm optimisation, on the selected device. Either call Minimize, or
///
///     while (swarm.Stop() == SwarmStop::kNotYet) swarm.Tell(ValuesOfRows(swarm.Ask()));
template <class Real>
class Swarm {
 public:
  /// Returns false to pause the run.
  using Observer = std::function<bool(const Swarm& swarm)>;

  /// It can only be read into, or assigned.
  Swarm();
  explicit Swarm(SwarmBox<Real> box, const SwarmOptions& options = {},
                 const SwarmLimits& limits = {});

  /// Puts the first rows at these points, which are inside the box, before any evaluation.
  void StartFrom(const MatrixBase<Real>& points);

  /// Runs until Stop(), and gives Result(). The observer is called after each iteration, or about
  /// every 50 ms while a GPU runs many at once. If the objective throws, the run can still go on.
  SwarmResult<Real> Minimize(const SwarmObjective<Real>& objective,
                             const Observer& observer = nullptr);

  /// Evaluates each swarm's best point again, and says how a value differs, if one does. After
  /// Read, Minimize does this first, and throws that.
  std::string WhyStale(const SwarmObjective<Real>& objective);
  /// Evaluates every personal best again, for an objective that has changed or is noisy. The
  /// history then starts at this iteration. Neither call counts among the evaluations.
  void Rescore(const SwarmObjective<Real>& objective);

  /// The points of the next iteration, one in each row. They stay the same until Tell.
  const CuMatrixBase<Real>& Ask();
  /// Their values, which end the iteration.
  void Tell(const CuVectorBase<Real>& values);
  void Tell(const VectorBase<Real>& values);

  SwarmStop Stop() const;
  const SwarmLimits& Limits() const { return limits_; }
  /// Time counts from the last of this, construction, Read and the start of Minimize.
  void SetLimits(const SwarmLimits& limits);

  /// The best of all the swarms, or of one. They throw if no finite value was found.
  SwarmResult<Real> Result() const;
  SwarmResult<Real> Result(int32 swarm) const;
  /// Infinity if no finite value was found.
  Real BestValue() const;
  Real BestValue(int32 swarm) const;
  int64 NumIterations() const;
  int64 NumEvaluations() const;
  const std::vector<SwarmGain>& History() const;

  const SwarmOptions& Options() const { return options_; }
  const SwarmBox<Real>& Box() const { return box_; }
  const CuMatrixBase<Real>& Positions() const { return positions_; }
  const CuMatrixBase<Real>& Velocities() const { return velocities_; }
  const CuMatrixBase<Real>& PersonalBests() const { return best_positions_; }
  const CuVectorBase<Real>& PersonalBestValues() const { return best_values_; }

  /// All of it, so that after Read it goes on as this would, on any device. A failed read changes
  /// nothing.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  friend class SwarmSearch<Real>;

  void CheckNotEmpty() const;
  void MakeRoom();
  /// Runs from 1 to `most` iterations.
  void Advance(const SwarmObjective<Real>& objective, int64 most);
  /// The same for a fused objective. Each rank flies its own swarms.
  void Fly(const internal::swarm::FusedWork<Real>& fused, int64 most);
  /// Until the log has that many iterations, or all of them have reached the target.
  void FlyOwnSwarms(const internal::swarm::FusedWork<Real>& fused, int64 until, double target,
                    std::vector<Real>* log);
  Stripe RowsOfRank(int32 rank) const;
  /// Gives every rank the best values, and the best point.
  void GatherBest();
  void MakeWhole();
  /// Each swarm's lowest personal best.
  std::vector<Real> LowestOfEachSwarm() const;
  SwarmResult<Real> ResultAmong(int32 first_row, int32 rows) const;
  void ReadInPlace(std::istream& is, bool binary);

  SwarmBox<Real> box_;
  SwarmOptions options_;
  SwarmLimits limits_;
  CuMatrix<Real> positions_, velocities_, best_positions_;
  CuVector<Real> best_values_;
  // Room for one iteration.
  CuVector<Real> values_;
  CuArray<int32> leaders_;
  /// Whether the positions are those of the next iteration, and await their values.
  bool has_moved_ = true;
  bool is_unchecked_ = false;  ///< Whether its values come from a file, and may be stale.
  internal::Hidden<internal::swarm::Scoreboard> board_;
  Communicator ranks_;
  bool is_split_ = false;  ///< Whether the rows of other ranks are out of date.
  internal::comm::SharedTimer timer_;
};

}  // namespace kaldi
