// What the rest of the library needs of CUDA. It names no CUDA header, so that a build without the
// toolkit can supply no-gpu/runtime.cc instead.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cudamatrix/gpu/types.h"
#include "matrix/device.h"

namespace kaldi::internal::gpu {

bool IsCompiled();

struct OpenResult {
  const Device* gpu = nullptr;  ///< Null on failure.
  bool busy = false;            ///< A later try may succeed.
  std::string failure;
};

/// Opens a GPU, unless it is open. The current CUDA device stays as it is.
OpenResult Open(int32 gpu_id);
/// Opens a GPU and makes it the selected one, which every thread then keeps as its current CUDA
/// device. With no number it is the last that was selected, or else the first that opens.
OpenResult Select(std::optional<int32> gpu_id);
/// Makes Select() try GPU `turn`, modulo their number, before the others.
void StartAtCard(int32 turn);

/// That of the calling thread's innermost scope, or else the selected one, or else null.
const Device* CurrentGpu();

/// The GPU whose memory `pointer` is in, or null. Managed memory counts as `managed_on`'s.
const Device* GpuHolding(const void* pointer, const Device* managed_on);
/// Throws unless kernels on `gpu` can use `pointer`.
void CheckReaches(const Device& gpu, const void* pointer);

CuStream StreamPerThread();
/// While it lives, the calling thread's work on that GPU goes on `stream`, and the GPU is the
/// current CUDA device.
std::unique_ptr<Scope> OpenScope(const Device& device, CuStream stream);
/// The same, but that work follows what the thread queued before, and precedes what comes after.
std::unique_ptr<Scope> OpenOrderedScope(const Device& gpu, CuStream stream);

/// Names the GPU of the launches and CUDA calls that the calling thread makes while it lives.
class ActiveGpu {
 public:
  explicit ActiveGpu(const Device& gpu);
  ~ActiveGpu();
  ActiveGpu(const ActiveGpu&) = delete;
  ActiveGpu& operator=(const ActiveGpu&) = delete;

 private:
  const Device* outer_;
  int card_to_restore_ = -1;
};

// These need an ActiveGpu.
const Device& ActiveDevice();
CuStream CurrentStream();
/// Waits for the current stream, and leaves any bad index for a wait that can report it.
void AwaitStream();

/// Waits for the calling thread's stream on each GPU that it has used.
void SynchronizeAll();

CuMemoryUsage PoolUsage(const Device& gpu);
void TrimPool(const Device& gpu);

struct CardFacts {
  std::string model;
  bool is_exclusive;
};
CardFacts FactsOf(int32 gpu_id);

struct CardMemory {
  size_t free, total;
};
CardMemory MemoryOfCard(const Device& gpu);

// The calling thread's, set to its stream.
cublasContext* CublasHandle(const Device& gpu);
cusolverDnContext* CusolverHandle(const Device& gpu);
cusparseContext* CusparseHandle(const Device& gpu);
/// With a seed, the generator starts again from it.
curandGenerator_st* CurandHandle(const Device& gpu, std::optional<uint64> seed);

/// Queues copies within the active GPU, many to a launch. All their sizes are multiples of 4.
void CopyEach(const std::vector<ByteCopy>& copies);

}  // namespace kaldi::internal::gpu
