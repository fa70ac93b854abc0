#include "bin/support/draws.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Replaces each probability p with 1 (by chance p) or 0, in a matrix or each matrix of a "
    "table.\n"
    "One seed gives the same bytes on any CPU or GPU.\n"
    "\n"
    "Usage: binarize-probs [options] IN OUT\n"
    "  e.g. echo '[ 0 0.5 1 ]' | binarize-probs --seed=7 --binary=false - -\n";

// Such values usually mean the wrong file, or log-probabilities. Returns whether it warned.
template <class Real>
bool WarnOfNonProbability(const std::string& key, const Matrix<Real>& probs) {
  for (int32 row = 0; row < probs.NumRows(); ++row) {
    const Real* values = probs.RowData(row);
    for (int32 col = 0; col < probs.NumCols(); ++col) {
      if (values[col] >= 0 && values[col] <= 1) continue;
      KALDI_WARN << EntryPrefix(key) << "row " << row + 1 << ", column " << col + 1 << ": "
                 << NumberText(values[col])
                 << " is not a probability. Values above 1 give 1; NaN and values below 0 give 0. "
                    "Others are not reported.";
      return true;
    }
  }
  return false;
}

template <class Real>
void Binarize(Matrix<Real>* matrix) {
  CuMatrix<Real> states(*matrix);
  states.BinarizeProbs();
  states.CopyToMat(matrix);
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  DrawOptions draw;
  draw.Register(&options);
  draw.files.RegisterReading(&options);
  options.Read(argc, argv);
  if (!HasArguments(options, 2)) return 1;

  bool warned = false;
  const auto change = [&](const std::string& key, StoredArray* stored) {
    std::visit(
        [&](auto& matrix) {
          warned = warned || WarnOfNonProbability(key, matrix);
          Binarize(&matrix);
        },
        stored->values);
  };
  DrawOnArrays(draw, options.GetArg(1), options.GetArg(2), change);
  return 0;
}

}  // namespace kaldi::tool
