/// Include `cudamatrix/comm/mpi/mpi-communicator.h` and link `cumatrix::mpi`. An `MPI_Comm` can
/// then be passed wherever a Communicator is wanted. `cudamatrix/comm/communicator.h` alone needs
/// no MPI. [Many ranks](docs/ranks.md) explains how work is shared, and how to launch a job.
///
/// ```cpp
/// #include "cudamatrix/comm/mpi/mpi-communicator.h"
/// #include "cudamatrix/swarm/swarm-lib.h"
///
/// MPI_Init(nullptr, nullptr);
/// SelectGpuByLocalRank(MPI_COMM_WORLD, "optional");
/// MinimizeProblem<double> problem;
/// problem.lower.Resize(2);
/// problem.upper.Resize(2);
/// problem.upper.Set(5);
/// problem.objective = [](const VectorBase<double>& x) { return std::abs(x(0) - 1) + x(1); };
/// MinimizeOptions options;
/// options.limits.evaluations = 500;
/// options.ranks = MPI_COMM_WORLD;
/// const MinimizeResult<double> found = Minimize(problem, options);  // The same on every rank.
/// MPI_Finalize();
/// ```
///
/// These take a Communicator:
///
/// - The field `ranks` of [MinimizeOptions](docs/api/minimize.md), and of the [RBM
///   options](docs/api/rbm.md) RbmFitOptions, RbmLikelihoodOptions and AisOptions. An observer runs
///   on every rank, and cancels the run if it does so on any.
/// - The last argument of ExactLogZ, FreeEnergies, HiddenFeatures and an RBM's mean scores.
/// - [StoredCosts](docs/api/assignment.md), after which SolveMultiframe, PriceSolution and
///   CheckCertificate run over the ranks.
/// - [AccumulateOverRanks](docs/api/dot.md). StripedVector takes the `MPI_Comm` itself.
///
/// All of them fail as RunOnAllRanks does.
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
