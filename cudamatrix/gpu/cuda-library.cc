#include "cudamatrix/gpu/cuda-library.h"

#include <dlfcn.h>

#include "base/kaldi-error.h"

namespace kaldi::internal::gpu {

CudaLibrary::CudaLibrary(std::string file, const char* needed_by)
    : file_(std::move(file)), handle_(dlopen(file_.c_str(), RTLD_NOW)) {
  if (handle_ != nullptr) return;
  handle_ = dlopen((CUMATRIX_CUDA_LIBRARY_DIR "/" + file_).c_str(), RTLD_NOW);
  if (handle_ == nullptr) {
    CUMATRIX_THROW_AS(GpuError) << needed_by << " on a GPU needs " << file_
                                << "; install it or add its folder to LD_LIBRARY_PATH ("
                                << dlerror() << ")";
  }
}

void* CudaLibrary::Symbol(const char* name) const {
  void* symbol = dlsym(handle_, name);
  if (symbol == nullptr)
    CUMATRIX_THROW_AS(GpuError) << "the installed " << file_ << " has no " << name;
  return symbol;
}

}  // namespace kaldi::internal::gpu
