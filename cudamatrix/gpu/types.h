// The types that CuDevice shares with the backend.
#pragma once

#include <cstddef>

struct CUstream_st;
struct cublasContext;
struct curandGenerator_st;
struct cusolverDnContext;
struct cusparseContext;

namespace kaldi {

/// # Streams and memory figures

/// The same type as `cudaStream_t`.
using CuStream = CUstream_st*;

/// The size of the library's memory pool on a GPU, in bytes.
struct CuMemoryUsage {
  size_t in_use = 0;       ///< Held by live objects.
  size_t peak_in_use = 0;  ///< The most in use since the last ReleaseCachedMemory().
  size_t reserved = 0;     ///< In use, or kept for reuse.
};

namespace internal::gpu {

/// A choice of GPU and stream, which lasts until it is destroyed.
class Scope {
 public:
  virtual ~Scope() = default;
};

/// Either lets float products round their inputs to TF32. Each is an option of Kaldi's.
inline bool use_tf32 = false, use_tensor_cores = false;
inline bool UsesTf32() { return use_tf32 || use_tensor_cores; }

}  // namespace internal::gpu
}  // namespace kaldi
