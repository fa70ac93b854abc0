// Where kernels note a bad index. Each thread has a place of its own, so that the error reaches the
// thread that caused it. The work of graphs, and of threads that have ended, shares one more.
#pragma once

#include "matrix/device.h"

namespace kaldi::internal::gpu {

/// Once, when the first GPU is opened: pinned memory cannot be allocated while a graph is captured.
void MakePlacesForIndexFaults();

IndexFault* PlaceForIndexFault(bool for_graph);
/// When a thread ends. Whoever joins it may use what it computed, and so hears of its fault.
void ReleasePlaceForIndexFaults();

/// After a wait: throws, once, the error that finished work has noted.
void ThrowNotedIndexFault();

}  // namespace kaldi::internal::gpu
