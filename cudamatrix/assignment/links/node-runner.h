// Runs a program for each node of a range on one device, and keeps arrays there.
#pragma once

#include <vector>

#include "cudamatrix/assignment/gpu/nodes.h"
#include "cudamatrix/on-device.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::assign {

template <class Program>
void ForEachNode(const Device& device, NodeRange nodes, const Program& program) {
  constexpr int64 kElementsInNode = 32;
  if (nodes.Size() == 0) return;
  const auto on_cpu = [&] {
    const auto some = [&](int64 begin, int64 end) {
      const Program own = program;  // The compiler then knows that no store changes it.
      for (int64 n = begin; n < end; ++n) own(static_cast<int32>(nodes.begin + n));
    };
    cpu::ForEachChunk(nodes.Size(), some, kElementsInNode);
  };
  OnDevice(Job(&device, {}, "TrackPoints"), on_cpu, [&] { ForEachNodeOnGpu(nodes, program); });
}

/// Its elements start with no values.
template <class T>
class NodeArray {
 public:
  NodeArray() = default;
  NodeArray(const Device& device, int64 count)
      : buffer_("TrackPoints", device, {1, std::max<int64>(count, 1)}, sizeof(T)), count_(count) {}

  T* Data() const { return buffer_.As<T>(); }
  void SetZero() const { buffer_.Owner()->SetZero(Data(), count_ * sizeof(T)); }
  void CopyFrom(const T* values) const { Copy(*buffer_.Owner(), Data(), CpuDevice(), values); }
  void CopyTo(T* values) const { Copy(CpuDevice(), values, *buffer_.Owner(), Data()); }

  /// Calls use(the elements on the host), and keeps its changes if `is_written`.
  template <class Use>
  void OnHost(bool is_read, bool is_written, const Use& use) const {
    if (!buffer_.Owner()->IsGpu()) return use(Data());
    const NodeArray copy(CpuDevice(), count_);
    if (is_read) CopyTo(copy.Data());
    use(copy.Data());
    if (is_written) CopyFrom(copy.Data());
  }

 private:
  void Copy(const Device& to, T* target, const Device& from, const T* source) const {
    const size_t bytes = count_ * sizeof(T);
    if (bytes > 0) CopyBytes(to, from, {target, bytes, source, bytes, bytes, 1});
  }

  Buffer buffer_;
  int64 count_ = 0;
};

}  // namespace kaldi::internal::assign
