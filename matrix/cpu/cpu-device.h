#pragma once

#include <string>

#include "matrix/device.h"

namespace kaldi::internal {

/// Ordinary host memory.
class HostDevice : public Device {
 public:
  HostDevice() { is_host_ = true; }

  int32 GpuId() const override { return -1; }
  std::string Name() const override { return "the CPU"; }
  MemoryBlock Allocate(size_t bytes) const override;
  void Free(MemoryBlock block) const noexcept override;
  const Device& StagingMemory() const override { return *this; }
  void Copy(const ByteCopy& copy) const override;
  void SetZero(void* memory, size_t bytes) const override;
  void SeedStates(const TauswortheTable& table, uint64 seed, int64 begin, int64 end) const override;
};

}  // namespace kaldi::internal
