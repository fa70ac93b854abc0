// The calling thread's streams: one for each open scope, and its default one on each GPU.
#pragma once

#include <functional>
#include <memory>

#include "cudamatrix/gpu/queue.h"

namespace kaldi::internal::gpu {

class GpuDevice;
struct Handles;

struct StreamChoice {
  const GpuDevice* gpu;
  cudaStream_t stream;
  std::shared_ptr<Queue> queue;
};

const GpuDevice* ActiveOrNull();
/// That of the innermost scope, or null.
const GpuDevice* ScopedGpu();

/// Where the thread's work on `gpu` goes.
const StreamChoice& ChoiceOn(const GpuDevice& gpu);
/// The same, but it starts nothing, so it also serves a thread that is ending. It is null if the
/// thread has no work there.
const StreamChoice* ChoiceIfAny(const GpuDevice& gpu);
/// The thread's innermost use of `queue`, or null.
const StreamChoice* ChoiceWith(const Queue& queue);

/// The thread's, on the active GPU. They go to another thread when this one ends.
Handles& OwnHandles();

/// Runs `work` to its end on a new stream of the active GPU.
void RunOnSideStream(const std::function<void()>& work);

}  // namespace kaldi::internal::gpu
