// Linear assignment where only some pairs are listed. Its memory grows with their number.
#include <algorithm>
#include <numeric>

#include "cudamatrix/assignment/bottleneck.h"
#include "cudamatrix/assignment/exact-matching.h"
#include "cudamatrix/assignment/large-matching.h"
#include "cudamatrix/assignment/ops/hiding-terms.h"
#include "cudamatrix/assignment/sparse-paths.h"
#include "cudamatrix/assignment/standard-form.h"
#include "cudamatrix/assignment/watch.h"
#include "cudamatrix/cu-sparse-class.h"
#include "matrix/sparse/csr.h"

namespace kaldi {
namespace internal::assign {
namespace {

/// Under a limit, each row gains a column of its own at that cost.
int32 ColumnsWithLimit(const StandardForm& form) {
  return form.cols + (form.HasLimit() ? form.rows : 0);
}

/// The entries of each row of the standard form, with their given values.
PairLists GroupedByRow(const SparseEntries& costs, const StandardForm& form) {
  return PairLists::Grouped(form.rows, ColumnsWithLimit(form), [&](const auto& add) {
    ThrowIfInterrupted();
    for (const auto& [row, col, value] : costs.entries) {
      if (row < 0 || row >= costs.rows || col < 0 || col >= costs.cols) {
        CUMATRIX_THROW << "SolveAssignment: the entry (" << row << ", " << col << ") is outside a "
                       << costs.rows << " x " << costs.cols << " matrix";
      }
      form.transposes ? add(col, {value, row}) : add(row, {value, col});
    }
    for (int32 row = 0; form.HasLimit() && row < form.rows; ++row)
      add(row, {StandardCost(form.limit, form.maximises), form.cols + row});
  });
}

/// Each row's columns rise.
PairLists StandardLists(const SparseEntries& costs, const StandardForm& form) {
  PairLists lists = GroupedByRow(costs, form);
  lists.ShortenRows([&](int32 row, std::span<Partner> partners) {
    if (row % 256 == 0) ThrowIfInterrupted();
    if (!std::ranges::is_sorted(partners, {}, &Partner::index))
      std::ranges::stable_sort(partners, {}, &Partner::index);
    size_t kept = 0;
    for (size_t n = 0; n < partners.size();) {
      auto [sum, col] = partners[n];
      for (++n; n < partners.size() && partners[n].index == col; ++n) sum += partners[n].cost;
      const double cost = StandardCost(sum, form.maximises);
      if (SizeOfCost(cost) == kInfinity<double>)
        StandardForm::ThrowInvalid(form.transposes ? col : row, form.transposes ? row : col, sum);
      if (cost < form.limit || col >= form.cols) partners[kept++] = {cost, col};
    }
    return kept;
  });
  return lists;
}

/// False if it is infeasible.
bool MatchLists(const PairLists& lists, double largest_size, Pairing* pairing) {
  if (lists.NumRows() > kMostRowsOfSmall) {
    constexpr int kMostPasses = 4;  // All the pairs are at hand, so there is no need to persist.
    SparseShortlister shortlister(lists, largest_size);
    if (lists.NumPairs() <= int64{4} * kShortlistLength * lists.NumRows()) {
      WarmUp(&shortlister, pairing);
    } else if (MatchOnCore(&shortlister, kMostPasses, pairing)) {
      return true;
    }
  }
  FitRowDuals(lists, pairing);
  return CompletePairing(lists, kInfinity<double>, pairing);
}

/// What FindHidingTerms finds in a dense matrix.
double HidingTermOf(const PairLists& lists, const Assignment& answer,
                    const std::vector<double>& chosen) {
  double largest = 0, smallest = kInfinity<double>;
  for (const auto* terms : {&chosen, &answer.row_duals, &answer.col_duals}) {
    for (const double term : *terms) largest = std::max(largest, std::abs(term));
  }
  for (const double cost : chosen) smallest = std::min(smallest, IfPositive(std::abs(cost)));
  if (std::ranges::count(chosen, 0) > 0) {
    for (const Partner& partner : lists.All())
      smallest = std::min(smallest, IfPositive(-partner.cost));
  }
  return HidingTerm(largest, smallest);
}

std::vector<double> ChosenCosts(const PairLists& lists, const std::vector<int32>& columns) {
  std::vector<double> chosen(columns.size());
  for (int32 row = 0; row < std::ssize(columns); ++row) {
    if (columns[row] < 0) continue;
    chosen[row] = std::ranges::lower_bound(lists[row], columns[row], {}, &Partner::index)->cost;
  }
  return chosen;
}

Assignment SolveLists(const PairLists& lists, const StandardForm& form, Pairing* pairing) {
  double largest = 0;
  for (const Partner& partner : lists.All()) largest = std::max(largest, std::abs(partner.cost));
  const double scale = ScaleOfCosts(largest);
  const CostRows rows{form.rows, lists.NumCols(), [&](int32 row) { return lists[row]; }};
  if (!(scale == 1 ? MatchLists(lists, largest, pairing)
                   : MatchLists(lists.Scaled(scale), largest * scale, pairing))) {
    Assignment answer = form.Unmatched(AssignmentStatus::kInfeasible);
    FindBottleneck(rows, &answer);
    return answer;
  }
  Assignment answer{AssignmentStatus::kOptimal, 0, pairing->rows.mates, pairing->rows.duals,
                    pairing->cols.duals};
  for (double& dual : answer.row_duals) dual /= scale;
  for (double& dual : answer.col_duals) dual /= scale;
  const double hiding_term = HidingTermOf(lists, answer, ChosenCosts(lists, answer.columns));
  if (hiding_term > 0) MakeExact(rows, hiding_term, &answer);
  // A row takes over the dual of its own column.
  for (int32 row = 0; form.HasLimit() && row < form.rows; ++row)
    answer.row_duals[row] += answer.col_duals[form.cols + row];
  answer.col_duals.resize(form.cols);
  return answer;
}

}  // namespace
}  // namespace internal::assign

Assignment SolveAssignment(const SparseEntries& costs, const AssignmentOptions& options) {
  using namespace internal::assign;
  const StandardForm form("SolveAssignment", costs.rows, costs.cols, options);
  Watch watch(options);
  PairLists lists(0);
  Pairing pairing(form.rows, ColumnsWithLimit(form));
  watch.columns = &pairing.rows.mates;
  Assignment answer = form.Unmatched(AssignmentStatus::kTimeLimit);
  watch.Run([&] {
    lists = StandardLists(costs, form);
    answer = SolveLists(lists, form, &pairing);
  });
  if (answer.status == AssignmentStatus::kTimeLimit) answer.columns = pairing.rows.mates;
  form.KeepPairsBelowLimit(ChosenCosts(lists, answer.columns), &answer);
  form.Restore(&answer);
  return answer;
}

template <class Real>
Assignment SolveAssignment(const SparseMatrix<Real>& costs, const AssignmentOptions& options) {
  return SolveAssignment(internal::EntriesOf(costs), options);
}

template <class Real>
Assignment SolveAssignment(const CuSparseMatrix<Real>& costs, const AssignmentOptions& options) {
  SparseEntries list{costs.NumRows(), costs.NumCols(), {}};
  if (costs.NumElements() == 0) return SolveAssignment(list, options);
  const internal::Csr<Real> copy = CsrOf(costs, kNoTrans).CopyOn(internal::CpuDevice());
  const auto from = copy.Rows();
  list.entries.reserve(costs.NumElements());
  for (int32 row = 0; row < list.rows; ++row) {
    for (int32 n = from.starts[row]; n < from.starts[row + 1]; ++n)
      list.entries.push_back({row, from.columns[n], from.values[n]});
  }
  return SolveAssignment(list, options);
}

template Assignment SolveAssignment(const SparseMatrix<float>&, const AssignmentOptions&);
template Assignment SolveAssignment(const SparseMatrix<double>&, const AssignmentOptions&);
template Assignment SolveAssignment(const CuSparseMatrix<float>&, const AssignmentOptions&);
template Assignment SolveAssignment(const CuSparseMatrix<double>&, const AssignmentOptions&);

}  // namespace kaldi
