#include "bin/support/files.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Copies a vector, or a table of them. It converts too, as in: copy-vector in.csv out.npy\n"
    "In a NumPy or CSV file, a vector is one row or one column.\n"
    "\n"
    "Usage: copy-vector [options] IN OUT\n"
    "  e.g. echo 'a [ 1 2 ]' | copy-vector --change-dim=3 ark:- ark,t:-\n";

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files = FileOptions::ForRewriting(ArrayReadOptions::kVector);
  int32 length = -1;
  double scale = 1;
  files.Register(&options);
  options.Register("change-dim", &length, "Cut to this length, or pad with zeros; -1 to keep it");
  options.Register("scale", &scale, "Multiply by this");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 2)) return 1;

  const auto change_row = [&]<class Real>(Matrix<Real>& row) {
    if (length >= 0) row.Resize(length > 0 ? 1 : 0, length, kCopyData);
    if (scale != 1) row.Scale(FiniteOption<Real>("scale", scale));
  };
  const auto change = [&](const std::string& /*key*/, StoredArray* vector) {
    std::visit(change_row, vector->values);
    vector->shape = {vector->NumCols()};
  };
  const int64 count = TransformArrays(files, options.GetArg(1), options.GetArg(2), change);
  KALDI_LOG << "Copied " << Counted(count, "vector");
  return 0;
}

}  // namespace kaldi::tool
