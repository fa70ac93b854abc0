// The job that each way of linking the library must be able to do.
#include "cudamatrix/cu-matrix-lib.h"
#include "util/common-utils.h"

int main() {  // NOLINT(bugprone-exception-escape)
  kaldi::CuDevice::Instantiate().SelectGpuId("optional");
  kaldi::CuMatrix<float> noise(2, 3);
  kaldi::CuRand<float>(/*seed=*/42).RandGaussian(&noise);
  kaldi::WriteKaldiObject(noise, "-", /*binary=*/false);
}
