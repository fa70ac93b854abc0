#include "matrix/random/fill-count.h"

#include <utility>

namespace kaldi::internal {
namespace {

ByteCopy OneCount(uint64* to, const uint64* from) {
  return {to, sizeof(uint64), from, sizeof(uint64), sizeof(uint64), 1};
}

}  // namespace

void FillCount::Set(uint64 count) {
  if (IsInGraph() && !buffer_.Owner()->IsUsable()) buffer_ = {};
  if (IsInGraph()) {
    CheckNotCapturing(*buffer_.Owner(), "seeding a generator on the GPU");
    buffer_.MoveToCurrentStream();
    CopyBytes(*buffer_.Owner(), CpuDevice(), OneCount(buffer_.As<uint64>(), &count));
  }
  on_host_ = count;
}

void FillCount::MoveTo(const Device& gpu) {
  gpu.RunOutsideCapture([&] {
    Buffer buffer("the generator's count", gpu, {1, 1}, sizeof(uint64));
    CopyBytes(gpu, CpuDevice(), OneCount(buffer.As<uint64>(), &on_host_));
    buffer_ = std::move(buffer);
  });
}

void FillCount::IncrementOnGpu() {
  buffer_.MoveToCurrentStream();
  buffer_.Owner()->Increment(buffer_.As<uint64>());
}

uint64 FillCount::GetFromGpu() const {
  uint64 count = 0;
  buffer_.MoveToCurrentStream();
  CopyBytes(CpuDevice(), *buffer_.Owner(), OneCount(&count, buffer_.As<uint64>()));
  return count;
}

}  // namespace kaldi::internal
