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
    const bool is_plain = (t >= lower + margin) & (t <= upper - margin);
    const double x = is_plain ? t : Mirrored((t - lower + margin) / Width(), lower, upper);
    return range.Clamp(is_integer ? std::rint(x) + 0 : x);
  }

 private:
  CUMATRIX_HOST_DEVICE double Mirrored(double widths, double lower, double upper) const {
    constexpr double kPeriod = 2 + 4 * kMarginShare;
    const double turns = widths * (1 / kPeriod);
    const double along = std::abs(turns - std::rint(turns)) * kPeriod, back = kPeriod / 2 - along;
    const double nearer = along < back ? along : back;
    const double depth = nearer < 2 * kMarginShare ? nearer * nearer * (1 / (4 * kMarginShare))
                                                   : nearer - kMarginShare;
    return along < back ? lower + depth * Width() : upper - depth * Width();
  }
};

/// The constants of Hansen's tutorial (2016), for one size of population.
struct CmaRates {
  /// Each path keeps 1 - rate of itself, and gains that multiple of the mean step.
  double step_rate, step_gain, shape_rate, shape_gain;
  double step_response, inverse_of_usual_length, longest_squared_path;
  double rank_one, rank_many, sum_of_weights;
  double least_of_integer;  ///< A deviation.
  uint32 generations_to_factor;
};

/// How a run is judged at the end of each window of generations.
struct CmaRules {
  uint32 window, most_idle_windows;
  double most_generations;
  double value_tolerance, resolution;  ///< Both are relative.
  /// A run gives up once it is this many times further from `record` than its values vary.
  double record, hopeless_ratio;
  /// Whether its keys change their meaning, so that its best point is that of the last generation.
  bool forgets;
};

/// What the host reads of a run, which starts its row.
struct CmaStanding {
  static constexpr double kRunning = 0, kConverged = 1, kGaveUp = 2;

  double status, generation, best_key, best_generation;
};

struct CmaHeader : CmaStanding {
  double step_size, path_unfilled;
  double first_worst, window_low, window_high, window_sum, lowest_mark, idle_windows;
  // For one generation.
  double leader, is_path_short, is_due_for_factor, spare;
};

/// A matrix whose rows have whole quads. If it is a triangle, a row has only the quads from the
/// diagonal on, and the columns before them must not be read.
struct QuadRows {
  double* data;
  int32 width;
  bool is_triangle = false;

  CUMATRIX_HOST_DEVICE static int32 TriangleSize(int32 width) {
    return width * (width + kQuad) / 2;
  }
  CUMATRIX_HOST_DEVICE int32 FirstCol(int32 row) const { return is_triangle ? row & -kQuad : 0; }
  CUMATRIX_HOST_DEVICE double* operator[](int32 row) const {
    const int32 skipped = FirstCol(row);
    return data + (row * (width - skipped) + skipped * (skipped + 2) / 2);
  }
};

/// Places in a run's row. Its vectors and matrices are padded with zeros to `width` columns.
struct CmaLayout {
  /// Above it only the variances are learnt, since a full matrix would learn too slowly.
  static constexpr int32 kMostFullDim = 256;
  /// The coordinates of a run's generation, so that every place is an int32.
  static constexpr int64 kMostCoordinates = int64{1} << 28;

  CmaLayout(int32 dimensions, int32 points)
      : dim(dimensions),
        width(static_cast<int32>(RoundUp(dim, kQuad))),
        population(points),
        is_diagonal(dim > kMostFullDim) {
    const auto take = [this](int32 count) { return (size += count) - count; };
    const auto list = static_cast<int32>(RoundUp(points + 1, kQuad));
    best = take(width);
    mean = take(width);
    scale = take(width);
    step_path = take(width);
    roots = take(width);
    shape_path = take(width);
    steps = take(points * width);
    normals = take(points * width);
    mean_step = take(width);
    mean_normal = take(width);
    pivot_rows = take(is_diagonal ? 0 : kQuad * width);
    pivots = take(width);
    keys = take(list);
    sorted_keys = take(list);
    mean_weights = take(list);
    shape_weights = take(list);
    matrix_size = is_diagonal ? width : QuadRows::TriangleSize(width);
    matrices = take(2 * matrix_size);
  }

  int32 dim, width, population;
  bool is_diagonal;
  int32 size = sizeof(CmaHeader) / sizeof(double);
  /// A point is mean + step_size * scale * step, and a step is (normals * roots) * factor. The
  /// factor's rows are those of an elimination, which `roots` scale, so that no
  /// square root waits for another. The steps follow `shape_path`, and are one matrix with it.
  int32 best, mean, scale, step_path, roots, shape_path;
  int32 steps, normals;  ///< They can be drawn again.
  /// These last only for a call.
  int32 mean_step, mean_normal, pivot_rows, pivots, keys, sorted_keys, mean_weights, shape_weights;
  int32 matrices, matrix_size;  ///< The covariance, and then its factor.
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
  /// log[1] is raised to at least the KeyOf each run's new best. If log[0], which the call before
  /// has set, reaches `target`, log[1] gets that and nothing else is done.
  uint64* log = nullptr;
  uint64 target = 0;

  CUMATRIX_HOST_DEVICE bool HasReachedTarget() const {
    return values != nullptr && log[0] >= target;
  }
};

}  // namespace kaldi::internal::swarm
