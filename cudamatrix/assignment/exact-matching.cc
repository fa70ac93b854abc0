#include "cudamatrix/assignment/exact-matching.h"

#include <algorithm>
#include <climits>
#include <queue>

#include "base/interruption.h"
#include "cudamatrix/assignment/fixed-point.h"

namespace kaldi::internal::assign {
namespace {

/// The pairs that the duals do not rule out, even allowing for their rounding. There are about two
/// for each row, unless rounding has indeed hidden something.
struct OpenPairs {
  struct Pair {
    int32 col;
    double cost;
  };

  OpenPairs(const CostRows& costs, double largest_term, const Assignment& answer)
      : of_row(costs.rows), cols(costs.cols) {
    // Each augmentation rounds each dual, and another matching may differ in every row.
    const double slack = 0x1p-50 * (costs.rows + 1.0) * (costs.rows + 1.0) * largest_term;
    int top = INT_MIN;
    for (int32 row = 0; row < costs.rows; ++row) {
      ThrowIfInterrupted();
      for (const auto& [cost, col] : costs.read(row)) {
        const double reduced = cost - answer.col_duals[col] - answer.row_duals[row];
        if (reduced > slack && col != answer.columns[row]) continue;
        of_row[row].push_back({static_cast<int32>(col), cost});
        if (cost == 0) continue;
        unit = std::min(unit, OddMultiple(cost).exponent);
        top = std::max(top, std::ilogb(cost));
      }
    }
    if (top != INT_MIN) bits = top - unit + static_cast<int>(std::bit_width(of_row.size())) + 6;
  }

  std::vector<std::vector<Pair>> of_row;
  int32 cols;
  int unit = 1024;  ///< Every cost is a multiple of 2^unit.
  int bits = 0;     ///< So many hold any distance, in such units.
};

/// Shortest augmenting paths over those pairs, with no rounding.
template <class Number>
class ExactSearch {
 public:
  explicit ExactSearch(const OpenPairs& pairs)
      : pairs_(pairs), columns_(pairs.cols), col_of_(pairs.of_row.size(), -1) {}

  void Improve(Assignment* answer) {
    Number given, best;
    for (int32 row = 0; row < std::ssize(col_of_); ++row) Augment(row);
    for (int32 row = 0; row < std::ssize(col_of_); ++row) {
      for (const auto& [col, cost] : pairs_.of_row[row]) {
        if (col == answer->columns[row]) given = given + Number(cost, pairs_.unit);
        if (col == col_of_[row]) best = best + Number(cost, pairs_.unit);
      }
    }
    if (best < given) answer->columns = col_of_;
    answer->cost = best.Rounded(pairs_.unit);
  }

 private:
  struct Column {
    Number dual;
    int32 row = -1;
    double cost = 0;  ///< Of the pair with that row.
    // Of the search from row `root`.
    int32 root = -1, reached_from = -1;
    double cost_from = 0;
    Number distance;
    bool is_closed = false;
  };

  struct Reach {
    Number distance;
    bool is_taken;
    int32 col;

    /// The queue gives the nearest first, and of equally near ones a free one.
    bool operator<(const Reach& other) const {
      if (distance != other.distance) return other.distance < distance;
      return std::pair(other.is_taken, other.col) < std::pair(is_taken, col);
    }
  };

  void Relax(int32 root, int32 row, const Number& base, std::priority_queue<Reach>* queue) {
    for (const auto& [col, cost] : pairs_.of_row[row]) {
      Column& column = columns_[col];
      const bool is_reached = column.root == root;
      if (is_reached && column.is_closed) continue;
      const Number distance = base + Number(cost, pairs_.unit) - column.dual;
      if (is_reached && !(distance < column.distance)) continue;
      column = {column.dual, column.row, column.cost, root, row, cost, distance, false};
      queue->push({distance, column.row >= 0, col});
    }
  }

  // The given matching is among the pairs, so a free column can always be reached.
  void Augment(int32 root) {
    ThrowIfInterrupted();
    std::priority_queue<Reach> queue;
    std::vector<int32> closed;
    for (Relax(root, root, {}, &queue); queue.top().is_taken;) {
      const int32 col = queue.top().col;
      queue.pop();
      Column& column = columns_[col];
      if (std::exchange(column.is_closed, true)) continue;
      closed.push_back(col);
      Relax(root, column.row, column.distance + column.dual - Number(column.cost, pairs_.unit),
            &queue);
    }
    const Reach end = queue.top();
    for (const int32 col : closed)
      columns_[col].dual = columns_[col].dual + columns_[col].distance - end.distance;
    for (int32 col = end.col; col >= 0;) {
      Column& column = columns_[col];
      column.row = column.reached_from;
      column.cost = column.cost_from;
      std::swap(col, col_of_[column.row]);
    }
  }

  const OpenPairs& pairs_;
  std::vector<Column> columns_;
  std::vector<int32> col_of_;
};

}  // namespace

void MakeExact(const CostRows& costs, double largest_term, Assignment* answer) {
  const OpenPairs pairs(costs, largest_term, *answer);
  if (pairs.bits <= 64 * 2) return ExactSearch<FixedPoint<2>>(pairs).Improve(answer);
  if (pairs.bits <= 64 * 4) return ExactSearch<FixedPoint<4>>(pairs).Improve(answer);
  ExactSearch<FixedPoint<34>>(pairs).Improve(answer);  // It spans every double.
}

}  // namespace kaldi::internal::assign
