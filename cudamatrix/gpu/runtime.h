// What the rest of the library needs of CUDA. It names no CUDA header, so that a build without the
// toolkit can supply no-gpu/runtime.cc instead.
#pragma once

#include <optional>
#include <string>

#include "cudamatrix/gpu/types.h"
#include "matrix/device.h"

namespace kaldi::internal::gpu {

bool IsCompiled();

struct OpenResult {
  bool opened = false;
  bool busy = false;  ///< A later try may succeed.
  std::string failure;
};

/// Opens the given GPU, or the first usable one. Once one is open, only that one succeeds.
OpenResult Open(std::optional<int32> gpu_id);
/// Makes Open() try GPU `turn`, modulo their number, before the others.
void StartAtCard(int32 turn);
/// Null until Open() succeeds. The functions below need an open GPU.
const Device* OpenedDevice();
int32 OpenedId();

/// Whether `pointer` is in the GPU's memory. Managed memory counts if `managed_counts`.
bool Holds(const void* pointer, bool managed_counts);

CuStream CurrentStream();
void SetCurrentStream(CuStream stream) noexcept;
/// Waits for the current stream, and leaves any bad index for a wait that can report it.
void AwaitStream();
/// Makes what is queued on `later` from now on wait for what `earlier` holds now.
void OrderStreams(CuStream earlier, CuStream later);

CuMemoryUsage PoolUsage();
void TrimPool();

struct CardFacts {
  std::string model;
  bool is_exclusive;
};
CardFacts FactsOf(int32 gpu_id);

struct CardMemory {
  size_t free, total;
};
CardMemory MemoryOfCard();

/// The calling thread's, set to its stream.
cublasContext* CublasHandle();

}  // namespace kaldi::internal::gpu
