// Linear assignment by shortest augmenting paths, as a group program. The duals and distances are
// in double, and nothing is compared with a tolerance.
#pragma once

#include "cudamatrix/assignment/ops/loops.h"
#include "cudamatrix/assignment/ops/minima.h"
#include "cudamatrix/assignment/ops/status.h"

namespace kaldi::internal::assign {

/// The size of a finite cost, 0 for a forbidden pair, and infinity for NaN or minus infinity.
CUMATRIX_HOST_DEVICE double SizeOfCost(double cost) {
  const double size = cost == kInfinity<double> ? 0 : std::abs(cost);
  return size == size ? size : kInfinity<double>;  // NOLINT(bugprone-narrowing-conversions)
}

/// What costs up to this size are multiplied by, so that sums along a path do not overflow.
CUMATRIX_HOST_DEVICE double ScaleOfCosts(double largest) { return largest > 0x1p960 ? 0x1p-64 : 1; }

struct Outcome {
  double cost;
  AssignmentStatus status;
  double hiding_term = 0;  ///< See FindHidingTerms.
};

/// Where a batch's answers go: a row of each for every matrix.
struct Matchings {
  Stack<int32> columns;
  Stack<double> u, v;
  Stack<Outcome> outcomes;

  Matchings operator[](Selection chosen) const {
    return {columns[chosen], u[chosen], v[chosen], outcomes[chosen]};
  }
};

/// Where a search stopped at the end of a stint.
struct alignas(16) Bookmark {
  int32 surveyed = 0;   ///< Rows.
  int32 root = 0;       ///< The row to match next.
  int32 row = -1;       ///< The one that its search has reached, if that has begun,
  double distance = 0;  ///< and how far away that is.
  double scale = 1;
};

/// The work on one matrix, which has no more rows than columns.
template <class Real, class ThreadGroup>
class PathSearch {
 public:
  CUMATRIX_HOST_DEVICE PathSearch(ThreadGroup group, const Real* costs, int64 stride, int32 rows,
                                  int32 cols, char* scratch)
      : group_(group),
        costs_(costs),
        stride_(stride),
        rows_(rows),
        cols_(cols),
        bookmark_(reinterpret_cast<Bookmark*>(scratch)),
        distance_(reinterpret_cast<double*>(bookmark_ + 1)),
        v_(distance_ + cols),
        u_(v_ + cols),
        reached_from_(reinterpret_cast<int32*>(u_ + rows)),
        rank_(reached_from_ + cols),
        row_of_(rank_ + cols),
        col_of_(row_of_ + cols) {}

  /// `guess` is null, or column duals to start a square matrix from. False if the stint ended
  /// first.
  CUMATRIX_HOST_DEVICE bool Solve(const double* guess, Stint stint, AssignmentStatus* status) {
    Bookmark from;
    if (stint.resumes) {
      from = *bookmark_;
      group_.Once([] {});  // All have read it before the next is written.
    }
    steps_left_ = stint.steps;
    scale_ = from.scale;
    if (from.surveyed < rows_) {
      if (!SurveyColumns(from.surveyed)) return false;
      const double largest = LargestSurveyed();
      *status = AssignmentStatus::kInvalid;
      if (largest == kInfinity<double>) return true;
      scale_ = ScaleOfCosts(largest);
      Start(guess);
    }
    for (int32 root = from.root; root < rows_; ++root) {
      if (col_of_[root] >= 0) continue;
      const Search search = Augment(root, from.row < 0 ? root : from.row, from.distance);
      *status = AssignmentStatus::kInfeasible;
      if (search != Search::kMatched) return search == Search::kStuck;
      from = {};
    }
    *status = AssignmentStatus::kOptimal;
    return true;
  }

  CUMATRIX_HOST_DEVICE void Report(AssignmentStatus status, const Matchings& answers, int32 item) {
    const bool is_solved = status == AssignmentStatus::kOptimal;
    group_.ForEach(cols_, [&](int32 n) {
      answers.v(item, 0, n) = is_solved ? v_[n] / scale_ : 0;
      if (n >= rows_) return;
      answers.u(item, 0, n) = is_solved ? u_[n] / scale_ : 0;
      answers.columns(item, 0, n) = is_solved ? col_of_[n] : -1;
      distance_[n] = is_solved ? Row(n)[col_of_[n]] * scale_ : 0;
    });
    group_.Once([&] {
      double cost = 0;
      for (int32 row = 0; row < rows_; ++row) cost += distance_[row];
      cost /= scale_;
      const bool fits = std::abs(cost) < kInfinity<double>;
      *answers.outcomes.Row(item) = {cost, fits ? status : AssignmentStatus::kOverflow};
    });
  }

 private:
  enum class Search { kMatched, kStuck, kPaused };

  // Of equally near columns the search takes a free one, which ends it, and then the lowest.
  static constexpr int32 kTaken = 1 << 30, kClosed = INT32_MAX;

  CUMATRIX_HOST_DEVICE const Real* Row(int32 row) const { return costs_ + row * stride_; }

  CUMATRIX_HOST_DEVICE void Pause(const Bookmark& here) const {
    group_.Once([&] { *bookmark_ = here; });
  }

  /// Finds each column's least cost and its row, and the largest size of its costs.
  CUMATRIX_HOST_DEVICE bool SurveyColumns(int32 first_row) {
    group_.ForEach(first_row == 0 ? cols_ : 0, [&](int32 col) {
      v_[col] = kInfinity<double>;
      reached_from_[col] = row_of_[col] = -1;
      distance_[col] = 0;
      if (col < rows_) col_of_[col] = -1;
    });
    const int32 count = rows_ - first_row < steps_left_ ? rows_ - first_row : steps_left_;
    const int32 end = first_row + count;
    for (int32 row = first_row; row < end; ++row) {
      group_.Scan(Row(row), cols_, [*this, row](int32 col, double cost) {
        const double known = SizeOfCost(cost);
        const double largest = distance_[col], least = v_[col];
        const int32 best_row = reached_from_[col];
        distance_[col] = known > largest ? known : largest;
        reached_from_[col] = cost < least ? row : best_row;
        v_[col] = cost < least ? cost : least;
      });
    }
    steps_left_ -= count;
    if (end < rows_) Pause({end});
    return end == rows_;
  }

  /// The largest size of a finite cost, or infinity if a cost is NaN or minus infinity.
  CUMATRIX_HOST_DEVICE double LargestSurveyed() const {
    const auto negated = [](int32 col, double size) { return Candidate{-size, col}; };
    return -group_.Least(distance_, cols_, negated).value;
  }

  /// A column that may stay free needs a dual of 0. Otherwise any will do, and the least cost gives
  /// many columns their row at once.
  CUMATRIX_HOST_DEVICE void Start(const double* guess) {
    const bool is_square = rows_ == cols_;
    group_.Once([&] {
      for (int32 col = 0; is_square && guess == nullptr && col < cols_; ++col) {
        const int32 row = reached_from_[col];
        if (row < 0 || col_of_[row] >= 0) continue;
        col_of_[row] = col;
        row_of_[col] = row;
      }
    });
    group_.ForEach(cols_, [&](int32 col) {
      const double dual = guess != nullptr ? guess[col] : v_[col];
      v_[col] = is_square && std::abs(dual) < kInfinity<double> ? dual * scale_ : 0;
      if (col < rows_) u_[col] = 0;
      Reopen(col);
    });
  }

  CUMATRIX_HOST_DEVICE void Reopen(int32 col) const {
    distance_[col] = kInfinity<double>;
    rank_[col] = row_of_[col] < 0 ? col : col + kTaken;
  }

  /// Dijkstra's search from a free row to a free column. Each step closes a column, so it ends.
  CUMATRIX_HOST_DEVICE Search Augment(int32 root, int32 row, double distance) {
    Candidate nearest{distance, 0};
    for (;;) {
      if (--steps_left_ < 0) {
        Pause({rows_, root, row, nearest.value, scale_});
        return Search::kPaused;
      }
      nearest = Relax(row, nearest.value - u_[row]);
      if (nearest.value == kInfinity<double>) return Search::kStuck;
      if (nearest.rank < kTaken) break;
      const int32 col = nearest.rank - kTaken;
      if (group_.Owns(col)) rank_[col] = kClosed;
      row = row_of_[col];
    }
    group_.ForEach(cols_, [*this, nearest](int32 col) {
      if (rank_[col] == kClosed) {
        const double lead = nearest.value - distance_[col];
        v_[col] -= lead;
        u_[row_of_[col]] += lead;
      }
      Reopen(col);
    });
    group_.Once([&] {
      u_[root] = nearest.value;
      rank_[nearest.rank] += kTaken;
      for (int32 col = nearest.rank; col >= 0;) {
        const int32 taker = reached_from_[col], released = col_of_[taker];
        row_of_[col] = taker;
        col_of_[taker] = col;
        col = released;
      }
    });
    return Search::kMatched;
  }

  CUMATRIX_HOST_DEVICE Candidate Relax(int32 row, double base) const {
    return group_.Least(Row(row), cols_, [*this, row, base](int32 col, double cost) {
      const int32 rank = rank_[col];
      const double known = distance_[col], through_row = (cost * scale_ - v_[col]) + base;
      const bool is_nearer = (rank != kClosed) & (through_row < known);
      if (is_nearer) {
        distance_[col] = through_row;
        reached_from_[col] = row;
      }
      const double distance = is_nearer ? through_row : known;
      return Candidate{rank == kClosed ? kInfinity<double> : distance, rank};
    });
  }

  ThreadGroup group_;
  const Real* costs_;
  int64 stride_;
  int32 rows_, cols_;
  double scale_ = 1;
  int32 steps_left_ = 0;
  Bookmark* bookmark_;
  double *distance_, *v_, *u_;
  int32 *reached_from_, *rank_, *row_of_, *col_of_;
};

template <class Real>
struct MatchEach {
  static constexpr const char* kName = "linear assignment";
  Stack<Real> costs;
  int32 rows, cols;
  bool starts_from_v;
  Matchings answers;

  GroupShape Shape(int32 count) const {
    const size_t bytes = sizeof(Bookmark) + (2 * sizeof(double) + 3 * sizeof(int32)) * cols +
                         (sizeof(double) + sizeof(int32)) * rows;
    // The survey, and then a search from each row through all that were matched before it.
    return {count, cols, bytes, rows + int64{rows} * (rows + 1) / 2};
  }

  template <class ThreadGroup>
  CUMATRIX_HOST_DEVICE bool operator()(ThreadGroup group, int32 item, char* scratch,
                                       Stint stint) const {
    PathSearch<Real, ThreadGroup> search(group, costs.Row(item), costs.stride, rows, cols, scratch);
    AssignmentStatus status{};
    if (!search.Solve(starts_from_v ? answers.v.Row(item) : nullptr, stint, &status)) return false;
    search.Report(status, answers, item);
    return true;
  }
};

/// A cost to minimise. When maximising, either infinity forbids a pair.
template <class Real>
CUMATRIX_HOST_DEVICE Real StandardCost(Real x, bool maximises) {
  return maximises && x != kInfinity<Real> ? -x : x;
}

/// Makes a matrix one that MatchEach takes. A pair that is cut down to the limit stands for none.
template <class Real, class Held>
struct Standardise {
  Stack<Real> given;
  Stack<Held> standard;
  bool transposes, maximises;
  Held limit;

  CUMATRIX_HOST_DEVICE void operator()(int32 slice, int32 row, int32 col) const {
    const Held cost =
        StandardCost(transposes ? given(slice, col, row) : given(slice, row, col), maximises);
    standard(slice, row, col) = cost > limit ? limit : cost;
  }
};

template <class Real>
struct ReadChosen {
  Stack<Real> costs;
  Stack<int32> columns;
  Stack<double> chosen;

  CUMATRIX_HOST_DEVICE void operator()(int32 slice, int32 /*zero*/, int32 row) const {
    const int32 col = columns(slice, 0, row);
    chosen(slice, 0, row) = col < 0 ? 0 : costs(slice, row, col);
  }
};

}  // namespace kaldi::internal::assign
