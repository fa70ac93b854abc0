// A generation of CMA-ES with active updates (Hansen, 2016), on a Cholesky factor in place of
// eigenvectors (Krause, Arbonès and Igel, 2016).
//
// A group works on one run: a block on a GPU, or one thread on the CPU. Each number is made by one
// thread in one order, so both give the same bits. A group has
//   ForEach(count, f), ForEachCell(rows, cols, f), Once(f)   after which all wait;
//   Any(count, f)                                            likewise, and all get the answer;
//   Multiply(product), DrawNormals(key, subsequence, count, normals)   likewise.
#pragma once

#include "cudamatrix/swarm/ops/cma-state.h"

namespace kaldi::internal::swarm {

enum class ProductForm {
  kMean,    ///< result(0, c) = the sum of weights[k] * b(k, c).
  kSteps,   ///< result(r, c) = the sum of a(r, k) * (weights[k] * b(k, c)).
  kSquares  ///< The same with b(k, first_row + r) as a(r, k), added to keep * start(first_row + r,
            ///< c).
};

/// Its sums are fused multiply-adds in the order of k. They leave out the terms that `b` lacks, and
/// the result has only the columns that `start` has. If `b` is a triangle, `depth` has whole quads,
/// and with kSquares so has `rows`.
template <ProductForm kForm>
struct GroupProduct {
  QuadRows result, b;
  const double* weights;
  int32 rows, depth;
  QuadRows a_or_start{nullptr, 0};
  double keep = 0;
  int32 first_row = 0;

  CUMATRIX_HOST_DEVICE int32 FirstCol(int32 row) const {
    return a_or_start.FirstCol(first_row + row);
  }
  CUMATRIX_HOST_DEVICE int32 DepthAt(int32 col) const {
    const int32 end = (col & -kQuad) + kQuad;
    return b.is_triangle && end < depth ? end : depth;
  }
};

CUMATRIX_HOST_DEVICE double SquaredLength(const double* x, int32 count) {
  double lanes[kQuad] = {};
  const int32 whole = count & -kQuad;
  for (int32 i = 0; i < whole; i += kQuad) {
    CUMATRIX_UNROLL
    for (int32 l = 0; l < kQuad; ++l) lanes[l] = portable::Fma(x[i + l], x[i + l], lanes[l]);
  }
  for (int32 i = whole; i < count; ++i) lanes[0] = portable::Fma(x[i], x[i], lanes[0]);
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

template <class ThreadGroup>
class CmaRun {
 public:
  /// `row` and `matrices` are the run's, or copies. `place` is its place among the active runs.
  CUMATRIX_HOST_DEVICE CmaRun(const ThreadGroup& group, const CmaWork& work, int32 place,
                              double* row, double* matrices)
      : group_(group),
        work_(work),
        at_(work.layout),
        place_(place),
        row_(row),
        matrices_(matrices),
        header_(*reinterpret_cast<CmaHeader*>(row)) {}

  /// The run has not ended.
  CUMATRIX_HOST_DEVICE void Advance() const {
    if (work_.values != nullptr) {
      Rank();
      MoveMean();
      group_.Once([&] { Judge(); });
      AdaptShape();
      const bool is_sound = header_.is_due_for_factor == 0 || Factor();
      if (!(LimitDeviations() && is_sound)) {
        return group_.Once([&] {
          if (IsRunning()) End(is_sound);
        });
      }
    } else if (header_.generation == 0) {
      group_.ForEach(at_.dim, [&](int32 i) {
        OnDiagonal(Covariance(), i) = OnDiagonal(Factors(), i) = row_[at_.roots + i] = 1;
      });
    }
    if (IsRunning()) Draw();
  }

 private:
  CUMATRIX_HOST_DEVICE bool IsRunning() const { return header_.status == CmaHeader::kRunning; }
  CUMATRIX_HOST_DEVICE QuadRows RowsAt(int32 place) const { return {row_ + place, at_.width}; }
  CUMATRIX_HOST_DEVICE QuadRows Covariance() const { return {matrices_, at_.width, true}; }
  CUMATRIX_HOST_DEVICE QuadRows Factors() const {
    return {matrices_ + at_.matrix_size, at_.width, true};
  }
  CUMATRIX_HOST_DEVICE double& OnDiagonal(const QuadRows& matrix, int32 i) const {
    return matrix[at_.is_diagonal ? 0 : i][i];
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
  CUMATRIX_HOST_DEVICE double CoordinateOf(int32 k, int32 i) const {
    return RangeOf(i).Folded(Moved(i, RowsAt(at_.steps)[k][i]));
  }

  CUMATRIX_HOST_DEVICE void Draw() const {
    const QuadRows normals = RowsAt(at_.normals), steps = RowsAt(at_.steps), factor = Factors();
    group_.DrawNormals(work_.key + work_.active[place_], static_cast<uint64>(header_.generation),
                       at_.population * at_.width, normals.data);
    if (at_.is_diagonal) {
      group_.ForEachCell(at_.population, at_.width,
                         [&](int32 k, int32 i) { steps[k][i] = normals[k][i] * factor.data[i]; });
    } else {
      group_.Multiply(GroupProduct<ProductForm::kSteps>{steps, factor, row_ + at_.roots,
                                                        at_.population, at_.width, normals});
    }
    double* points = work_.points + int64{place_} * at_.population * at_.dim;
    group_.ForEachCell(at_.population, at_.dim,
                       [&](int32 k, int32 i) { points[k * at_.dim + i] = CoordinateOf(k, i); });
  }

  /// Of equal keys, the earlier point ranks first.
  CUMATRIX_HOST_DEVICE void Rank() const {
    double* keys = row_ + at_.keys;
    const double* values = work_.values + int64{place_} * at_.population;
    group_.ForEach(at_.population, [&](int32 k) {
      keys[k] = std::abs(values[k]) < portable::kInfinity<double> ? values[k] + 0
                                                                  : portable::kInfinity<double>;
    });
    group_.ForEach(at_.population, [&](int32 k) {
      const double key = keys[k];
      int32 rank = 0;
      for (int32 other = 0; other < at_.population; ++other)
        rank += (keys[other] < key) | ((keys[other] == key) & (other < k));
      row_[at_.sorted_keys + rank] = keys[k];
      if (rank == 0) header_.leader = k;
      // A bad step counts as one of the usual length, which keeps the covariance positive.
      const double weight = work_.weights[rank];
      const double share =
          weight < 0 ? at_.dim / SquaredLength(RowsAt(at_.normals)[k], at_.dim) : 1;
      row_[at_.mean_weights + k] = weight < 0 ? 0 : weight;
      row_[at_.shape_weights + k + 1] = work_.rates.rank_many * weight * share;
    });
  }

  CUMATRIX_HOST_DEVICE bool HasNewBest() const {
    return row_[at_.sorted_keys] < header_.best_key || work_.rules.forgets;
  }

  CUMATRIX_HOST_DEVICE void MoveMean() const {
    const auto average = [&](int32 rows, int32 mean) {
      group_.Multiply(GroupProduct<ProductForm::kMean>{RowsAt(mean), RowsAt(rows),
                                                       row_ + at_.mean_weights, 1, at_.population});
    };
    average(at_.steps, at_.mean_step);
    average(at_.normals, at_.mean_normal);
    if (HasNewBest()) {
      const auto leader = static_cast<int32>(header_.leader);
      group_.ForEach(at_.dim, [&](int32 i) { row_[at_.best + i] = CoordinateOf(leader, i); });
    }
    const CmaRates& rates = work_.rates;
    group_.ForEach(at_.dim, [&](int32 i) {
      row_[at_.mean + i] = Moved(i, row_[at_.mean_step + i]);
      row_[at_.step_path + i] = (1 - rates.step_rate) * row_[at_.step_path + i] +
                                rates.step_gain * row_[at_.mean_normal + i];
    });
  }

  CUMATRIX_HOST_DEVICE void Judge() const {
    const double* sorted = row_ + at_.sorted_keys;
    const double lowest = sorted[0], typical = sorted[(at_.population + 1) / 4];
    if (header_.generation++ == 0) header_.first_worst = sorted[at_.population - 1];
    if (HasNewBest()) {
      header_.best_key = lowest;
      header_.best_generation = header_.generation;
    }
    const auto generation = static_cast<uint32>(static_cast<uint64>(header_.generation));
    header_.is_due_for_factor = generation % work_.rates.generations_to_factor == 0;
    AdaptStepSize();
    if (lowest < header_.window_low) header_.window_low = lowest;
    if (typical > header_.window_high) header_.window_high = typical;
    header_.window_sum += typical < portable::kInfinity<double> ? typical : lowest;
    if (generation % work_.rules.window == 0) JudgeWindow();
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
    const double squared = SquaredLength(row_ + at_.step_path, at_.dim);
    const double change =
        rates.step_response * (std::sqrt(squared) * rates.inverse_of_usual_length - 1);
    header_.step_size *= portable::Exp(change < 1 ? change : 1.0);
    const double unfilled = header_.path_unfilled * (1 - rates.step_rate) * (1 - rates.step_rate);
    header_.path_unfilled = unfilled < 1e-20 ? 0 : unfilled;
    header_.is_path_short = squared < (1 - unfilled) * rates.longest_squared_path;
    row_[at_.shape_weights] = rates.rank_one;
  }

  CUMATRIX_HOST_DEVICE void AdaptShape() const {
    const CmaRates& rates = work_.rates;
    const double rate = rates.shape_rate, gain = header_.is_path_short * rates.shape_gain;
    const QuadRows steps = RowsAt(at_.shape_path), covariance = Covariance();
    const double* weights = row_ + at_.shape_weights;
    group_.ForEach(at_.dim, [&](int32 i) {
      steps[0][i] = (1 - rate) * steps[0][i] + gain * row_[at_.mean_step + i];
    });
    const double keep = 1 - rates.rank_many * rates.sum_of_weights -
                        rates.rank_one * (1 - (1 - header_.is_path_short) * rate * (2 - rate));
    if (!at_.is_diagonal) {
      return group_.Multiply(GroupProduct<ProductForm::kSquares>{
          covariance, steps, weights, at_.width, at_.population + 1, covariance, keep});
    }
    double* variances = covariance.data;
    group_.ForEach(at_.dim, [&](int32 i) { variances[i] *= keep; });
    for (int32 k = 0; k <= at_.population; ++k) {
      const double *step = steps[k], weight = weights[k];
      group_.ForEach(at_.dim, [&](int32 i) {
        variances[i] = portable::Fma(weight * step[i], step[i], variances[i]);
      });
    }
  }

  /// False if the covariance has become singular.
  CUMATRIX_HOST_DEVICE bool Factor() const {
    const QuadRows factor = Factors(), covariance = Covariance();
    if (at_.is_diagonal) {
      return !group_.Any(at_.dim, [&](int32 i) {
        const double variance = covariance.data[i];
        factor.data[i] = std::sqrt(variance > 0 ? variance : 0.0);
        return !(variance > 0);
      });
    }
    for (int32 first = 0; first < at_.dim; first += kQuad) {
      group_.Multiply(GroupProduct<ProductForm::kSquares>{
          RowsAt(at_.pivot_rows), factor, row_ + at_.pivots, kQuad, first, covariance, 1, first});
      EliminatePivotRows(first);
    }
    return !group_.Any(at_.dim, [&](int32 i) {
      const bool is_sound = factor[i][i] > 1e-15 * covariance[i][i];
      row_[at_.roots + i] = is_sound ? std::sqrt(-row_[at_.pivots + i]) : 0;
      return !is_sound;
    });
  }

  /// Every thread eliminates their first quad of columns for itself, and then its own columns.
  CUMATRIX_HOST_DEVICE void EliminatePivotRows(int32 first) const {
    const QuadRows rest = RowsAt(at_.pivot_rows), factor = Factors();
    double corner[kQuad][kQuad], shares[kQuad][kQuad], pivots[kQuad];
    CUMATRIX_UNROLL
    for (int32 r = 0; r < kQuad; ++r) {
      CUMATRIX_UNROLL
      for (int32 c = r; c < kQuad; ++c) {
        corner[r][c] = rest[r][first + c];
        CUMATRIX_UNROLL
        for (int32 p = 0; p < r; ++p)
          corner[r][c] = portable::Fma(shares[p][r], corner[p][c], corner[r][c]);
      }
      pivots[r] = -(1 / (corner[r][r] > 0 ? corner[r][r] : 1.0));
      CUMATRIX_UNROLL
      for (int32 c = r + 1; c < kQuad; ++c) shares[r][c] = corner[r][c] * pivots[r];
    }
    group_.Once([&] {
      CUMATRIX_UNROLL
      for (int32 r = 0; r < kQuad; ++r) row_[at_.pivots + first + r] = pivots[r];
    });
    group_.ForEach(at_.width - first, [&](int32 j) {
      double column[kQuad];
      CUMATRIX_UNROLL
      for (int32 r = 0; r < kQuad; ++r) {
        column[r] = rest[r][first + j];
        CUMATRIX_UNROLL
        for (int32 p = 0; p < r; ++p) column[r] = portable::Fma(shares[p][r], column[p], column[r]);
        factor[first + r][first + j] = j < r ? 0 : column[r];
      }
    });
  }

  /// Keeps each deviation below a third of its range, and an integer's high enough to leave its
  /// value. Returns whether the run can still move.
  CUMATRIX_HOST_DEVICE bool LimitDeviations() const {
    return group_.Any(at_.dim, [&](int32 i) {
      const FoldedRange range = RangeOf(i);
      const double variance = OnDiagonal(Covariance(), i);
      const double unit = header_.step_size * std::sqrt(variance > 0 ? variance : 0.0);
      const double deviation = unit * row_[at_.scale + i];
      const double allowed = Range<double>{range.is_integer ? work_.rates.least_of_integer : 0,
                                           range.Width() * (1.0 / 3)}
                                 .Clamp(deviation);
      if (allowed != deviation && unit > 0) row_[at_.scale + i] = allowed / unit;
      return allowed >
             work_.rules.resolution * (std::abs(row_[at_.mean + i]) + 1e-3 * range.Width());
    });
  }

  const ThreadGroup& group_;
  const CmaWork& work_;
  const CmaLayout& at_;
  const int32 place_;
  double *const row_, *const matrices_;
  CmaHeader& header_;
};

}  // namespace kaldi::internal::swarm
