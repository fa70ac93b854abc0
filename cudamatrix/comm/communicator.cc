#include "cudamatrix/comm/communicator.h"

#include "cudamatrix/comm/group.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/gpu/runtime.h"

namespace kaldi {

int32 Communicator::Rank() const { return group_ ? group_->Rank() : 0; }
int32 Communicator::Size() const { return group_ ? group_->Size() : 1; }

void RunOnAllRanks(const Communicator& ranks, const std::function<void()>& work) {
  GroupOf(ranks) != nullptr ? GroupOf(ranks)->Run(work) : work();
}

void SelectGpuByLocalRank(const Communicator& ranks, const std::string& use_gpu) {
  RunOnAllRanks(ranks, [&] {
    if (use_gpu != "no" && GroupOf(ranks) != nullptr)
      internal::gpu::StartAtCard(GroupOf(ranks)->Place().local_rank);
    CuDevice::Instantiate().SelectGpuId(use_gpu);
  });
}

}  // namespace kaldi
