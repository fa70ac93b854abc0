#include "bin/support/ranks.h"

#include <iostream>

#include "base/kaldi-error.h"
#include "cudamatrix/dot/mpi/collectives.h"

namespace kaldi::tool {
namespace {

using namespace internal::dot;

/// Such as "Open MPI v4.1.4".
std::string LibraryName() {
  std::string version(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.substr(0, version.find_first_of(std::string_view(",\n\0", 3)));
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    CheckMpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
    if (RankIn(MPI_COMM_WORLD) != 0) std::cerr.rdbuf(nullptr);
  }
  ~MpiRanks() override { MPI_Finalize(); }

  int32 Own() const override { return RankIn(MPI_COMM_WORLD); }
  int32 Count() const override { return SizeOf(MPI_COMM_WORLD); }
  ExactAccumulator Accumulate(const std::function<ExactAccumulator()>& local) const override {
    return AccumulateOverRanks(MPI_COMM_WORLD, local);
  }
  std::string TextOf(int32 from, const std::string& own) const override {
    return TextOfRank(MPI_COMM_WORLD, from, own);
  }
  void SelectGpu(const std::string& use_gpu) const override {
    SelectGpuByLocalRank(MPI_COMM_WORLD, use_gpu);
  }
};

}  // namespace

const Ranks& Ranks::OfThisRun() {
  static const Ranks alone;
  const std::optional<Launch> launch = FindLaunch();
  if (!launch) return alone;
  const auto refuse = [&] {
    CUMATRIX_THROW
        << launch->launcher << " started " << launch->size << " ranks, but this build's MPI ("
        << LibraryName() << ") cannot join them, so each would run alone. Start them with "
        << "that MPI's own mpirun or with srun --mpi=pmix, or build with the launcher's MPI";
  };
  if (!launch->has_link) refuse();
  // It ends after main has printed any error. Till then the others wait, or mpirun would kill rank
  // 0.
  static const MpiRanks all;
  if (launch->size > 0 && all.Count() == 1) refuse();
  return all;
}

}  // namespace kaldi::tool
