#include "bin/support/files.h"
#include "cudamatrix/assignment/linear-assignment.h"
#include "util/json.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Matches the rows of COSTS to distinct columns, for the least total. inf forbids a pair.\n"
    "It prints each row's column, counting from 0, or -1 for a row that is left over.\n"
    "\n"
    "Usage: assign-linear [options] COSTS\n"
    "  e.g. rand-matrix --rows=4 --cols=6 costs.npy && assign-linear --json costs.npy\n";

Assignment MatchNothing(int64 rows, int64 cols) {
  constexpr int64 kLongestSide = 1 << 24;  // No data backs it.
  if (std::max(rows, cols) > kLongestSide)
    CUMATRIX_THROW << "a side of an empty matrix may be 2^24 at most, not " << std::max(rows, cols);
  return {AssignmentStatus::kOptimal, 0, std::vector<int32>(rows, -1), std::vector<double>(rows),
          std::vector<double>(cols)};
}

Assignment MatchRows(const StoredArray& costs, AssignmentGoal goal) {
  if (costs.shape.size() > 2)
    CUMATRIX_THROW << "expected a matrix, found " << costs.ShapeText() << " values";
  if (costs.NumRows() == 0 && costs.shape.size() == 2)
    return MatchNothing(costs.shape[0], costs.shape[1]);
  Assignment answer = std::visit(
      [&]<class Real>(const Matrix<Real>& matrix) {
        return CuDevice::Instantiate().Enabled() ? SolveAssignment(CuMatrix<Real>(matrix), goal)
                                                 : SolveAssignment(matrix, goal);
      },
      costs.values);
  if (answer.status == AssignmentStatus::kInfeasible)
    CUMATRIX_THROW << "the problem is infeasible: every complete matching has a forbidden pair";
  if (answer.status == AssignmentStatus::kOverflow)
    CUMATRIX_THROW << "the best matching's cost overflows a double; scale the costs down";
  return answer;
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files(ArrayReadOptions::kMatrix);
  std::string use_gpu = "optional";
  bool maximize = false, json = false;
  files.RegisterReading(&options);
  options.Register("use-gpu", &use_gpu, "yes, no, optional or wait; the output is the same");
  options.Register("maximize", &maximize, "Find the greatest total. Then -inf also forbids a pair");
  options.Register("json", &json, "Print one JSON object, which also has the duals");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 1)) return 1;

  const StoredArray costs = ReadArray(options.GetArg(1), files.read);
  CuDevice::Instantiate().SelectGpuId(use_gpu);
  const Assignment answer = WithContext(PrintableRxfilename(options.GetArg(1)), [&] {
    return MatchRows(costs, maximize ? AssignmentGoal::kMaximize : AssignmentGoal::kMinimize);
  });
  if (json) {
    Print(Json::Object({{"cost", answer.cost},
                        {"assignment", answer.columns},
                        {"row_duals", answer.row_duals},
                        {"col_duals", answer.col_duals}})
              .Text() +
          '\n');
    return 0;
  }
  std::string text = "cost: " + NumberText(answer.cost) + "\nassignment:";
  for (const int32 column : answer.columns) text += ' ' + NumberText(column);
  Print(text + '\n');
  return 0;
}

}  // namespace kaldi::tool
