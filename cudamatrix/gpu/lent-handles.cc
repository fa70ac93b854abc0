// The handles of the libraries that only programs use.
#include <curand.h>
#include <cusparse.h>

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/cuda-library.h"
#include "cudamatrix/gpu/gpu-device.h"

namespace kaldi::internal::gpu {
namespace {

struct Cusparse {
  const CudaLibrary library{"cusparse", CUSPARSE_VER_MAJOR, "GetCusparseHandle"};
  CUMATRIX_LIBRARY_FUNCTION(create, cusparseCreate);
  CUMATRIX_LIBRARY_FUNCTION(set_stream, cusparseSetStream);
};

struct Curand {
  const CudaLibrary library{"curand", CURAND_VER_MAJOR, "GetCurandHandle"};
  CUMATRIX_LIBRARY_FUNCTION(create, curandCreateGenerator);
  CUMATRIX_LIBRARY_FUNCTION(set_stream, curandSetStream);
  CUMATRIX_LIBRARY_FUNCTION(set_seed, curandSetPseudoRandomGeneratorSeed);
  CUMATRIX_LIBRARY_FUNCTION(set_offset, curandSetGeneratorOffset);
};

void CheckStatus(const char* library, int status) {
  if (status != 0) CUMATRIX_THROW_AS(GpuError) << library << " failed with status " << status;
}

}  // namespace

cusparseHandle_t CusparseHandle(const Device& gpu) {
  static const Cusparse cusparse;
  const ActiveGpu on_gpu(gpu);
  cusparseHandle_t& handle = OwnHandles().cusparse;
  if (handle == nullptr)
    RunOnSideStream([&] { CheckStatus("cuSPARSE", cusparse.create(&handle)); });
  CheckStatus("cuSPARSE", cusparse.set_stream(handle, CurrentStream()));
  return handle;
}

curandGenerator_t CurandHandle(const Device& gpu, std::optional<uint64> seed) {
  static const Curand curand;
  const ActiveGpu on_gpu(gpu);
  curandGenerator_t& handle = OwnHandles().curand;
  if (handle == nullptr)
    RunOnSideStream(
        [&] { CheckStatus("cuRAND", curand.create(&handle, CURAND_RNG_PSEUDO_DEFAULT)); });
  CheckStatus("cuRAND", curand.set_stream(handle, CurrentStream()));
  if (seed) {
    CheckStatus("cuRAND", curand.set_seed(handle, *seed));
    CheckStatus("cuRAND", curand.set_offset(handle, 0));
  }
  return handle;
}

}  // namespace kaldi::internal::gpu
