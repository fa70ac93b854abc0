// Kaldi's helpers for a program that calls CUDA's libraries itself.
#include <cublas_v2.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include "cudamatrix/gpu/cuda-library.h"
#include "tests/support/streams.h"

namespace kaldi::test {
namespace {

TEST(OwnCalls, ConstantsAreThoseOfCuda) {
  const CuDevice& device = CuDevice::Instantiate();
  EXPECT_EQ(cublasOperation_t{KaldiTransToCuTrans(kTrans)}, CUBLAS_OP_T);
  EXPECT_EQ(cublasOperation_t{KaldiTransToCuTrans(kNoTrans)}, CUBLAS_OP_N);
  EXPECT_EQ(cublasGemmAlgo_t{device.GetCublasGemmAlgo()}, CUBLAS_GEMM_DEFAULT);
  CuDevice::EnableTf32Compute();
  EXPECT_EQ(cublasComputeType_t{device.GetCublasComputeType()}, CUBLAS_COMPUTE_32F_FAST_TF32);
  CuDevice::EnableTf32Compute(false);
  EXPECT_EQ(cublasComputeType_t{device.GetCublasComputeType()}, CUBLAS_COMPUTE_32F);
  EXPECT_STREQ(curandGetStatusString(CURAND_STATUS_TYPE_ERROR), "CURAND_STATUS_TYPE_ERROR");
  EXPECT_TRUE(
      FailsWith([] { CUSOLVER_SAFE_CALL(CUSOLVER_STATUS_INVALID_VALUE); }, {"INVALID_VALUE", "3"}));
  EXPECT_TRUE(FailsWith([] { KALDI_CUDA_ERR(cudaErrorInvalidValue, "step " << 2); },
                        {"step 2: invalid argument"}));
  EXPECT_TRUE(FailsWith(GetCurandHandle, {"no GPU"}));
}

TEST(OwnCalls, GridsCoverTheirMatricesWithinCudasLimits) {
  for (const uint32 rows : {1, 5, 1000, 16000000}) {
    for (const uint32 cols : {1, 3, 64, 65, 100000}) {
      dim3 grid, block;
      GetBlockSizesForSimpleMatrixOperation(static_cast<int32>(rows), static_cast<int32>(cols),
                                            &grid, &block);
      EXPECT_TRUE(grid.x * block.x >= cols && (grid.x - 1) * block.x < cols);
      EXPECT_TRUE(grid.y * block.y >= rows && (grid.y - 1) * block.y < rows);
      EXPECT_TRUE(grid.y <= 65535 && block.x * block.y * block.z <= 1024);
    }
  }
}

using OwnCallsOnGpu = GpuTest;

TEST_F(OwnCallsOnGpu, HandlesFollowTheStream) {
  const auto stream = NewStream();
  const CuStreamGuard guard(stream.get());
  cudaStream_t found = nullptr;
  {
    const internal::gpu::CudaLibrary library("cusolver", CUSOLVER_VER_MAJOR, "this test");
    const CUMATRIX_LIBRARY_FUNCTION(get_stream, cusolverDnGetStream);
    CUSOLVER_SAFE_CALL(get_stream(GetCusolverDnHandle(), &found));
    EXPECT_EQ(std::exchange(found, nullptr), stream.get());
  }
  const internal::gpu::CudaLibrary library("cusparse", CUSPARSE_VER_MAJOR, "this test");
  const CUMATRIX_LIBRARY_FUNCTION(get_stream, cusparseGetStream);
  CUSPARSE_SAFE_CALL(get_stream(GetCusparseHandle(), &found));
  EXPECT_EQ(found, stream.get());
}

TEST_F(OwnCallsOnGpu, CurandFollowsSeedGpu) {
  const auto draw = [] {
    CuVector<float> x(100);
    CURAND_SAFE_CALL(curandGenerateUniform(GetCurandHandle(), x.Data(), x.Dim()));
    return ValuesOf(x);
  };
  const auto draw_after = [&](unsigned seed) {
    std::srand(seed);
    CuDevice::Instantiate().SeedGpu();
    return draw();
  };
  const std::vector<float> first = draw_after(5);
  EXPECT_NE(draw(), first);
  EXPECT_NE(draw_after(6), first);
  EXPECT_EQ(draw_after(5), first);
}

}  // namespace
}  // namespace kaldi::test
