#include "cudamatrix/comm/mpi/mpi-communicator.h"

#include "cudamatrix/comm/group.h"
#include "cudamatrix/comm/mpi/mpi-transport.h"

namespace kaldi::internal::comm {
namespace {

/// A communicator keeps its Group as an attribute, since to make one is slow.
int KeyOfGroups() {
  static const int key = [] {
    const auto drop = [](MPI_Comm, int, void* kept, void*) {
      delete static_cast<std::shared_ptr<Group>*>(kept);
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    CheckMpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop, &made, nullptr));
    return made;
  }();
  return key;
}

}  // namespace

std::shared_ptr<Group> Adapter<MPI_Comm>::GroupOf(MPI_Comm comm) {
  if (!IsMpiRunning()) CUMATRIX_THROW << kMpiIsNotRunning;
  if (comm == MPI_COMM_NULL) CUMATRIX_THROW << "the communicator is MPI_COMM_NULL";
  std::shared_ptr<Group>* kept = nullptr;
  int has_one = 0;
  CheckMpi(MPI_Comm_get_attr(comm, KeyOfGroups(), static_cast<void*>(&kept), &has_one));
  if (has_one != 0) return *kept;
  auto group = std::make_shared<Group>(std::make_unique<MpiTransport>(comm));
  CheckMpi(MPI_Comm_set_attr(comm, KeyOfGroups(), new std::shared_ptr<Group>(group)));
  return group;
}

}  // namespace kaldi::internal::comm
