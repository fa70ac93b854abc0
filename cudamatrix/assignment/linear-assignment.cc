// Linear assignment of dense matrices, on their device.
#include "cudamatrix/assignment/linear-assignment.h"

#include <algorithm>
#include <numeric>

#include "cudamatrix/assignment/bottleneck.h"
#include "cudamatrix/assignment/exact-matching.h"
#include "cudamatrix/assignment/large-matching.h"
#include "cudamatrix/assignment/ops/hiding-terms.h"
#include "cudamatrix/assignment/runner.h"
#include "cudamatrix/assignment/standard-form.h"
#include "cudamatrix/assignment/steps.h"
#include "cudamatrix/assignment/watch.h"
#include "matrix/staging.h"

namespace kaldi {
namespace internal::assign {

template <class Real>
void Match(const Device& device, int32 count, const MatchEach<Real>& problems) {
  Runner{&device}.ThreadGroups(problems.Shape(count), problems);
}

namespace {

/// Solves matrices in standard form. Under a limit, their costs have been cut down to it.
template <class Real>
class DenseMatcher {
 public:
  DenseMatcher(const Device& device, const StandardForm& form, Stack<Real> costs, int32 count)
      : device_(device),
        form_(form),
        count_(count),
        found_(device, count, form.rows, form.cols),
        problems_{costs, form.rows, form.cols, false, found_.View()} {}

  std::vector<Assignment> SolveSideBySide() {
    Match(device_, count_, problems_);
    return Answers();
  }

  /// There is one matrix.
  std::vector<Assignment> SolveLarge(Pairing* pairing) {
    constexpr int kMostPasses = 40;
    DenseShortlister<Real> shortlister(device_, problems_.costs, form_.cols);
    if (!MatchOnCore(&shortlister, kMostPasses, pairing)) {
      Assignment answer = form_.Unmatched(AssignmentStatus::kInfeasible);
      const bool is_valid = shortlister.LargestSize() < kInfinity<double>;
      if (is_valid && FindBottleneck(RowsOnHost(0), &answer)) return {answer};
      return SolveSideBySide();
    }
    std::vector<Outcome> outcome(1);
    outcome[0].status = AssignmentStatus::kOptimal;
    outcome[0].cost = std::accumulate(pairing->rows.costs.begin(), pairing->rows.costs.end(), 0.0);
    found_.outcomes.Upload(outcome);
    found_.columns.Upload(pairing->rows.mates);
    found_.u.Upload(pairing->rows.duals);
    found_.v.Upload(pairing->cols.duals);
    return Answers();
  }

 private:
  std::vector<Assignment> Answers() {
    const FindHidingTerms<Real> find_hiding_terms{problems_};
    Runner{&device_}.ThreadGroups(find_hiding_terms.Shape(count_), find_hiding_terms);
    const std::vector<Outcome> outcomes = found_.outcomes.Download();
    const std::vector<int32> columns = found_.columns.Download();
    const std::vector<double> u = found_.u.Download(), v = found_.v.Download();
    std::vector<Assignment> answers(count_);
    for (int32 n = 0; n < count_; ++n) {
      const auto part = [n](const auto& all, int64 each) {
        return std::vector(all.begin() + n * each, all.begin() + (n + 1) * each);
      };
      answers[n] = {outcomes[n].status, outcomes[n].cost, part(columns, form_.rows),
                    part(u, form_.rows), part(v, form_.cols)};
      if (outcomes[n].hiding_term > 0)
        MakeExact(RowsOnHost(n), outcomes[n].hiding_term, &answers[n]);
      if (outcomes[n].status == AssignmentStatus::kInfeasible)
        FindBottleneck(RowsOnHost(n), &answers[n]);
    }
    if (form_.HasLimit()) ApplyLimit(&answers);
    return answers;
  }

  /// Valid until the next call.
  CostRows RowsOnHost(int32 matrix) {
    Span<Real> costs{problems_.costs.Row(matrix), form_.rows, form_.cols,
                     static_cast<int32>(problems_.costs.stride), &device_};
    if (device_.IsGpu()) {
      copy_ = CopyOnDevice("SolveAssignment", CpuDevice(), costs);
      costs = copy_.span;
    }
    return {form_.rows, form_.cols, [this, costs](int32 row) {
              partners_.resize(costs.cols);
              size_t count = 0;
              for (int32 col = 0; col < costs.cols; ++col) {
                partners_[count] = {costs.Row(row)[col], col};
                count += costs.Row(row)[col] < kInfinity<Real> ? 1 : 0;
              }
              return std::span<const Partner>(partners_.data(), count);
            }};
  }

  void ApplyLimit(std::vector<Assignment>* answers) {
    std::vector<int32> columns;
    for (const Assignment& answer : *answers)
      columns.insert(columns.end(), answer.columns.begin(), answer.columns.end());
    found_.columns.Upload(columns);
    const OwnedStack<double> read(device_, count_, 1, form_.rows);
    Runner{&device_}.Cells(count_, 1, form_.rows,
                           ReadChosen<Real>{problems_.costs, found_.columns, read});
    const std::vector<double> chosen = read.Download();
    for (int64 n = 0; n < count_; ++n) {
      Assignment& answer = (*answers)[n];
      form_.KeepPairsBelowLimit(std::span(chosen).subspan(n * form_.rows, form_.rows), &answer);
      // Any column may now be left over, so none may have a positive dual.
      const double level = *std::max_element(answer.col_duals.begin(), answer.col_duals.end());
      for (double& dual : answer.row_duals) dual += level;
      for (double& dual : answer.col_duals) dual -= level;
    }
  }

  const Device& device_;
  const StandardForm& form_;
  const int32 count_;
  OwnedMatchings found_;
  const MatchEach<Real> problems_;
  Storage<Real> copy_;
  std::vector<Partner> partners_;
};

/// With a `pairing`, there is one large matrix.
template <class Real>
std::vector<Assignment> MatchGiven(const Device& device, const StandardForm& form,
                                   Stack<Real> given, int32 count, Pairing* pairing) {
  const auto solve = [&]<class Held>(Stack<Held> costs) {
    DenseMatcher<Held> matcher(device, form, costs, count);
    return pairing != nullptr ? matcher.SolveLarge(pairing) : matcher.SolveSideBySide();
  };
  const auto solve_copy = [&]<class Held>(Held limit) {
    const OwnedStack<Held> standard(device, count, form.rows, form.cols);
    Runner{&device}.Cells(
        count, form.rows, form.cols,
        Standardise<Real, Held>{given, standard, form.transposes, form.maximises, limit});
    return solve(Stack<Held>(standard));
  };
  if (form.HasLimit()) return solve_copy(form.limit);  // A float might not hold it.
  return form.transposes || form.maximises ? solve_copy(kInfinity<Real>) : solve(given);
}

template <class Real>
std::vector<Assignment> MatchBatch(const char* call, const Span<Real>& costs, int32 rows_each,
                                   const AssignmentOptions& options) {
  const Device& device = *costs.device;
  const StandardForm form(call, rows_each, costs.cols, options);
  const int32 count = costs.rows / rows_each;
  // Large matrices go one at a time, and a GPU solves many side by side in less time than that. The
  // choice can change which optimum is found, so it must not depend on the device.
  const bool are_large =
      int64{form.rows} * form.rows > int64{kMostRowsOfSmall} * kMostRowsOfSmall * count;
  const int64 elements_at_once = int64{1} << (device.IsGpu() ? 28 : 21);
  const auto at_once =
      static_cast<int32>(are_large ? 1
                                   : std::max<int64>(elements_at_once / form.rows / form.cols,
                                                     int64{4} * GetNumCpuThreads()));

  std::vector<Assignment> answers;
  std::optional<Pairing> pairing;
  Watch watch(options);
  watch.Run([&] {
    for (int32& done = watch.matrices_solved; done < count;
         done = static_cast<int32>(answers.size())) {
      if (are_large) watch.columns = &pairing.emplace(form.rows, form.cols).rows.mates;
      std::vector<Assignment> more =
          MatchGiven(device, form, Stack<Real>::Of(costs, rows_each).From(done),
                     std::min(at_once, count - done), pairing ? &*pairing : nullptr);
      if (done == 0) more.swap(answers);
      answers.reserve(count);
      std::move(more.begin(), more.end(), std::back_inserter(answers));
    }
  });
  if (const size_t done = answers.size(); done < static_cast<size_t>(count)) {
    answers.resize(count, form.Unmatched(AssignmentStatus::kTimeLimit));
    if (pairing) {
      answers[done].columns = pairing->rows.mates;
      form.KeepPairsBelowLimit(pairing->rows.costs, &answers[done]);
    }
  }
  for (Assignment& answer : answers) form.Restore(&answer);
  return answers;
}

template <class Real>
Assignment MatchOne(const Span<Real>& costs, const AssignmentOptions& options) {
  constexpr const char* kCall = "SolveAssignment";
  if (costs.Empty()) return {};
  Assignment answer = std::move(MatchBatch(kCall, costs, costs.rows, options)[0]);
  if (answer.status != AssignmentStatus::kInvalid) return answer;
  const Storage<Real> copy = CopyOnDevice(kCall, CpuDevice(), costs);
  const Real* const first = copy.span.data;
  const Real* const bad = std::find_if(first, first + costs.Size(), [&](Real x) {
    return SizeOfCost(StandardCost(x, options.goal == AssignmentGoal::kMaximize)) ==
           kInfinity<double>;
  });
  StandardForm::ThrowInvalid((bad - first) / costs.cols, (bad - first) % costs.cols, *bad);
}

}  // namespace

template void Match(const Device&, int32, const MatchEach<float>&);
template void Match(const Device&, int32, const MatchEach<double>&);

}  // namespace internal::assign

template <class Real>
Assignment SolveAssignment(const CuMatrixBase<Real>& costs, const AssignmentOptions& options) {
  return internal::assign::MatchOne(SpanOf(costs), options);
}

template <class Real>
Assignment SolveAssignment(const MatrixBase<Real>& costs, const AssignmentOptions& options) {
  return internal::assign::MatchOne(SpanOf(costs), options);
}

template <class Real>
std::vector<Assignment> SolveAssignments(const CuMatrixBase<Real>& costs, int32 rows_each,
                                         const AssignmentOptions& options) {
  if (rows_each < 1 || costs.NumRows() % rows_each != 0) {
    CUMATRIX_THROW << "SolveAssignments: " << internal::Layout(SpanOf(costs))
                   << " is not made of matrices of " << rows_each << " rows";
  }
  if (costs.NumRows() == 0) return {};
  return internal::assign::MatchBatch("SolveAssignments", SpanOf(costs), rows_each, options);
}

#define CUMATRIX_COMPILE_LINEAR(Real)                                                       \
  template Assignment SolveAssignment(const CuMatrixBase<Real>&, const AssignmentOptions&); \
  template Assignment SolveAssignment(const MatrixBase<Real>&, const AssignmentOptions&);   \
  template std::vector<Assignment> SolveAssignments(const CuMatrixBase<Real>&, int32,       \
                                                    const AssignmentOptions&);
CUMATRIX_COMPILE_LINEAR(float)
CUMATRIX_COMPILE_LINEAR(double)

}  // namespace kaldi
