#include "cudamatrix/comm/shared-timer.h"

#include "cudamatrix/comm/group.h"

namespace kaldi::internal::comm {

double SharedTimer::Now() const {
  return ranks_.Size() > 1 ? GroupOf(ranks_)->Clock() : own_.Elapsed();
}

}  // namespace kaldi::internal::comm
