// The threads of the CPU path.
#pragma once

#include <functional>

#include "base/kaldi-types.h"

namespace kaldi {

/// The most threads that one CPU call uses: CUMATRIX_NUM_THREADS if that is set, else the cores
/// this process may run on. Results never depend on it, except those of matrix products
/// outside a CuRepeatable scope.
int32 GetNumCpuThreads();
/// Takes 1 to 1024.
void SetNumCpuThreads(int32 count);

namespace internal {

/// Calls task(0) to task(count - 1) on the calling thread and any idle workers, and returns when
/// all are done. `task` must not throw. At an interruption it skips the rest, and throws
/// Interrupted.
void ParallelFor(int64 count, const std::function<void(int64)>& task);

}  // namespace internal
}  // namespace kaldi
