// Where memory lives. Objects keep a pointer to their Device, which lasts as long as the process.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "base/kaldi-types.h"
#include "kernels/span.h"
#include "matrix/checks.h"

namespace kaldi::internal {

struct IndexFault;
struct TauswortheTable;

/// A copy of `rows` runs of bytes. A pitch is the distance in bytes between the starts of runs.
struct ByteCopy {
  void* to;
  size_t to_pitch;
  const void* from;
  size_t from_pitch;
  size_t row_bytes, rows;
};

/// Whatever a device must remember about a block of memory until it is freed.
class BlockOwner {
 public:
  virtual ~BlockOwner() = default;
};

struct MemoryBlock {
  void* memory = nullptr;
  std::shared_ptr<BlockOwner> owner;
};

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  /// -1 for the host.
  virtual int32 GpuId() const = 0;
  bool IsGpu() const { return !is_host_; }
  /// A GPU is not, in a process that was forked after it had opened one.
  virtual bool IsUsable() const { return true; }
  /// "the CPU", or "GPU 0 (its model)".
  virtual std::string Name() const = 0;

  /// Throws OutOfMemoryError.
  virtual MemoryBlock Allocate(size_t bytes) const = 0;
  virtual void Free(MemoryBlock block) const noexcept = 0;
  /// The calling thread's stream takes a block from the one that had it, and follows that one.
  virtual void TakeOver(std::shared_ptr<BlockOwner>* /*owner*/) const {}
  /// Host memory that this device copies to and from fastest.
  virtual const Device& StagingMemory() const = 0;

  // These are queued, and Synchronize() waits for them.
  /// Within this device, or between it and the host.
  virtual void Copy(const ByteCopy& copy) const = 0;
  /// From `source`, which is another GPU.
  virtual void CopyFromPeer(const Device& /*source*/, const ByteCopy& copy) const { Copy(copy); }
  virtual void SetZero(void* memory, size_t bytes) const = 0;
  virtual void SeedStates(const TauswortheTable& table, uint64 seed, int64 begin,
                          int64 end) const = 0;
  virtual void Increment(uint64* count) const { ++*count; }

  /// Throws if the work had a bad index.
  virtual void Synchronize() const {}
  /// Where the calling thread's next kernel is to note one.
  virtual IndexFault* PlaceForIndexFault() const { return nullptr; }
  /// Whether the calling thread's work is being recorded into a CUDA graph.
  virtual bool IsCapturing() const { return false; }
  /// Runs `work` to its end, keeping it out of the graph that is being recorded.
  virtual void RunOutsideCapture(const std::function<void()>& work) const { work(); }

 protected:
  bool is_host_ = false;  // Every call asks, so it is not left to a virtual function.
};

const Device& CpuDevice();

inline int32 GpuIdOf(const Device* device) { return device == nullptr ? -1 : device->GpuId(); }
inline bool IsOnGpu(const Device* device) { return device != nullptr && device->IsGpu(); }
/// Pinned memory, and that of an empty object, count as the host's.
inline bool AreSameDevice(const Device* a, const Device* b) {
  return a == b || GpuIdOf(a) == GpuIdOf(b);
}

/// Throws if a CUDA graph is being recorded, since `what` must wait for the device.
void CheckNotCapturing(const Device& device, const char* what);

/// Copies between any two devices, and waits if they differ.
void CopyBytes(const Device& to, const Device& from, const ByteCopy& copy);

template <class T>
ByteCopy BytesToCopy(const Span<T>& to, const Span<T>& from) {
  return {to.data,
          to.stride * sizeof(T),
          from.data,
          from.stride * sizeof(T),
          to.cols * sizeof(T),
          static_cast<size_t>(to.rows)};
}

/// The spans have the same shape and do not overlap.
template <class T>
void CopyBytes(const Span<T>& to, const Span<T>& from) {
  if (!to.Empty()) CopyBytes(*to.device, *from.device, BytesToCopy(WithOwnRows(to), from));
}

/// Owns memory on a device.
class Buffer {
 public:
  Buffer() = default;
  /// Uninitialised room for `shape`. `call` is named if the allocation fails.
  Buffer(const char* call, const Device& device, Extent shape, size_t element_bytes);

  template <class T>
  T* As() const {
    return static_cast<T*>(memory_.get());
  }
  /// Null if the buffer is empty.
  const Device* Owner() const { return memory_ ? memory_.get_deleter().device : nullptr; }
  /// For memory that programs cannot see, and so cannot order between their streams.
  void MoveToCurrentStream() {
    if (memory_) Owner()->TakeOver(&memory_.get_deleter().owner);
  }

 private:
  struct Release {
    const Device* device;
    std::shared_ptr<BlockOwner> owner;
    void operator()(void* memory) noexcept { device->Free({memory, std::move(owner)}); }
  };
  std::unique_ptr<void, Release> memory_;
};

/// A Span that owns its elements.
template <class T>
struct Storage {
  Buffer buffer;
  Span<T> span;

  Storage() = default;
  Storage(const char* call, const Device& device, int32 rows, int32 cols)
      : buffer(call, device, {rows, cols}, sizeof(T)),
        span{buffer.As<T>(), rows, cols, cols, buffer.Owner()} {}
};

}  // namespace kaldi::internal
