// What is known about a card, and about the library's kernels on it.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "base/kaldi-types.h"

namespace kaldi::internal::gpu {

/// There is one for each CUDA device, and it lasts as long as the process.
class Card {
 public:
  static const Card& Numbered(int ordinal);
  /// The active GPU's. The C interface has none, and gets that of the current CUDA device.
  static const Card& Current();

  int Ordinal() const { return ordinal_; }
  int Ask(cudaDeviceAttr attribute) const;
  /// The compute capability: 90 for Hopper.
  int Architecture() const { return architecture_; }
  int Multiprocessors() const { return Ask(cudaDevAttrMultiProcessorCount); }
  /// The most shared memory that a block can have.
  int MostSharedBytes() const;

  // The card must be current for these, and a kernel is always asked about with the same numbers.
  /// What the code that this card runs was compiled for: 90 for Hopper, or 0 on failure.
  int ArchitectureOf(const void* kernel) const;
  /// How many blocks of `threads` the card can run at once.
  int64 ResidentBlocks(const void* kernel, int threads) const;
  /// The most blocks of `threads` that it can make a cluster of.
  int MaxClusterBlocks(const void* kernel, int threads) const;
  /// Lets the kernel be launched with up to that much dynamic shared memory.
  void AllowSharedBytes(const void* kernel, int bytes) const;

 private:
  enum Question { kArchitecture, kResidentBlocks, kClusterBlocks, kSharedBytes, kQuestions };

  explicit Card(int ordinal);

  /// find(), unless it has already given an answer other than 0.
  template <class Find>
  int Remembered(const void* kernel, Question question, const Find& find) const;

  int ordinal_, architecture_ = 0;
  mutable std::mutex mutex_;
  mutable std::unordered_map<const void*, std::array<int, kQuestions>> answers_;
  /// Every launch asks for its kernel's architecture, so recent answers are here too, with no lock.
  /// Each is a kernel's address, times 256, plus the answer.
  mutable std::array<std::atomic<uint64>, 251> recent_architectures_{};
};

template <class... Parameters>
const void* AddressOf(void (*kernel)(Parameters...)) {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace kaldi::internal::gpu
