#include "cudamatrix/comm/gpu/nccl.h"

#include <array>
#include <cstdlib>

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/card.h"
#include "cudamatrix/gpu/cuda-library.h"
#include "cudamatrix/gpu/cuda-support.h"
#include "cudamatrix/gpu/runtime.h"

// The toolkit has no header of NCCL's, so these are the calls of its version 2 that are needed.
struct NcclId {
  std::array<char, 128> bytes;
};
extern "C" {
int ncclGetUniqueId(NcclId* id);
int ncclCommInitRank(void** communicator, int size, NcclId id, int rank);
int ncclCommDestroy(void* communicator);
const char* ncclGetErrorString(int status);
int ncclGroupStart();
int ncclGroupEnd();
int ncclBroadcast(const void* from, void* to, size_t count, int type, int root, void* communicator,
                  cudaStream_t stream);
int ncclSend(const void* from, size_t count, int type, int rank, void* communicator,
             cudaStream_t stream);
int ncclRecv(void* to, size_t count, int type, int rank, void* communicator, cudaStream_t stream);
}

namespace kaldi::internal::comm {
namespace {

constexpr int kNcclChar = 0;

struct NcclCalls {
  gpu::CudaLibrary library{"nccl", 2, "an exchange between ranks"};
  CUMATRIX_LIBRARY_FUNCTION(new_id, ncclGetUniqueId);
  CUMATRIX_LIBRARY_FUNCTION(join, ncclCommInitRank);
  CUMATRIX_LIBRARY_FUNCTION(leave, ncclCommDestroy);
  CUMATRIX_LIBRARY_FUNCTION(explain, ncclGetErrorString);
  CUMATRIX_LIBRARY_FUNCTION(start_group, ncclGroupStart);
  CUMATRIX_LIBRARY_FUNCTION(end_group, ncclGroupEnd);
  CUMATRIX_LIBRARY_FUNCTION(broadcast, ncclBroadcast);
  CUMATRIX_LIBRARY_FUNCTION(send, ncclSend);
  CUMATRIX_LIBRARY_FUNCTION(receive, ncclRecv);
};

const NcclCalls& Calls() {
  static const NcclCalls calls;
  return calls;
}

void CheckNccl(int status) {
  if (status == 0) return;
  CUMATRIX_THROW_AS(GpuError) << "NCCL failed: " << Calls().explain(status)
                              << ". With NCCL_DEBUG=WARN it says more";
}

/// The calls that `queue` makes then run side by side.
template <class Queue>
void InOneGroup(const Device& device, const Queue& queue) {
  const gpu::ActiveGpu active(device);
  CheckNccl(Calls().start_group());
  queue(gpu::CurrentStream());
  CheckNccl(Calls().end_group());
}

}  // namespace

std::string IdOfCard(const Device& gpu) {
  const gpu::ActiveGpu active(gpu);
  cudaDeviceProp properties{};
  gpu::Check(cudaGetDeviceProperties(&properties, gpu::Card::Current().Ordinal()),
             "asking for a GPU's identity");
  const char* host = std::getenv("NCCL_HOSTID");
  return std::string(properties.uuid.bytes, sizeof properties.uuid.bytes) +
         (host != nullptr ? host : "");
}

bool Nccl::Loads() {
  return UnlessRefused([] { return &Calls(); }).has_value();
}

std::string Nccl::NewId() {
  NcclId id{};
  CheckNccl(Calls().new_id(&id));
  return {id.bytes.data(), id.bytes.size()};
}

Nccl::Nccl(const Device& gpu, const std::string& id, int32 rank, int32 size) : gpu_(gpu) {
  NcclId copy{};
  id.copy(copy.bytes.data(), copy.bytes.size());
  const gpu::ActiveGpu active(gpu);
  CheckNccl(Calls().join(&communicator_, size, copy, rank));
}

Nccl::~Nccl() { Calls().leave(communicator_); }

void Nccl::Gather(char* bytes, const std::vector<int64>& sizes) const {
  InOneGroup(gpu_, [&](cudaStream_t stream) {
    for (int32 rank = 0; rank < std::ssize(sizes); bytes += sizes[rank++]) {
      if (sizes[rank] == 0) continue;
      CheckNccl(
          Calls().broadcast(bytes, bytes, sizes[rank], kNcclChar, rank, communicator_, stream));
    }
  });
}

void Nccl::Exchange(const std::vector<Packet>& sends, const std::vector<Packet>& receives) const {
  InOneGroup(gpu_, [&](cudaStream_t stream) {
    for (const auto& [rank, bytes, size] : sends)
      CheckNccl(Calls().send(bytes, size, kNcclChar, rank, communicator_, stream));
    for (const auto& [rank, bytes, size] : receives)
      CheckNccl(Calls().receive(bytes, size, kNcclChar, rank, communicator_, stream));
  });
}

}  // namespace kaldi::internal::comm
