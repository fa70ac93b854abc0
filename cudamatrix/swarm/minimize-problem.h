// What Minimize is asked, and what it answers.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cudamatrix/expr/formula.h"
#include "cudamatrix/swarm/swarm-search.h"

namespace kaldi {

/// It has one of `formula`, `objective`, `function` and `answers`, and constraints of any kinds.
template <class Real>
struct MinimizeProblem : SwarmProblem<Real> {
  std::string formula;
  /// The names of the dimensions in formulas. With none, the variables are one vector, x.
  std::vector<std::string> variables;
  expr::Bindings data;  ///< The numbers and vectors that formulas name.

  /// Such as "a + b <= 1; a * b == 0.1".
  std::string constraints;
  /// They give the values that must be at most 0, and those that must be 0. They run on the host,
  /// in the calling thread.
  std::function<std::vector<double>(const VectorBase<Real>&point)> inequalities, equalities;

  /// For a model that finds its constraints with its value. It resizes `answers` to a row for each
  /// point: the value, then what must be at most 0, and last `num_equalities` that must be 0.
  /// If it throws after that, the rows that do not start with NaN still count.
  std::function<void(const MatrixBase<Real>& points, Matrix<double>* answers)> answers;
  int32 num_equalities = 0;

  /// By how much a feasible point may miss each constraint.
  double constraint_tolerance = sizeof(Real) == sizeof(float) ? 1e-5 : 1e-9;
  std::vector<int32> integers;  ///< The dimensions, from 0, that take only whole numbers.
};

enum class MinimizeMethod { kAuto, kCma, kSwarm };

/// The names are auto, cma and swarm. An unknown name throws.
std::string MinimizeMethodName(MinimizeMethod method);
MinimizeMethod ParseMinimizeMethod(const std::string& name);

struct MinimizeOptions {
  /// By default it is kSwarm if `swarm` is set, and otherwise that of the checkpoint. With neither
  /// it is kAuto, unless a limit counts iterations and `runs` and `population` are left alone.
  std::optional<MinimizeMethod> method = {};
  std::optional<SwarmOptions> swarm = {};  ///< Its own seed must be left at 0.

  int32 runs = 1;  ///< How many runs of CMA-ES go side by side.
  /// The size of every run's population. With 0, restarts try both small and large ones.
  int32 population = 0;

  SwarmLimits limits = {};  ///< They may differ from the checkpoint's.
  /// By default the checkpoint's, or else a fresh one.
  std::optional<uint64> seed = {};
  CheckpointOptions checkpoint = {};
  /// They share the evaluations, or whole swarms or runs, and each gets the result of one process.
  Communicator ranks = {};
};

template <class Real>
struct MinimizeResult : SwarmResult<Real> {
  /// If not, the best point is the one that misses the constraints by the least in all.
  bool feasible = true;
  double violation = 0;  ///< That sum, or 0 if it is feasible.
  /// Whether a search came to rest at the best point, by its own tolerances.
  bool converged = false;
  /// The independent starts that have ended, and how many of them ended at the best point.
  int64 starts = 0, agreeing_starts = 0;
  /// The best value of each swarm, or of the whole search. It is infinite if none was feasible.
  std::vector<Real> swarm_values;
  MinimizeMethod method = MinimizeMethod::kAuto;
  uint64 seed = 0;
};

}  // namespace kaldi
