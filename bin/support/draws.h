// What the tools that draw random numbers share.
#pragma once

#include <string>

#include "bin/support/files.h"
#include "cudamatrix/cu-matrix-lib.h"

namespace kaldi::tool {

struct DrawOptions {
  /// All but those for reading.
  void Register(ParseOptions* options);
  /// Seeds the thread's generator, so that one stream serves matrices of either precision.
  void SeedGenerator(const ParseOptions& options);
  void SelectDevice() const { CuDevice::Instantiate().SelectGpuId(use_gpu); }

  std::string use_gpu = "optional";
  uint64 seed = 0;
  std::string engine = "tausworthe";
  FileOptions files = FileOptions::ForRewriting(ArrayReadOptions::kAny);
};

/// TransformArrays on the two arguments, with the generator seeded and the device selected.
void DrawOnArrays(const ParseOptions& options, DrawOptions* draw, const ArrayVisitor& change);

}  // namespace kaldi::tool
