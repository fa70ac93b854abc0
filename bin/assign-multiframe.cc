#include <optional>

#include "bin/support/assignment-options.h"
#include "bin/support/cost-file.h"
#include "bin/support/output-names.h"
#include "bin/support/ranks.h"
#include "util/formats/raw-array.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Links K frames of N points for the least sum of pair and triplet costs, and proves\n"
    "how near the optimum that is. inf forbids a link. PAIRS is (K-1) x N x N and TRIPLETS\n"
    "(K-2) x N x N x N, or both are matrices of N columns with the same rows in turn.\n"
    "Under mpirun each rank holds only its own frames, and the output is the same.\n"
    "\n"
    "Usage: assign-multiframe [options] PAIRS.npy TRIPLETS.npy\n"
    "  e.g. rand-matrix --rows=15 --cols=5 x.npy && rand-matrix --rows=50 --cols=5 y.npy &&\n"
    "         assign-multiframe --json --certificate=proof.npy x.npy y.npy\n";

template <class Real>
MultiframeSolution SolveFiles(const Communicator& ranks, CostFile* pairs, CostFile* triplets,
                              const MultiframeOptions& options) {
  const auto frames = static_cast<int32>(pairs->Shape()[0] + 1);
  const auto points = static_cast<int32>(pairs->Shape()[1]);
  const FrameShare share = FrameShareOf(ranks, frames);
  const CuMatrix<Real> x = pairs->Take<Real>(share.pairs), y = triplets->Take<Real>(share.triplets);
  const auto costs = WithContext(pairs->Name() + " and " + triplets->Name(),
                                 [&] { return StoredCosts(ranks, frames, points, x, y); });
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

int MainOfRank(const Communicator& ranks, int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  SolverOptions solver;
  std::string certificate_name;
  FileOptions files(ArrayReadOptions::kAny);
  solver.Register(&options);
  files.RegisterReading(&options);
  options.Register("certificate", &certificate_name,
                   "Write the K x N multipliers that prove the lower bound to this file");
  ReadWithRepeatable(&options, argc, argv);
  if (!HaveArguments(ranks, options, 2)) return 1;
  solver.Check();
  CheckPrintsOnce({certificate_name}, true);

  CostFile pairs(options.GetArg(1), files.read), triplets(options.GetArg(2), files.read);
  const bool are_stacked = pairs.Shape().size() == 2 && triplets.Shape().size() == 2;
  pairs.ExpectAxes(3, are_stacked, "pair costs of (K-1) x N x N");
  triplets.ExpectAxes(4, are_stacked, "triplet costs of (K-2) x N x N x N");
  const int64 links = pairs.Shape()[0], side = pairs.Shape()[1];
  if (triplets.Shape()[0] != std::max<int64>(links - 1, 0) || triplets.Shape()[1] != side) {
    CUMATRIX_THROW << pairs.Name() << " is " << ShapeText(pairs.Shape()) << ", so "
                   << triplets.Name() << " must be " << std::max<int64>(links - 1, 0) << " x "
                   << side << " x " << side << " x " << side << ", not "
                   << ShapeText(triplets.Shape());
  }
  std::optional<ArrayFileWriter> certificate;
  if (ranks.Rank() == 0 && !certificate_name.empty())
    certificate.emplace(certificate_name, ArrayWriteOptions{});

  solver.SelectDevice(ranks);
  MultiframeSolution solution;
  solution.lower_bound = solution.upper_bound = 0;  // As one frame has.
  const bool in_double = solver.use_double || pairs.IsDouble() || triplets.IsDouble();
  solver.Run([&](const MultiframeOptions& chosen) {
    if (links > 0)
      solution =
          (in_double ? SolveFiles<double> : SolveFiles<float>)(ranks, &pairs, &triplets, chosen);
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

}  // namespace

int Main(int argc, char** argv) { return OnEachRank(MainOfRank, argc, argv); }

}  // namespace kaldi::tool
