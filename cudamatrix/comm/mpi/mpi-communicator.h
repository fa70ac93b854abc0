// With this header, an MPI_Comm serves wherever a Communicator is wanted. It is in the library
// cumatrix::mpi.
#pragma once

#include <mpi.h>

#include "cudamatrix/comm/communicator.h"

namespace kaldi::internal::comm {

template <>
struct Adapter<MPI_Comm> {
  /// Throws unless MPI is running, and `comm` is a communicator.
  static std::shared_ptr<Group> GroupOf(MPI_Comm comm);
};

}  // namespace kaldi::internal::comm
