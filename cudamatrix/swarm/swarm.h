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

/// # Results

/// An `iteration` that lowered the best `value` of all the swarms.
struct SwarmGain {
  int64 iteration;
  double value;
};

/// What a swarm has found.
template <class Real>
struct SwarmResult {
  Real best_value;                ///< The lowest value.
  Vector<Real> best_position;     ///< The point that has it.
  int64 iterations, evaluations;  ///< The work so far.
  SwarmStop stop;                 ///< The limit that has been reached, if any.
};

/// Particle swarm optimisation in float or double, on the selected device. It holds three matrices
/// with a row for each particle, and about seven more numbers for each. A rotated objective adds at
/// most half a matrix, or 1,024 rows.
///
/// Either call Minimize, or write your own loop:
///
///     while (swarm.Stop() == SwarmStop::kNotYet) swarm.Tell(ValuesOfRows(swarm.Ask()));
template <class Real>
class Swarm {
 public:
  /// Watches a run. It returns false to pause it.
  using Observer = std::function<bool(const Swarm& swarm)>;

  /// An empty swarm, which can only be read into or assigned.
  Swarm();
  /// Scatters the particles over the box.
  explicit Swarm(SwarmBox<Real> box, const SwarmOptions& options = {},
                 const SwarmLimits& limits = {});

  /// Puts the first particles at these points, which must be inside the box. Call it before any
  /// evaluation.
  void StartFrom(const MatrixBase<Real>& points);

  /// Runs until a limit is reached, and returns Result(). The observer is called after each
  /// iteration, or about every 50 ms while a GPU runs many at once. If the objective throws, the
  /// exception reaches you, and the run can still go on.
  SwarmResult<Real> Minimize(const SwarmObjective<Real>& objective,
                             const Observer& observer = nullptr);

  /// Evaluates each swarm's best point again. If a value differs it says how, and otherwise it
  /// returns empty text. After Read, Minimize does this first, and throws that message.
  std::string WhyStale(const SwarmObjective<Real>& objective);
  /// Evaluates every personal best again, for an objective that is noisy or has changed. The
  /// history then starts at this iteration. Neither this nor WhyStale counts among the evaluations.
  void Rescore(const SwarmObjective<Real>& objective);

  /// The points of the next iteration, one in each row. They stay the same until Tell.
  const CuMatrixBase<Real>& Ask();
  /// Takes the values of those points, which ends the iteration.
  void Tell(const CuVectorBase<Real>& values);
  void Tell(const VectorBase<Real>& values);

  /// The limit that has been reached, or `kNotYet`.
  SwarmStop Stop() const;
  /// The present limits.
  const SwarmLimits& Limits() const { return limits_; }
  /// Changes the limits, which lets a finished run go on. Time counts from the latest of this call,
  /// construction, Read and the start of Minimize.
  void SetLimits(const SwarmLimits& limits);

  /// The best result of all the swarms, or of one. It throws if no finite value was found.
  SwarmResult<Real> Result() const;
  SwarmResult<Real> Result(int32 swarm) const;
  /// The best value of all the swarms, or of one. It is infinity if no finite value was found.
  Real BestValue() const;
  Real BestValue(int32 swarm) const;
  /// The work so far.
  int64 NumIterations() const;
  int64 NumEvaluations() const;
  /// Each iteration that lowered the best value.
  const std::vector<SwarmGain>& History() const;

  /// The options and the bounds that it was made with.
  const SwarmOptions& Options() const { return options_; }
  const SwarmBox<Real>& Box() const { return box_; }
  /// The state, with a row for each particle. Swarm s has the rows from `s * num_particles` on.
  const CuMatrixBase<Real>& Positions() const { return positions_; }
  const CuMatrixBase<Real>& Velocities() const { return velocities_; }
  const CuMatrixBase<Real>& PersonalBests() const { return best_positions_; }
  const CuVectorBase<Real>& PersonalBestValues() const { return best_values_; }

  /// Saves or restores the whole state, so that the run continues exactly, on any device. A failed
  /// read changes nothing.
  ///
  /// The format is Kaldi's tokens, in text or binary: `<Swarm> <Version> 1`, the precision, the
  /// options and limits, the bounds, the three matrices, the best values, the history, and
  /// `</Swarm>`. [A fixture](tests/fixtures/swarm/swarm-v1.txt) shows each field. A checkpoint of
  /// `pso-minimize` or SwarmSearch adds `<Run> <Version> 1` and its settings.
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
