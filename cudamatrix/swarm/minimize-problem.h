// What Minimize is asked, and what it answers.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cudamatrix/expr/formula.h"
#include "cudamatrix/swarm/swarm-search.h"

namespace kaldi {

/// # Problems, options and results

/// What to minimise. It also has the fields of a [SwarmProblem](docs/api/swarms.md), such as
/// `lower`, `upper` and `start`. Give it exactly one of these objectives, and any kinds of
/// constraint:
///
/// - `formula`, which is text.
/// - `objective`, which is a function of a point, a function of a matrix of points, or a fused
///   functor.
/// - `function`, which is a built-in test function, with any `shift` and `rotation`.
/// - `answers`, for a model that computes its constraints along with its value.
///
/// Its own fields are:
template <class Real>
struct MinimizeProblem : SwarmProblem<Real> {
  std::string formula;  ///< The objective as text.
  /// The names of the dimensions in formulas. With none, the variables are one vector, `x`.
  std::vector<std::string> variables;
  expr::Bindings data;  ///< The numbers and vectors that formulas name.

  /// Comparisons as text, such as `a + b <= 1; a * b == 0.1`.
  std::string constraints;
  /// Functions of a point, whose values must be at most 0, or equal to 0. They run on the host. A
  /// batch of points goes through the first, then the second, and then the objective.
  std::function<std::vector<double>(const VectorBase<Real>&point)> inequalities, equalities;

  /// It resizes `answers` to a row for each point, on the host. A row has the value, then the
  /// numbers that must be at most 0, and last the numbers that must be 0. If it throws after
  /// resizing, the rows that do not start with NaN still count.
  std::function<void(const MatrixBase<Real>& points, Matrix<double>* answers)> answers;
  int32 num_equalities = 0;  ///< How many numbers at the end of such a row must be 0.

  /// By how much a feasible point may miss each constraint.
  double constraint_tolerance = sizeof(Real) == sizeof(float) ? 1e-5 : 1e-9;
  std::vector<int32> integers;  ///< The dimensions, from 0, that take only whole numbers.
};

/// A portfolio of methods, CMA-ES alone, or a particle swarm.
enum class MinimizeMethod { kAuto, kCma, kSwarm };

/// Converts a method to or from its name: "auto", "cma" or "swarm". An unknown name throws.
std::string MinimizeMethodName(MinimizeMethod method);
MinimizeMethod ParseMinimizeMethod(const std::string& name);

/// The options of Minimize, which mean what the tool's options do.
struct MinimizeOptions {
  /// By default it is `kSwarm` if `swarm` is set, and otherwise the checkpoint's method. With
  /// neither it is `kAuto`, but a limit that counts iterations chooses `kSwarm` if `runs` and
  /// `population` are left alone.
  std::optional<MinimizeMethod> method = {};
  /// Setting this chooses the swarm. Leave its own seed at 0.
  std::optional<SwarmOptions> swarm = {};

  int32 runs = 1;  ///< How many runs of CMA-ES go side by side.
  /// The size of every run's population. With 0, restarts try both small and large ones.
  int32 population = 0;

  /// When to stop; see [SwarmLimits](docs/api/swarms.md). They may differ from the checkpoint's.
  SwarmLimits limits = {};
  /// By default the checkpoint's, or else a fresh one.
  std::optional<uint64> seed = {};
  /// Where to save the run; see [CheckpointOptions](docs/api/rbm.md).
  CheckpointOptions checkpoint = {};
  /// The [ranks](docs/api/ranks.md) that share the evaluations, or whole swarms or runs. Each gets
  /// the result that one process would.
  Communicator ranks = {};
};

/// What a search found. From [SwarmResult](docs/api/swarms.md) it also has `best_value`,
/// `best_position`, `iterations`, `evaluations` and `stop`.
template <class Real>
struct MinimizeResult : SwarmResult<Real> {
  /// Whether the best point meets the constraints. If not, it is the point that violates them
  /// least.
  bool feasible = true;
  double violation = 0;  ///< The sum of its violations, or 0 if it is feasible.
  /// Whether a search came to rest at the best point, by its own tolerances.
  bool converged = false;
  /// The independent starts that have ended, and how many of them ended at the best point.
  int64 starts = 0, agreeing_starts = 0;
  /// The best value of each swarm, or of the whole search. It is infinite if none was feasible.
  std::vector<Real> swarm_values;
  MinimizeMethod method = MinimizeMethod::kAuto;  ///< The method that ran.
  uint64 seed = 0;                                ///< The seed that repeats the run.
};

}  // namespace kaldi
