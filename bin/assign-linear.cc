#include "bin/support/files.h"
#include "cudamatrix/assignment/linear-assignment.h"
#include "util/json.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Matches the rows of COSTS to distinct columns, for the least total. inf forbids a pair, and\n"
    "so does a missing entry of a sparse matrix. An array of three axes is a batch of matrices.\n"
    "It prints each row's column, counting from 0, or -1 for a row that is left over.\n"
    "\n"
    "Usage: assign-linear [options] COSTS\n"
    "  e.g. rand-matrix --rows=4 --cols=6 costs.npy && assign-linear --json costs.npy\n";

std::vector<Assignment> MatchNothing(int64 count, int64 rows, int64 cols) {
  constexpr int64 kLongestSide = 1 << 24, kMostMatrices = 1 << 16;  // No data backs them.
  if (std::max(rows, cols) > kLongestSide)
    CUMATRIX_THROW << "a side of an empty matrix may be 2^24 at most, not " << std::max(rows, cols);
  if (count > kMostMatrices || count * std::max(rows, cols) > kLongestSide)
    CUMATRIX_THROW << "a batch of " << count << " empty matrices is too large";
  return std::vector<Assignment>(count,
                                 {AssignmentStatus::kOptimal, 0, std::vector<int32>(rows, -1),
                                  std::vector<double>(rows), std::vector<double>(cols)});
}

std::string MatrixName(size_t index) { return "matrix " + NumberText(index + 1); }

template <class Real>
std::vector<Assignment> MatchStack(const MatrixBase<Real>& values, int32 rows, int32 cols,
                                   const AssignmentOptions& options) {
  const int64 all_rows = int64{values.NumRows()} * rows;
  if (all_rows > INT32_MAX) CUMATRIX_THROW << "a batch may have 2^31 - 1 rows, not " << all_rows;
  Span<Real> span = SpanOf(values);
  span.rows = static_cast<int32>(all_rows);
  span.cols = span.stride = cols;
  const bool uses_gpu = CuDevice::Instantiate().Enabled();
  const CuMatrix<Real> placed = uses_gpu ? CuMatrix<Real>(SubMatrix<Real>(span)) : CuMatrix<Real>();
  const CuSubMatrix<Real> stack(uses_gpu ? SpanOf(placed) : span);
  std::vector<Assignment> answers = SolveAssignments(stack, rows, options);
  for (int32 n = 0; n < std::ssize(answers); ++n) {
    // Alone, an invalid matrix throws the place of its fault.
    if (answers[n].status == AssignmentStatus::kInvalid)
      WithContext(MatrixName(n),
                  [&] { SolveAssignment(stack.RowRange(n * rows, rows), options.goal); });
  }
  return answers;
}

std::vector<Assignment> MatchRows(const SparseEntries& costs, const AssignmentOptions& options) {
  return {SolveAssignment(costs, options)};
}

std::vector<Assignment> MatchRows(const StoredArray& costs, const AssignmentOptions& options) {
  const std::vector<int64>& shape = costs.shape;
  if (shape.size() > 3) {
    CUMATRIX_THROW << "expected a matrix or a batch of them, found " << costs.ShapeText()
                   << " values";
  }
  const bool is_batch = shape.size() == 3;
  if (costs.NumRows() == 0 && shape.size() >= 2)
    return MatchNothing(is_batch ? shape[0] : 1, shape[shape.size() - 2], shape.back());
  return std::visit(
      [&]<class Real>(const Matrix<Real>& matrix) -> std::vector<Assignment> {
        if (is_batch)
          return MatchStack(matrix, static_cast<int32>(shape[1]), static_cast<int32>(shape[2]),
                            options);
        return {CuDevice::Instantiate().Enabled() ? SolveAssignment(CuMatrix<Real>(matrix), options)
                                                  : SolveAssignment(matrix, options)};
      },
      costs.values);
}

void CheckSolvable(const Assignment& answer) {
  if (answer.status == AssignmentStatus::kInfeasible) {
    CUMATRIX_THROW << "the problem is infeasible: counting from 1, " << answer.BottleneckText(1)
                   << "; --cost-limit lets some stay unmatched";
  }
  if (answer.status == AssignmentStatus::kOverflow)
    CUMATRIX_THROW << "the best matching's cost overflows a double; scale the costs down";
}

bool IsLate(const Assignment& answer) { return answer.status == AssignmentStatus::kTimeLimit; }

std::string Report(const Assignment& answer, bool json) {
  if (json) {
    std::vector<Json::Member> members{{"cost", answer.cost}, {"assignment", answer.columns}};
    if (IsLate(answer)) {
      members.push_back({"stopped_by", std::string("time-limit")});
    } else {
      members.push_back({"row_duals", answer.row_duals});
      members.push_back({"col_duals", answer.col_duals});
    }
    return Json::Object(members).Text() + '\n';
  }
  std::string text = "cost: " + NumberText(answer.cost) + "\nassignment:";
  for (const int32 column : answer.columns) text += ' ' + NumberText(column);
  return text + (IsLate(answer) ? "\nstopped by --time-limit\n" : "\n");
}

}  // namespace

int Main(int argc, char** argv) {
  const Timer timer;
  ParseOptions options(kUsage, VersionText());
  FileOptions files(ArrayReadOptions::kMatrix);
  AssignmentOptions solver;
  std::string use_gpu = "optional";
  bool maximize = false, json = false;
  double cost_limit = INFINITY;
  files.RegisterReading(&options);
  options.Register("use-gpu", &use_gpu, "yes, no, optional or wait; the output is the same");
  options.Register("maximize", &maximize, "Find the greatest total. Then -inf also forbids a pair");
  options.Register("cost-limit", &cost_limit,
                   "Let rows stay unmatched. Each pair that is lacking counts as this much");
  options.Register("time-limit", &solver.time_limit,
                   "Stop after this many seconds, and print the pairs found so far");
  options.Register("json", &json, "Print a JSON object for each matrix, which also has the duals");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 1)) return 1;
  CheckNotNegative("time-limit", solver.time_limit);
  if (maximize) solver.goal = AssignmentGoal::kMaximize;
  if (options.WasSet("cost-limit")) solver.cost_limit = cost_limit;

  const auto costs = ReadArrayOrEntries(options.GetArg(1), files.read);
  const auto* const dense = std::get_if<StoredArray>(&costs);
  const bool is_batch = dense != nullptr && dense->shape.size() == 3;
  CuDevice::Instantiate().SelectGpuId(dense == nullptr && use_gpu == "optional" ? "no" : use_gpu);
  solver.time_limit = std::max(solver.time_limit - timer.Elapsed(), 0.0);
  const std::vector<Assignment> answers = WithContext(PrintableRxfilename(options.GetArg(1)), [&] {
    Progress progress;
    solver.progress = [&](const AssignmentProgress& now) {
      std::string line = is_batch ? Counted(now.matrices_solved, "matrix", "matrices") + " solved"
                                  : Counted(now.pairs, "pair") + " matched";
      KALDI_VLOG(1) << line;
      progress.Update([&] { return line; });
    };
    std::vector<Assignment> found =
        std::visit([&](const auto& held) { return MatchRows(held, solver); }, costs);
    for (size_t n = 0; n < found.size(); ++n) {
      is_batch ? WithContext(MatrixName(n), [&] { CheckSolvable(found[n]); })
               : CheckSolvable(found[n]);
    }
    return found;
  });
  if (std::ranges::any_of(answers, IsLate))
    KALDI_WARN << "--time-limit ended the search, so pairs may be lacking or not the best";
  for (const Assignment& answer : answers) Print(Report(answer, json));
  return 0;
}

}  // namespace kaldi::tool
