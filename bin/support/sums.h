// matrix-sum and vector-sum, which differ only in what they read.
#pragma once

#include "bin/support/files.h"

namespace kaldi::tool {

struct SumOptions {
  explicit SumOptions(ArrayReadOptions::Wanted wanted) : files(FileOptions::ForRewriting(wanted)) {}

  FileOptions files;
  bool average = false;
  double scale1 = 1, scale2 = 1;
};

/// Reads the command line into `sum`, does what it asks, and gives the exit status.
int RunSumTool(int argc, char** argv, ParseOptions* options, SumOptions* sum);

}  // namespace kaldi::tool
