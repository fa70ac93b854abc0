// A stand-in for CUDA's runtime, with two cards. It runs no kernels. It notes where work was queued
// and what waits for what, and fails the test on a call that CUDA would refuse.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

namespace kaldi::test::simulated {

/// A place in a stream's work.
struct Mark {
  int stream, count;
};

cudaStream_t NewStream();
/// Queues work of the caller's own.
Mark Queue(cudaStream_t handle);
/// Whether the work that is queued on `stream` from now on follows `mark`.
bool Follows(cudaStream_t stream, Mark mark);

struct Launch {
  int card;
  cudaStream_t stream;
};
Launch LastLaunch();

bool IsFreed(const void* memory);
bool IsFreedAfter(const void* memory, Mark mark);

/// In the global mode.
void BeginCapture(cudaStream_t stream);
cudaGraph_t EndCapture(cudaStream_t stream);
void DestroyGraph(cudaGraph_t handle);

/// The names of the calls since the last time that wait, query, record an event or copy.
std::vector<std::string> TakeCalls();

/// Card 1 shares the host's memory, of which CUDA finds this much free.
constexpr size_t kFreeBytes = 1 << 20;
/// Of either card. Allocations fail beyond it.
constexpr size_t kTotalBytes = size_t{64} << 20;

}  // namespace kaldi::test::simulated
