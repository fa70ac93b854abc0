#include "cudamatrix/assignment/standard-form.h"

#include <algorithm>

#include "cudamatrix/assignment/fixed-point.h"

namespace kaldi::internal::assign {

StandardForm::StandardForm(const char* call, int32 given_rows, int32 given_cols,
                           const AssignmentOptions& options)
    : rows(std::min(given_rows, given_cols)),
      cols(std::max(given_rows, given_cols)),
      transposes(given_rows > given_cols),
      maximises(options.goal == AssignmentGoal::kMaximize),
      limit(options.cost_limit ? *options.cost_limit * (maximises ? -1 : 1) : kInfinity<double>) {
  constexpr int32 kLongestSide = 1 << 29;
  if (rows < 0 || cols > kLongestSide)
    CUMATRIX_THROW << call << ": a side may be 0 to 2^29, not " << (rows < 0 ? rows : cols);
  if (limit != kInfinity<double> && !(std::abs(limit) <= 1e290)) {
    CUMATRIX_THROW << "the cost limit must be at most 1e290 in size, or "
                   << (maximises ? "-inf" : "inf") << " for none, not " << *options.cost_limit;
  }
  if (!(options.time_limit >= 0))
    CUMATRIX_THROW << "the time limit must be 0 or more, not " << options.time_limit;
}

Assignment StandardForm::Unmatched(AssignmentStatus status) const {
  return {status, 0, std::vector<int32>(rows, -1), std::vector<double>(rows),
          std::vector<double>(cols)};
}

void StandardForm::KeepPairsBelowLimit(std::span<const double> chosen, Assignment* answer) const {
  constexpr int kLeastUnit = -1074;
  FixedPoint<34> total;
  for (int32 row = 0; row < rows; ++row) {
    if (chosen[row] >= limit) answer->columns[row] = -1;
    if (answer->columns[row] >= 0) total = total + FixedPoint<34>(chosen[row], kLeastUnit);
  }
  answer->cost = total.Rounded(kLeastUnit);
}

void StandardForm::Restore(Assignment* answer) const {
  if (transposes) {
    std::vector<int32> columns(cols, -1);
    for (int32 col = 0; col < rows; ++col) {
      if (answer->columns[col] >= 0) columns[answer->columns[col]] = col;
    }
    answer->columns = std::move(columns);
    answer->row_duals.swap(answer->col_duals);
    answer->bottleneck_rows.swap(answer->bottleneck_cols);
  }
  if (answer->status == AssignmentStatus::kOptimal && std::isinf(answer->cost))
    answer->status = AssignmentStatus::kOverflow;
  if (!maximises) return;
  answer->cost = 0 - answer->cost;
  for (double& dual : answer->row_duals) dual = 0 - dual;
  for (double& dual : answer->col_duals) dual = 0 - dual;
}

void StandardForm::ThrowInvalid(int64 row, int64 col, double cost) {
  CUMATRIX_THROW << "the cost in row " << row + 1 << ", column " << col + 1 << " is "
                 << (std::isnan(cost) ? "NaN" : "-inf")
                 << "; a cost is a number, or inf for a forbidden pair";
}

}  // namespace kaldi::internal::assign
