#include "bin/support/ranks.h"

#include "base/kaldi-error.h"

namespace kaldi::tool {

const Ranks& Ranks::OfThisRun() {
  if (FindLaunch()) {
    CUMATRIX_THROW
        << "this build has no MPI support, so it cannot run under mpirun or srun; install "
           "libopenmpi-dev and build again";
  }
  static const Ranks alone;
  return alone;
}

}  // namespace kaldi::tool
