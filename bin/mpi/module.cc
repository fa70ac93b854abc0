// The tools load this only under a launcher, so they start quickly, and run where there is no MPI.
#include "bin/mpi/module.h"

#include "cudamatrix/comm/mpi/mpi-transport.h"

using namespace kaldi::internal::comm;

Transport* CumatrixJoinRanks() {
  int provided = 0;
  CheckMpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  return new MpiTransport(MPI_COMM_WORLD);
}

void CumatrixLeaveRanks() { MPI_Finalize(); }

const char* CumatrixMpiVersion() {
  static std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.data();
}
