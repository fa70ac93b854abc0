// Finds the matchings that rounding may have spoilt, which exact-matching.h then mends.
#pragma once

#include "cudamatrix/assignment/ops/augmenting-paths.h"

namespace kaldi::internal::assign {

CUMATRIX_HOST_DEVICE double IfPositive(double x) {
  return x > 0 ? x : kInfinity<double>;  // NOLINT(bugprone-narrowing-conversions)
}

/// The largest term if it may have hidden the smallest cost that matters, and otherwise 0.
CUMATRIX_HOST_DEVICE double HidingTerm(double largest, double smallest) {
  constexpr double kSafeRatio = 0x1p30;
  return largest / kSafeRatio > smallest ? largest : 0;
}

/// A group program. It notes the largest term that the solver added up, a dual or a chosen cost, if
/// that may have hidden a small cost that matters. A better matching gives up a small cost that
/// was chosen, or else a 0 for a negative one.
template <class Real>
struct FindHidingTerms {
  static constexpr const char* kName = MatchEach<Real>::kName;
  MatchEach<Real> solved;

  GroupShape Shape(int32 count) const {
    return {count, solved.cols, sizeof(double) * (solved.cols + 1), solved.rows};
  }

  template <class ThreadGroup>
  CUMATRIX_HOST_DEVICE bool operator()(ThreadGroup group, int32 item, char* scratch,
                                       Stint stint) const {
    const Matchings& answers = solved.answers;
    Outcome& outcome = *answers.outcomes.Row(item);
    if (outcome.status != AssignmentStatus::kOptimal) return true;
    auto* const of_column = reinterpret_cast<double*>(scratch);
    auto* const next_row = reinterpret_cast<int32*>(of_column + solved.cols);
    const int32 first = stint.resumes ? *next_row : 0;
    const auto least = [&](const auto* values, int32 count, auto size) {
      return group
          .Least(values, count,
                 [&](int32 n, auto value) {
                   return Candidate{size(n, value), n};
                 })
          .value;
    };
    const auto least_of_chosen = [&](auto size) {
      return least(answers.columns.Row(item), solved.rows, [&](int32 row, int32 col) {
        return size(std::abs(double{solved.costs(item, row, col)}));
      });
    };
    const auto negated_size = [](int32 /*n*/, double dual) { return -std::abs(dual); };
    const double largest = -Lesser(least_of_chosen([](double size) { return -size; }),
                                   Lesser(least(answers.u.Row(item), solved.rows, negated_size),
                                          least(answers.v.Row(item), solved.cols, negated_size)));
    double smallest = least_of_chosen([](double size) { return IfPositive(size); });
    if (largest > 0 && least_of_chosen([](double size) { return size; }) == 0) {
      if (first == 0) group.ForEach(solved.cols, [=](int32 col) { of_column[col] = smallest; });
      for (int32 row = first; row < solved.rows; ++row) {
        if (row - first == stint.steps) {
          group.Once([=] { *next_row = row; });
          return false;
        }
        group.Scan(solved.costs.Row(item, row), solved.cols, [of_column](int32 col, double cost) {
          of_column[col] = Lesser(of_column[col], IfPositive(-cost));
        });
      }
      smallest = least(of_column, solved.cols, [](int32 /*col*/, double size) { return size; });
    }
    group.Once([&] { outcome.hiding_term = HidingTerm(largest, smallest); });
    return true;
  }

 private:
  static CUMATRIX_HOST_DEVICE double Lesser(double a, double b) { return b < a ? b : a; }
};

}  // namespace kaldi::internal::assign
