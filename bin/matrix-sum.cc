#include "bin/support/sums.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Adds matrices: tables key by key, all the entries of one table, or single files.\n"
    "\n"
    "Usage: matrix-sum [options] TABLE... TABLE-OUT\n"
    "   or: matrix-sum [options] TABLE FILE-OUT\n"
    "   or: matrix-sum [options] FILE... FILE-OUT\n"
    "  e.g. echo 'a [ 1 2 ] b [ 3 4 ]' | matrix-sum --binary=false ark:- -\n";

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  SumOptions sum(ArrayReadOptions::kMatrix);
  options.Register("scale1", &sum.scale1, "The factor of the first input");
  options.Register("scale2", &sum.scale2, "The factor of the second");
  return RunSumTool(argc, argv, &options, &sum);
}

}  // namespace kaldi::tool
