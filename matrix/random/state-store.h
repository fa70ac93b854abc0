#pragma once

#include <functional>
#include <vector>

#include "kernels/random/rand-options.h"
#include "kernels/random/tausworthe.h"
#include "matrix/device.h"

namespace kaldi::internal {

/// A generator's Tausworthe states, seeded as targets need them. They move to the GPU of
/// each fill, until a CUDA graph holds their address.
class StateStore {
 public:
  StateStore(uint64 seed, int64 max_states) : seed_(seed), max_states_(max_states) {}

  /// Calls `draw` with the states for a fill of `elements` on `device`.
  void Use(const Device& device, int64 elements,
           const std::function<void(const TauswortheTable&)>& draw);

  /// For RandomSource::readers. It is null unless Use() has lent the states where they are, on a
  /// GPU.
  uint32* ReadersOf(const TauswortheTable& lent) const;

  void Reseed(uint64 seed, int64 max_states);

  /// The states in use, as the four rows of their table.
  std::vector<uint32> Export() const;
  /// Overwrites the first states with what Export() gave.
  void Import(const std::vector<uint32>& words);

  size_t Bytes() const { return table_.size * sizeof(TauswortheState); }
  bool IsInGraph() const { return in_graph_; }

 private:
  void Prepare(const Device& device, int64 count);
  void Reallocate(const Device& device, int64 count);
  void CopyOut(const Device& device, const TauswortheTable& to, int64 count) const;
  void CopyIn(const Device& device, const uint32* words, int64 count);

  uint64 seed_;
  int64 max_states_;
  mutable Buffer buffer_;  // Even reading it moves it to the reader's stream.
  TauswortheTable table_;
  int64 seeded_ = 0;
  bool in_graph_ = false;
};

}  // namespace kaldi::internal
