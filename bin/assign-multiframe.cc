#include <optional>

#include "bin/support/assignment-options.h"
#include "bin/support/files.h"
#include "bin/support/output-names.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Links K frames of N points for the least sum of pair and triplet costs, and proves\n"
    "how near the optimum that is. inf forbids a link. PAIRS is (K-1) x N x N and TRIPLETS\n"
    "(K-2) x N x N x N, or both are matrices of N columns with the same rows in turn.\n"
    "\n"
    "Usage: assign-multiframe [options] PAIRS.npy TRIPLETS.npy\n"
    "  e.g. rand-matrix --rows=15 --cols=5 x.npy && rand-matrix --rows=50 --cols=5 y.npy &&\n"
    "         assign-multiframe --json --certificate=proof.npy x.npy y.npy\n";

struct CostFile {
  CostFile(const std::string& rxfilename, const ArrayReadOptions& options)
      : name(PrintableRxfilename(rxfilename)), array(ReadArray(rxfilename, options)) {}

  /// Checks the shape, and gives it to a matrix if `is_stacked`.
  void ExpectRank(size_t rank, bool is_stacked, const char* wanted) {
    std::vector<int64>& shape = array.shape;
    if (is_stacked && shape[1] > 0) {
      const int64 side = shape[1], rows_each = rank == 3 ? side : side * side;
      if (const int64 count = shape[0] / rows_each; count * rows_each == shape[0]) {
        shape.assign(rank, side);
        shape[0] = count;
      }
    }
    if (shape.size() != rank || shape.back() == 0 ||
        !std::equal(shape.begin() + 2, shape.end(), shape.begin() + 1))
      CUMATRIX_THROW << name << ": expected " << wanted << ", found " << array.ShapeText()
                     << " values";
  }

  /// With N columns, on the selected device. The array is left empty.
  template <class Real>
  CuMatrix<Real> Take() {
    Matrix<Real> values;
    values.Swap(&array.As<Real>());
    CuMatrix<Real> stacked;
    if (values.NumRows() == 0) return stacked;
    const auto side = static_cast<int32>(array.shape.back());
    const int64 rows = int64{values.NumRows()} * values.NumCols() / side;
    if (rows > INT32_MAX)
      CUMATRIX_THROW << name << ": (K - 2) N^2 may be 2^31 - 1 at most, not " << rows;
    stacked.Resize(static_cast<int32>(rows), side, kUndefined);
    stacked.CopyFromMat(SubMatrix<Real>(values.Data(), stacked.NumRows(), side, side));
    return stacked;
  }

  const std::string name;
  StoredArray array;
};

template <class Real>
MultiframeSolution SolveFiles(CostFile* pairs, CostFile* triplets,
                              const MultiframeOptions& options) {
  const CuMatrix<Real> x = pairs->Take<Real>(), y = triplets->Take<Real>();
  const auto costs =
      WithContext(pairs->name + " and " + triplets->name, [&] { return StoredCosts(x, y); });
  MultiframeSolution solution = SolveMultiframe(costs, options);
  if (solution.stopped_by == MultiframeStop::kInfeasible)
    CUMATRIX_THROW << "the problem is infeasible: every solution has a forbidden pair or triplet";
  if (std::isinf(solution.upper_bound)) {
    CUMATRIX_THROW << "no solution without a forbidden pair or triplet was found in "
                   << solution.passes
                   << " passes, and the problem may be infeasible; any would cost at least "
                   << solution.lower_bound;
  }
  return solution;
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  SolverOptions solver;
  std::string certificate_name;
  FileOptions files(ArrayReadOptions::kAny);
  solver.Register(&options);
  files.RegisterReading(&options);
  options.Register("certificate", &certificate_name,
                   "Write the K x N multipliers that prove the lower bound to this file");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 2)) return 1;
  solver.Check();
  CheckPrintsOnce({certificate_name}, true);

  CostFile pairs(options.GetArg(1), files.read), triplets(options.GetArg(2), files.read);
  const bool are_stacked = pairs.array.shape.size() == 2 && triplets.array.shape.size() == 2;
  pairs.ExpectRank(3, are_stacked, "pair costs of (K-1) x N x N");
  triplets.ExpectRank(4, are_stacked, "triplet costs of (K-2) x N x N x N");
  const int64 links = pairs.array.shape[0], side = pairs.array.shape[1];
  if (triplets.array.shape[0] != std::max<int64>(links - 1, 0) || triplets.array.shape[1] != side) {
    CUMATRIX_THROW << pairs.name << " is " << pairs.array.ShapeText() << ", so " << triplets.name
                   << " must be " << std::max<int64>(links - 1, 0) << " x " << side << " x " << side
                   << " x " << side << ", not " << triplets.array.ShapeText();
  }
  std::optional<ArrayFileWriter> certificate;
  if (!certificate_name.empty()) certificate.emplace(certificate_name, ArrayWriteOptions{});

  solver.SelectDevice();
  MultiframeSolution solution;
  solution.lower_bound = solution.upper_bound = 0;  // As one frame has.
  const bool in_double = solver.use_double || pairs.array.IsDouble() || triplets.array.IsDouble();
  solver.Run([&](const MultiframeOptions& chosen) {
    if (links > 0)
      solution = (in_double ? SolveFiles<double> : SolveFiles<float>)(&pairs, &triplets, chosen);
  });
  if (certificate) certificate->Write(SpanOf(solution.certificate), nullptr).Close();

  std::string text =
      solver.Report(solution, solution.stopped_by, {{"permutations", solution.permutations}});
  for (size_t link = 0; link < solution.permutations.size() && !solver.json; ++link) {
    text += "permutation:";
    for (const int32 point : solution.permutations[link]) text += ' ' + NumberText(point);
    text += '\n';
  }
  Print(text);
  return 0;
}

}  // namespace kaldi::tool
