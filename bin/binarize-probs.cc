#include "bin/support/draws.h"
#include "util/tables/keys.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Replaces each probability p with 1 (by chance p) or 0, in a matrix or each matrix of a\n"
    "table. One seed gives the same bytes on any CPU or GPU.\n"
    "\n"
    "Usage: binarize-probs [options] IN OUT\n"
    "  e.g. echo '[ 0 0.5 1 ]' | binarize-probs --seed=7 --binary=false - -\n";

// Other values usually mean the wrong file, or log-probabilities.
template <class Real>
void CheckProbabilities(const Matrix<Real>& probs) {
  constexpr double kRounding = 1e-6;  // A sum of probabilities may pass 1 by so much.
  for (int32 row = 0; row < probs.NumRows(); ++row) {
    const Real* values = probs.RowData(row);
    for (int32 col = 0; col < probs.NumCols(); ++col) {
      if (values[col] >= -kRounding && values[col] <= 1 + kRounding) continue;
      CUMATRIX_THROW << "row " << row + 1 << ", column " << col + 1 << ": "
                     << NumberText(values[col]) << " is not a probability, which is from 0 to 1";
    }
  }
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
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 2)) return 1;

  const std::string input = PrintableRxfilename(options.GetArg(1));
  const auto change = [&](const std::string& key, StoredArray* stored) {
    std::visit(
        [&](auto& matrix) {
          WithContext([&] { return key.empty() ? input : input + ", entry " + QuotedKey(key); },
                      [&] { CheckProbabilities(matrix); });
          Binarize(&matrix);
        },
        stored->values);
  };
  DrawOnArrays(options, &draw, change);
  return 0;
}

}  // namespace kaldi::tool
