#include "bin/support/files.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Adds up the rows of a matrix, or of each matrix of a table, to give a vector.\n"
    "\n"
    "Usage: matrix-sum-rows [options] IN OUT\n"
    "  e.g. echo 'a [ 1 2 ; 3 4 ]' | matrix-sum-rows ark:- ark,t:-\n";

// AddRowSumMat accumulates in double.
template <class Real>
void SumRows(Matrix<Real>& matrix) {
  if (matrix.NumRows() == 0) return;
  Matrix<Real> sum(1, matrix.NumCols(), kUndefined);
  sum.Row(0).AddRowSumMat(1, matrix, 0);
  matrix.Swap(&sum);
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files(ArrayReadOptions::kMatrix);
  files.Register(&options);
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 2)) return 1;

  int64 rows = 0;
  const auto change = [&](const std::string& /*key*/, StoredArray* array) {
    rows += array->NumRows();
    std::visit([](auto& matrix) { SumRows(matrix); }, array->values);
    array->shape = {array->NumCols()};
    array->is_vector = true;
  };
  const int64 count = TransformArrays(files, options.GetArg(1), options.GetArg(2), change);
  KALDI_LOG << "Summed " << Counted(rows, "row") << " in " << Counted(count, "matrix", "matrices");
  return 0;
}

}  // namespace kaldi::tool
