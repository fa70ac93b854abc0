// CUDA's runtime can load code only from version 12.8 on, so this goes to the driver.
#include "cudamatrix/gpu/loaded-kernel.h"

#include <cuda.h>

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/card.h"
#include "cudamatrix/gpu/cuda-library.h"
#include "cudamatrix/gpu/cuda-support.h"

namespace kaldi::internal::gpu {
namespace {

struct Driver {
  const CudaLibrary library{"cuda", 1, "a formula"};
  CUMATRIX_LIBRARY_FUNCTION(current_context, cuCtxGetCurrent);
  CUMATRIX_LIBRARY_FUNCTION(load, cuModuleLoadData);
  CUMATRIX_LIBRARY_FUNCTION(find, cuModuleGetFunction);
  CUMATRIX_LIBRARY_FUNCTION(set, cuFuncSetAttribute);
  CUMATRIX_LIBRARY_FUNCTION(count_clusters, cuOccupancyMaxActiveClusters);
  CUMATRIX_LIBRARY_FUNCTION(size_cluster, cuOccupancyMaxPotentialClusterSize);
  CUMATRIX_LIBRARY_FUNCTION(count_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor);
  CUMATRIX_LIBRARY_FUNCTION(launch, cuLaunchKernelEx);
};

/// The runtime gives a thread its context only at a call that needs one.
const Driver& DriverFor(int ordinal) {
  static const Driver& driver = *new Driver;
  CUcontext context = nullptr;
  driver.current_context(&context);
  if (context == nullptr) Check(cudaSetDevice(ordinal), "choosing the GPU");
  return driver;
}

/// The runtime numbers its errors as the driver does.
void CheckDriver(CUresult status, const char* doing) {
  Check(static_cast<cudaError_t>(status), doing);
}

struct Configuration : CUlaunchConfig {
  Configuration(const Grid& grid, bool starts_early) : CUlaunchConfig{} {
    gridDimX = static_cast<unsigned>(grid.blocks);
    blockDimX = grid.threads;
    gridDimY = gridDimZ = blockDimY = blockDimZ = 1;
    sharedMemBytes = grid.shared_bytes;
    attrs = attributes;
    numAttrs = 0;
    if (grid.cluster > 1) {
      attributes[numAttrs].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
      attributes[numAttrs++].value.clusterDim = {static_cast<unsigned>(grid.cluster), 1, 1};
    }
    if (grid.is_together) {
      attributes[numAttrs].id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
      attributes[numAttrs++].value.cooperative = 1;
    } else if (starts_early) {
      attributes[numAttrs].id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
      attributes[numAttrs++].value.programmaticStreamSerializationAllowed = 1;
    }
  }

  CUlaunchAttribute attributes[2] = {};
};

}  // namespace

LoadedKernel::LoadedKernel(const std::string& image, const char* name)
    : ordinal_(Card::Current().Ordinal()),
      is_hopper_or_later_(Card::Current().Architecture() >= 90) {
  const RelaxedCapture relaxed;
  const Driver& driver = DriverFor(ordinal_);
  CUmodule module = nullptr;
  CheckDriver(driver.load(&module, image.c_str()), "loading a kernel");
  CheckDriver(driver.find(&function_, module, name), "loading a kernel");
  if (is_hopper_or_later_) {
    CheckDriver(driver.set(function_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
                "allowing large clusters");
  }
}

bool LoadedKernel::Fits(const Grid& grid) const {
  if (grid.cluster == 1) return true;
  const Configuration configuration(grid, false);
  int clusters = 0;
  return DriverFor(ordinal_).count_clusters(&clusters, function_, &configuration) == CUDA_SUCCESS &&
         clusters > 0;
}

int LoadedKernel::MaxClusterBlocks(int threads) const {
  int blocks = 1;
  if (!is_hopper_or_later_) return blocks;
  const Configuration configuration({1, threads}, false);
  CheckDriver(DriverFor(ordinal_).size_cluster(&blocks, function_, &configuration),
              "sizing a cluster");
  return blocks;
}

int64 LoadedKernel::ResidentBlocks(int threads) const {
  int each = 0;
  CheckDriver(DriverFor(ordinal_).count_blocks(&each, function_, threads, 0), "sizing a kernel");
  return int64{each} * Card::Numbered(ordinal_).Multiprocessors();
}

void LoadedKernel::Launch(const Grid& grid, void** arguments) const {
  if (grid.blocks > INT32_MAX) ThrowCudaError(cudaErrorInvalidConfiguration, "launching a kernel");
  Configuration configuration(grid, is_hopper_or_later_);
  configuration.hStream = CurrentStream();
  CheckDriver(DriverFor(ordinal_).launch(&configuration, function_, arguments, nullptr),
              "launching a kernel");
}

}  // namespace kaldi::internal::gpu
