// What runs of CMA-ES are given, and how each keeps its state in one row of doubles.
#pragma once

#include "cudamatrix/swarm/ops/motion.h"
#include "kernels/span.h"

namespace kaldi::internal::swarm {

/// A run searches the whole line, which is mirrored again and again onto the range. Near a bound
/// the map is a parabola, so that a minimum on the bound is a smooth one.
struct FoldedRange {
  static constexpr double kMarginShare = 0.05;

  Range<double> range;
  bool is_integer;

  /// Each integer gets an equal share, even at a bound.
  CUMATRIX_HOST_DEVICE double Slack() const { return is_integer ? 0.5 : 0.0; }
  CUMATRIX_HOST_DEVICE double Width() const { return range.upper - range.lower + 2 * Slack(); }

  CUMATRIX_HOST_DEVICE double Folded(double t) const {
    const double lower = range.lower - Slack(), upper = range.upper + Slack();
    const double margin = kMarginShare * Width();
    const double turns = (t - lower + margin) * (1 / (2 + 4 * kMarginShare)) / Width();
    const double along = std::abs(turns - std::rint(turns)) * (2 + 4 * kMarginShare);
    const double back = 1 + 2 * kMarginShare - along, nearer = along < back ? along : back;
    const double depth = Width() * (nearer < 2 * kMarginShare ? nearer * nearer / (4 * kMarginShare)
                                                              : nearer - kMarginShare);
    const double folded = along < back ? lower + depth : upper - depth;
    const double x = (t >= lower + margin) & (t <= upper - margin) ? t : folded;
    return range.Clamp(is_integer ? std::rint(x) + 0 : x);
  }
};

/// The constants of Hansen's tutorial (2016), for one size of population.
struct CmaRates {
  double effective_parents;
  double step_path, step_damping, mean_length;
  double shape_path, rank_one, rank_many, sum_of_weights;
  int32 generations_to_factor;
};

/// How a run is judged at the end of each window of generations.
struct CmaRules {
  int32 window, most_idle_windows;
  double most_generations;
  double value_tolerance, resolution;  ///< Both are relative.
  /// A run gives up once it is this many times further from `record` than its values vary.
  double record, hopeless_ratio;
  /// Whether its keys change their meaning, so that its best point is that of the last generation.
  bool forgets;
};

struct CmaHeader {
  static constexpr double kRunning = 0, kConverged = 1, kGaveUp = 2;

  double status, generation, step_size, best_key;
  double first_worst, window_low, window_high, window_sum, lowest_mark, idle_windows;
  // For one generation.
  double leader, is_path_short;
};

/// Places in a run's row. Its vectors and matrices are padded with zeros to `width` columns.
struct CmaLayout {
  /// Above it only the variances are learnt, since a full matrix would learn too slowly.
  static constexpr int32 kMostFullDim = 256;

  CmaLayout(int32 dimensions, int32 points)
      : dim(dimensions),
        width(static_cast<int32>(RoundUp(dim, kQuad))),
        population(points),
        is_diagonal(dim > kMostFullDim) {
    const auto take = [this](int64 count) { return (size += count) - count; };
    const int64 square = int64{is_diagonal ? 1 : dim} * width, list = RoundUp(points + 1, kQuad);
    best = take(width);
    mean = take(width);
    scale = take(width);
    step_path = take(width);
    covariance = take(square);
    factor = take(square);
    shape_path = take(width);
    saved_size = size;
    steps = take(int64{points} * width);
    normals = take(int64{points} * width);
    mean_step = take(width);
    mean_normal = take(width);
    keys = take(list);
    sorted_keys = take(list);
    mean_weights = take(list);
    shape_weights = take(list);
  }

  int32 dim, width, population;
  bool is_diagonal;
  int64 size = sizeof(CmaHeader) / sizeof(double);
  /// A point is mean + step_size * scale * step, and a step is normals * factor, which is upper
  /// triangular. The steps follow `shape_path`, so that they are one matrix with it.
  int64 best, mean, scale, step_path, covariance, factor, shape_path;
  int64 saved_size;  ///< What follows is drawn again from what comes before.
  int64 steps, normals, mean_step, mean_normal, keys, sorted_keys, mean_weights, shape_weights;
};

/// One call's work on the runs that `active` lists: to learn from the values of their points, and
/// to draw the next ones. The points of the i-th of them start at row i * population.
struct CmaWork {
  CmaLayout layout;
  CmaRates rates;
  CmaRules rules;
  uint64 key;
  const double *lower, *upper, *is_integer;
  const double* weights;  ///< By rank.
  double* rows;
  const int32* active;
  int32 num_active;
  double* points;

  const double* values = nullptr;  ///< Null only to draw.
  /// Gets each listed run's lowest key, or NaN for one that had ended.
  double* lowest = nullptr;
  /// The call does nothing but set `lowest` if a call of an earlier `turn` has reached the target.
  /// That one writes its turn, which is above 0, to `reached`.
  double target = 0, turn = 0;
  double* reached = nullptr;
};

}  // namespace kaldi::internal::swarm
