// NCCL, which is loaded on first use. no-gpu/nccl.cc takes its place in a build without CUDA.
#pragma once

#include <string>
#include <vector>

#include "matrix/device.h"

namespace kaldi::internal::comm {

/// Bytes for another rank, or room for bytes from it.
struct Packet {
  int32 rank;
  char* bytes;
  int64 size;
};

/// It differs between any two ranks that NCCL takes for having different cards.
std::string IdOfCard(const Device& gpu);

/// Its work is queued on the calling thread's stream.
class Nccl {
 public:
  static bool Loads();
  static std::string NewId();

  /// Every rank must make it at once, with one of those.
  Nccl(const Device& gpu, const std::string& id, int32 rank, int32 size);
  ~Nccl();
  Nccl(const Nccl&) = delete;
  Nccl& operator=(const Nccl&) = delete;

  // As Group's.
  void Gather(char* bytes, const std::vector<int64>& sizes) const;
  void Exchange(const std::vector<Packet>& sends, const std::vector<Packet>& receives) const;

 private:
  const Device& gpu_;
  void* communicator_ = nullptr;
};

}  // namespace kaldi::internal::comm
