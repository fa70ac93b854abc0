#pragma once

#include "matrix/device.h"

namespace kaldi::internal {

/// How many fills a Philox generator has made. It moves to a GPU when a CUDA graph captures a fill
/// there, so that each replay can count itself.
class FillCount {
 public:
  bool IsInGraph() const { return buffer_.Owner() != nullptr; }

  /// Calls draw(count, counted) for a fill on `device`, whose number is count plus what any
  /// `counted` points to. It then counts that fill.
  template <class Draw>
  void Use(const Device& device, const Draw& draw) {
    if (device.IsGpu() && !IsInGraph() && device.IsCapturing()) MoveTo(device);
    if (buffer_.Owner() == &device) {
      buffer_.MoveToCurrentStream();
      draw(0, buffer_.As<uint64>());
    } else {
      if (IsInGraph()) CheckNotCapturing(device, "a fill from a generator on another device");
      draw(Get(), nullptr);
    }
    Increment();
  }

  void Increment() { IsInGraph() ? IncrementOnGpu() : static_cast<void>(++on_host_); }
  uint64 Get() const { return IsInGraph() ? GetFromGpu() : on_host_; }
  void Set(uint64 count);

 private:
  void MoveTo(const Device& gpu);
  void IncrementOnGpu();
  uint64 GetFromGpu() const;

  uint64 on_host_ = 0;
  mutable Buffer buffer_;  // Even reading it moves it to the reader's stream.
};

}  // namespace kaldi::internal
