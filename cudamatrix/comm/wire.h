// The way that a device's buffers take between ranks: NCCL's if each rank has a GPU of its own and
// NCCL loads, and otherwise MPI's, through the host.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cudamatrix/comm/gpu/nccl.h"
#include "matrix/device.h"

namespace kaldi::internal::comm {

class Group;

class Wire {
 public:
  /// Every rank must call it at once.
  void Choose(Group* group);

  /// Null if MPI carries the buffers.
  const Nccl* ItsNccl() const { return nccl_.get(); }
  /// Where the bytes that travel must be.
  const Device& End() const { return *end_; }
  /// Memory there, which lasts until the next call.
  char* Room(int64 bytes);
  void FreeRoom();

 private:
  const Device *end_ = nullptr, *home_of_room_ = nullptr;
  std::unique_ptr<Nccl> nccl_;
  std::vector<std::string> cards_;  ///< Each rank's, at the last choice.
  Buffer room_;
  int64 room_bytes_ = 0;
};

}  // namespace kaldi::internal::comm
