#include "bin/support/files.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Copies a matrix, or a table of them. It converts too, as in: copy-matrix in.csv out.npy\n"
    "IN may be Kaldi's, NumPy's, CSV, TSV, IDX or Matrix Market, gzipped or not.\n"
    "OUT follows its extension.\n"
    "\n"
    "Usage: copy-matrix [options] IN OUT\n"
    "  e.g. printf 'x,y\\n1,2\\n3,4\\n' | copy-matrix --scale=2 --binary=false - -\n";

struct Changes {
  double scale = 1, power = 1;
  bool log = false, exp = false, softmax = false;

  template <class Real>
  void operator()(Matrix<Real>& matrix) const {
    if (scale != 1) matrix.Scale(FiniteOption<Real>("scale", scale));
    if (log) {
      matrix.ApplyFloor(static_cast<Real>(1e-20));
      matrix.ApplyLog();
    }
    if (exp) matrix.ApplyExp();
    if (softmax) matrix.ApplySoftMaxPerRow();
    if (power != 1) matrix.ApplyPow(FiniteOption<Real>("apply-power", power));
  }
};

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files = FileOptions::ForRewriting(ArrayReadOptions::kMatrix);
  Changes changes;
  files.Register(&options);
  options.Register("scale", &changes.scale, "First, multiply by this");
  options.Register("apply-log", &changes.log, "Then take logarithms, of 1e-20 at least");
  options.Register("apply-exp", &changes.exp, "Or exponentials");
  options.Register("apply-softmax-per-row", &changes.softmax, "Or the softmax of each row");
  options.Register("apply-power", &changes.power, "Last, raise to this power");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 2)) return 1;
  if (int{changes.log} + int{changes.exp} + int{changes.softmax} > 1) {
    CUMATRIX_THROW << "give only one of --apply-log, --apply-exp and --apply-softmax-per-row";
  }

  const int64 count = TransformArrays(
      files, options.GetArg(1), options.GetArg(2),
      [&](const std::string& /*key*/, StoredArray* array) { std::visit(changes, array->values); });
  KALDI_LOG << "Copied " << Counted(count, "matrix", "matrices");
  return 0;
}

}  // namespace kaldi::tool
