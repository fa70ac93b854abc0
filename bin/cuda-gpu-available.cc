#include "bin/support/tool.h"
#include "cudamatrix/cu-matrix-lib.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Checks that a GPU can be selected and computes correctly.\n"
    "Exits with 0 if so, 1 if this build has no CUDA support, and 255 for any other failure.\n"
    "\n"
    "Usage: cuda-gpu-available\n"
    "  e.g. cuda-gpu-available && echo 'a GPU works'\n";

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  options.Read(argc, argv);
  if (!HasArguments(options, 0)) return 1;
  if (!CuDevice::CompiledWithCuda()) {
    KALDI_WARN << "This build has no CUDA support";
    return 1;
  }
  CuDevice::Instantiate().SelectGpuId("yes");

  constexpr int32 kSide = 100;
  CuMatrix<float> matrix(kSide, kSide, kUndefined);
  matrix.SetRandn();
  matrix.SoftMaxPerRow(matrix);
  if (const float sum = matrix.Sum(); !ApproxEqual(sum, kSide)) {
    CUMATRIX_THROW << "the GPU computes wrongly: " << kSide << " softmax rows sum to " << sum;
  }
  KALDI_LOG << "The GPU works";
  return 0;
}

}  // namespace kaldi::tool
