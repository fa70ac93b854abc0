#include "bin/support/sums.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Adds vectors: tables key by key, all the entries of one table, or single files.\n"
    "\n"
    "Usage: vector-sum [options] TABLE... TABLE-OUT\n"
    "   or: vector-sum [options] TABLE FILE-OUT\n"
    "   or: vector-sum [options] FILE... FILE-OUT\n"
    "  e.g. echo 'a [ 1 2 ] b [ 3 4 ]' | vector-sum --average --binary=false ark:- -\n";

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  SumOptions sum(ArrayReadOptions::kVector);
  return RunSumTool(argc, argv, &options, &sum);
}

}  // namespace kaldi::tool
