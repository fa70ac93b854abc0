// The threads of the CPU path.
#pragma once

#include <functional>

#include "base/kaldi-types.h"

namespace kaldi {

/// # CPU threads

/// The most threads that one call uses on the CPU. It starts as `CUMATRIX_NUM_THREADS`, or else as
/// the number of cores that the process may use. Results never depend on it, except those of matrix
/// products outside a repeatable scope.
int32 GetNumCpuThreads();
/// Sets that number, from 1 to 1024.
void SetNumCpuThreads(int32 count);

namespace internal {

/// Calls task(0) to task(count - 1) on the calling thread and any idle workers, and returns when
/// all are done. `task` must not throw. At an interruption it skips the rest, and throws
/// Interrupted.
void ParallelFor(int64 count, const std::function<void(int64)>& task);

}  // namespace internal
}  // namespace kaldi
