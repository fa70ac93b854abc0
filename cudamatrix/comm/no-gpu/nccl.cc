#include "cudamatrix/comm/gpu/nccl.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal::comm {

std::string IdOfCard(const Device&) { Refuse(); }
bool Nccl::Loads() { return false; }
std::string Nccl::NewId() { Refuse(); }
Nccl::Nccl(const Device& gpu, const std::string&, int32, int32) : gpu_(gpu) { Refuse(); }
Nccl::~Nccl() {}  // NOLINT(modernize-use-equals-default): with CUDA it has work to do.
void Nccl::Gather(char*, const std::vector<int64>&) const { Refuse(); }
void Nccl::Exchange(const std::vector<Packet>&, const std::vector<Packet>&) const { Refuse(); }

}  // namespace kaldi::internal::comm
