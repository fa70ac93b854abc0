// A generation of CMA-ES with active updates (Hansen, 2016), on a Cholesky factor in place of
// eigenvectors (Krause, Arbonès and Igel, 2016).
//
// A team works on one run: a block on a GPU, or one thread on the CPU. Each number is made by one
// thread in one order, so both give the same bits. A team has
//   ForEach(count, f), ForEachCell(rows, cols, f), Once(f)   after which all wait;
//   Any(count, f)                                            likewise, and all get the answer;
//   Multiply(product, a), DrawNormals(key, subsequence, count, normals)   likewise.
#pragma once

#include "cudamatrix/swarm/ops/cma-state.h"

namespace kaldi::internal::swarm {

/// result(r, c) = keep * start(r, c) + the sum of a(r, k) * b(k, c), by fused multiply-adds in the
/// order of k. Rows are `cols` apart, which is a multiple of four.
struct TeamProduct {
  enum Shape {
    kFull,
    kUpperFactor,  ///< b(k, c) is 0 for k > c.
    kUpperResult   ///< Quads left of the diagonal are skipped. The first row is row `diagonal`.
  };

  double* result;
  const double* b;
  int32 rows, cols, depth;
  Shape shape = kFull;
  const double* start = nullptr;
  double keep = 0;
  int32 diagonal = 0;

  CUMATRIX_HOST_DEVICE int32 FirstCol(int32 row) const {
    return shape == kUpperResult ? (diagonal + row) & -kQuad : 0;
  }
  CUMATRIX_HOST_DEVICE int32 DepthUpTo(int32 last_col) const {
    return shape == kUpperFactor && last_col < depth ? last_col + 1 : depth;
  }
};

CUMATRIX_HOST_DEVICE double SquaredLength(const double* x, int32 width) {
  double lanes[kQuad] = {};
  for (int32 i = 0; i < width; i += kQuad) {
    CUMATRIX_UNROLL
    for (int32 l = 0; l < kQuad; ++l) lanes[l] = portable::Fma(x[i + l], x[i + l], lanes[l]);
  }
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

template <class Team>
class CmaRun {
 public:
  /// `row` is the run's, or a copy of it. `place` is the run's place among the active ones.
  CUMATRIX_HOST_DEVICE CmaRun(const Team& team, const CmaWork& work, int32 place, double* row)
      : team_(team),
        work_(work),
        at_(work.layout),
        place_(place),
        row_(row),
        header_(*reinterpret_cast<CmaHeader*>(row)) {}

  CUMATRIX_HOST_DEVICE void Advance() const {
    if (work_.values != nullptr) {
      const double reached = *work_.reached;
      if (!IsRunning() || (reached > 0 && reached < work_.turn))
        return team_.Once([&] { work_.lowest[place_] = portable::kNan<double>; });
      Rank();
      MoveMean();
      team_.Once([&] { Judge(); });
      AdaptShape();
      const bool is_sound = !IsDueForFactor() || Factor(), is_moving = LimitDeviations();
      team_.Once([&] {
        if (IsRunning() && !(is_sound && is_moving)) End(is_sound);
      });
    }
    if (IsRunning()) Draw();
  }

 private:
  CUMATRIX_HOST_DEVICE bool IsRunning() const { return header_.status == CmaHeader::kRunning; }
  CUMATRIX_HOST_DEVICE bool IsDueForFactor() const {
    return static_cast<int64>(header_.generation) % work_.rates.generations_to_factor == 0;
  }
  /// To stand still on a plateau is not to converge.
  CUMATRIX_HOST_DEVICE void End(bool is_still) const {
    const bool has_gained = header_.best_key < header_.first_worst;
    header_.status = is_still && has_gained ? CmaHeader::kConverged : CmaHeader::kGaveUp;
  }

  CUMATRIX_HOST_DEVICE FoldedRange RangeOf(int32 i) const {
    return {{work_.lower[i], work_.upper[i]}, work_.is_integer[i] != 0};
  }
  CUMATRIX_HOST_DEVICE double Moved(int32 i, double step) const {
    return portable::Fma(header_.step_size * row_[at_.scale + i], step, row_[at_.mean + i]);
  }
  CUMATRIX_HOST_DEVICE double CoordinateOf(int64 k, int32 i) const {
    return RangeOf(i).Folded(Moved(i, row_[at_.steps + k * at_.width + i]));
  }

  CUMATRIX_HOST_DEVICE void Draw() const {
    double *normals = row_ + at_.normals, *steps = row_ + at_.steps;
    const int64 width = at_.width;
    team_.DrawNormals(work_.key + work_.active[place_], static_cast<uint64>(header_.generation),
                      at_.population * width, normals);
    team_.ForEachCell(at_.population, at_.width - at_.dim,
                      [&](int32 k, int32 i) { normals[k * width + at_.dim + i] = 0; });
    if (at_.is_diagonal) {
      team_.ForEachCell(at_.population, at_.width, [&](int32 k, int32 i) {
        steps[k * width + i] = normals[k * width + i] * row_[at_.factor + i];
      });
    } else {
      team_.Multiply(
          {steps, row_ + at_.factor, at_.population, at_.width, at_.dim, TeamProduct::kUpperFactor},
          [&](int32 k, int32 i) { return normals[k * width + i]; });
    }
    double* points = work_.points + int64{place_} * at_.population * at_.dim;
    team_.ForEachCell(at_.population, at_.dim, [&](int32 k, int32 i) {
      points[int64{k} * at_.dim + i] = CoordinateOf(k, i);
    });
  }

  /// Of equal keys, the earlier point ranks first.
  CUMATRIX_HOST_DEVICE void Rank() const {
    double* keys = row_ + at_.keys;
    const double* values = work_.values + int64{place_} * at_.population;
    team_.ForEach(at_.population, [&](int32 k) {
      keys[k] = std::abs(values[k]) < portable::kInfinity<double> ? values[k] + 0
                                                                  : portable::kInfinity<double>;
    });
    team_.ForEach(at_.population, [&](int32 k) {
      const double key = keys[k];
      int64 rank = 0;
      for (int64 other = 0; other < at_.population; ++other)
        rank += (keys[other] < key) | ((keys[other] == key) & (other < k));
      row_[at_.sorted_keys + rank] = key;
      if (rank == 0) header_.leader = k;
      // A bad step counts as one of the usual length, which keeps the covariance positive.
      const double weight = work_.weights[rank];
      const double* normals = row_ + at_.normals + int64{k} * at_.width;
      const double share = weight < 0 ? at_.dim / SquaredLength(normals, at_.width) : 1;
      row_[at_.mean_weights + k] = weight < 0 ? 0 : weight;
      row_[at_.shape_weights + k + 1] = work_.rates.rank_many * weight * share;
    });
  }

  CUMATRIX_HOST_DEVICE double PathGain(double rate) const {
    return std::sqrt(rate * (2 - rate) * work_.rates.effective_parents);
  }
  CUMATRIX_HOST_DEVICE bool HasNewBest() const {
    return row_[at_.sorted_keys] < header_.best_key || work_.rules.forgets;
  }

  CUMATRIX_HOST_DEVICE void MoveMean() const {
    const auto weight = [&](int32 /*row*/, int32 k) { return row_[at_.mean_weights + k]; };
    team_.Multiply({row_ + at_.mean_step, row_ + at_.steps, 1, at_.width, at_.population}, weight);
    team_.Multiply({row_ + at_.mean_normal, row_ + at_.normals, 1, at_.width, at_.population},
                   weight);
    if (HasNewBest()) {
      const auto leader = static_cast<int64>(header_.leader);
      team_.ForEach(at_.dim, [&](int32 i) { row_[at_.best + i] = CoordinateOf(leader, i); });
    }
    const double rate = work_.rates.step_path, gain = PathGain(rate);
    team_.ForEach(at_.dim, [&](int32 i) {
      row_[at_.mean + i] = Moved(i, row_[at_.mean_step + i]);
      row_[at_.step_path + i] =
          (1 - rate) * row_[at_.step_path + i] + gain * row_[at_.mean_normal + i];
    });
  }

  CUMATRIX_HOST_DEVICE void Judge() const {
    const double* sorted = row_ + at_.sorted_keys;
    const double lowest = sorted[0], typical = sorted[(at_.population + 1) / 4];
    work_.lowest[place_] = lowest;
    if (lowest <= work_.target) *work_.reached = work_.turn;
    if (HasNewBest()) header_.best_key = lowest;
    if (header_.generation++ == 0) header_.first_worst = sorted[at_.population - 1];
    AdaptStepSize();
    if (lowest < header_.window_low) header_.window_low = lowest;
    if (typical > header_.window_high) header_.window_high = typical;
    header_.window_sum += typical < portable::kInfinity<double> ? typical : lowest;
    if (static_cast<int64>(header_.generation) % work_.rules.window == 0) JudgeWindow();
  }

  CUMATRIX_HOST_DEVICE void JudgeWindow() const {
    const CmaRules& rules = work_.rules;
    const double low = header_.window_low, spread = header_.window_high - low;
    // Keys with penalties in them may well rise, but must come to vary less.
    const double mark = rules.forgets ? spread : header_.window_sum;
    const bool has_gained = mark < header_.lowest_mark;
    if (has_gained) header_.lowest_mark = mark;
    header_.idle_windows = has_gained ? 0 : header_.idle_windows + 1;
    if (spread <= rules.value_tolerance * std::abs(low)) {
      End(true);
    } else if (!(low < portable::kInfinity<double>) ||
               header_.idle_windows >= (rules.forgets ? 4 : 1) * rules.most_idle_windows ||
               header_.generation >= rules.most_generations ||
               low - rules.record > rules.hopeless_ratio * spread) {
      End(false);
    }
    header_.window_low = portable::kInfinity<double>;
    header_.window_high = -portable::kInfinity<double>;
    header_.window_sum = 0;
  }

  CUMATRIX_HOST_DEVICE void AdaptStepSize() const {
    const CmaRates& rates = work_.rates;
    const double squared = SquaredLength(row_ + at_.step_path, at_.width);
    const double change =
        rates.step_path / rates.step_damping * (std::sqrt(squared) / rates.mean_length - 1);
    header_.step_size *= portable::Exp(change < 1 ? change : 1.0);
    const double filled = 1 - portable::Exp(-2 * rates.step_path * header_.generation);
    header_.is_path_short = squared < filled * at_.dim * (2 + 4.0 / (at_.dim + 1));
    row_[at_.shape_weights] = rates.rank_one;
  }

  CUMATRIX_HOST_DEVICE void AdaptShape() const {
    const CmaRates& rates = work_.rates;
    const double rate = rates.shape_path, gain = header_.is_path_short * PathGain(rate);
    double *path = row_ + at_.shape_path, *covariance = row_ + at_.covariance;
    const double* weights = row_ + at_.shape_weights;
    const int64 width = at_.width;
    team_.ForEach(
        at_.dim, [&](int32 i) { path[i] = (1 - rate) * path[i] + gain * row_[at_.mean_step + i]; });
    const double keep = 1 - rates.rank_many * rates.sum_of_weights -
                        rates.rank_one * (1 - (1 - header_.is_path_short) * rate * (2 - rate));
    if (!at_.is_diagonal) {
      return team_.Multiply({covariance, path, at_.dim, at_.width, at_.population + 1,
                             TeamProduct::kUpperResult, covariance, keep},
                            [&](int32 i, int32 k) { return weights[k] * path[k * width + i]; });
    }
    team_.ForEach(at_.dim, [&](int32 i) { covariance[i] *= keep; });
    for (int32 k = 0; k <= at_.population; ++k) {
      const double *step = path + k * width, weight = weights[k];
      team_.ForEach(at_.dim, [&](int32 i) {
        covariance[i] = portable::Fma(weight * step[i], step[i], covariance[i]);
      });
    }
  }

  /// False if the covariance has become singular.
  CUMATRIX_HOST_DEVICE bool Factor() const {
    double *factor = row_ + at_.factor, *rest = row_ + at_.mean_step;
    const double* covariance = row_ + at_.covariance;
    if (at_.is_diagonal) {
      return !team_.Any(at_.dim, [&](int32 i) {
        factor[i] = std::sqrt(covariance[i] > 0 ? covariance[i] : 0.0);
        return !(covariance[i] > 0);
      });
    }
    for (int32 i = 0, width = at_.width; i < at_.dim; ++i) {
      team_.Multiply(
          {rest, factor, 1, width, i, TeamProduct::kUpperResult, covariance + i * width, 1, i},
          [&](int32 /*row*/, int32 k) { return -factor[k * width + i]; });
      if (!(rest[i] > 1e-15 * covariance[i * width + i])) return false;
      const double inverse = 1 / std::sqrt(rest[i]);
      team_.ForEach(width - i, [&](int32 j) { factor[i * width + i + j] = rest[i + j] * inverse; });
    }
    return true;
  }

  /// Keeps each deviation below a third of its range, and an integer's high enough to leave its
  /// value. Returns whether the run can still move.
  CUMATRIX_HOST_DEVICE bool LimitDeviations() const {
    const double share = work_.rates.effective_parents / at_.dim;
    const double least_of_integer = share < 0.2 ? share : 0.2;
    return team_.Any(at_.dim, [&](int32 i) {
      const FoldedRange range = RangeOf(i);
      const double variance = row_[at_.covariance + (at_.is_diagonal ? i : i * at_.width + i)];
      const double unit = header_.step_size * std::sqrt(variance > 0 ? variance : 0.0);
      const double deviation = unit * row_[at_.scale + i];
      const double allowed =
          Range<double>{range.is_integer ? least_of_integer : 0, range.Width() / 3}.Clamp(
              deviation);
      if (allowed != deviation && unit > 0) row_[at_.scale + i] = allowed / unit;
      return allowed >
             work_.rules.resolution * (std::abs(row_[at_.mean + i]) + 1e-3 * range.Width());
    });
  }

  const Team& team_;
  const CmaWork& work_;
  const CmaLayout& at_;
  const int32 place_;
  double* const row_;
  CmaHeader& header_;
};

}  // namespace kaldi::internal::swarm
