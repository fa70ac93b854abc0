#include "bin/support/launch.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "base/number-text.h"
#include "bin/mpi/module.h"
#include "cudamatrix/comm/group.h"
#include "util/streams/system.h"

namespace kaldi::tool {
namespace {

using namespace internal;

constexpr const char* kAlone = "CUMATRIX_ALONE";

/// What the environment says of the launcher that started this process.
struct Launch {
  std::string launcher;
  int32 size;     ///< 0 if it does not say.
  bool has_link;  ///< Whether it offers a way to find the other ranks.
};

/// Nothing if it has started no other ranks. MPI is then not worth starting.
std::optional<Launch> FindLaunch() {
  const auto number = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? ParseNumber<int32>(text) : std::nullopt;
  };
  const auto of_several = [](const char* launcher, int32 size, bool has_link) {
    return size == 1 ? std::nullopt : std::optional(Launch{launcher, size, has_link});
  };
  if (number(kAlone) > 0) return std::nullopt;
  // A batch script has SLURM_NTASKS too, but is one process, and no step of its job.
  std::optional<int32> tasks = number("SLURM_STEP_NUM_TASKS");
  if (!tasks && (number("SLURM_STEP_ID") || number("SLURM_STEPID") || number("SLURM_PROCID") > 0))
    tasks = number("SLURM_NTASKS");
  if (const auto size = number("OMPI_COMM_WORLD_SIZE"))
    return of_several("Open MPI's mpirun", *size, true);
  if (const auto size = number("PMI_SIZE"))
    return of_several("a launcher such as MPICH's mpiexec", *size, true);
  if (number("PMIX_RANK")) return of_several("a PMIx launcher", tasks.value_or(0), true);
  return tasks ? of_several("srun, with no --mpi,", *tasks, false) : std::nullopt;
}

[[noreturn]] void Refuse(const Launch& launch, const std::string& cause) {
  CUMATRIX_THROW << launch.launcher << " started "
                 << (launch.size > 0 ? NumberText(launch.size) : "several") << " ranks, but "
                 << cause << ". For separate runs, each with its own output, set " << kAlone
                 << "=1";
}

void* LoadModule(const Launch& launch) {
  const char* chosen = std::getenv("CUMATRIX_MPI_MODULE");
  const std::filesystem::path path =
      chosen != nullptr ? chosen
                        : std::filesystem::read_symlink("/proc/self/exe").parent_path() /
                              CUMATRIX_MPI_MODULE_FROM_TOOLS;
  if (chosen == nullptr && !std::filesystem::exists(path))
    Refuse(launch, "this build has no MPI support; install libopenmpi-dev and build again");
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr || dlsym(module, "CumatrixJoinRanks") == nullptr)
    Refuse(launch, std::string("MPI cannot be loaded (") + dlerror() + ')');
  return module;
}

#define CUMATRIX_CALL_MODULE(name) reinterpret_cast<decltype(&(name))>(dlsym(module_, #name))()

/// It ends after main has printed any error. Till then the others wait, or mpirun would kill rank
/// 0.
class JoinedRanks {
 public:
  explicit JoinedRanks(const Launch& launch) : module_(LoadModule(launch)) {
    if (!launch.has_link) RefuseAsForeign(launch);
    std::unique_ptr<comm::Transport> transport(CUMATRIX_CALL_MODULE(CumatrixJoinRanks));
    if (launch.size > 0 && transport->size == 1) {
      CUMATRIX_CALL_MODULE(CumatrixLeaveRanks);
      RefuseAsForeign(launch);
    }
    ranks_ = Communicator(std::make_shared<comm::Group>(std::move(transport)));
    setenv(kAlone, "1", 1);  // A tool that this one starts is not one of the ranks.
    if (ranks_.Rank() == 0) return;
    std::cerr.rdbuf(nullptr);
    if (std::freopen("/dev/null", "w", stdout) == nullptr) ThrowSystemError("open /dev/null");
  }
  ~JoinedRanks() { CUMATRIX_CALL_MODULE(CumatrixLeaveRanks); }
  JoinedRanks(const JoinedRanks&) = delete;
  JoinedRanks& operator=(const JoinedRanks&) = delete;

  const Communicator& Ranks() const { return ranks_; }

 private:
  [[noreturn]] void RefuseAsForeign(const Launch& launch) const {
    const std::string version = CUMATRIX_CALL_MODULE(CumatrixMpiVersion);
    Refuse(launch, "this build's MPI (" + version.substr(0, version.find_first_of(",\n")) +
                       ") cannot join them. Start them with that MPI's own mpirun or with srun "
                       "--mpi=pmix, or build with the launcher's MPI");
  }

  void* module_;
  Communicator ranks_;
};

}  // namespace

const Communicator& RanksOfThisRun() {
  static const Communicator alone;
  static const std::optional<Launch> launch = FindLaunch();
  if (!launch) return alone;
  static const JoinedRanks joined(*launch);
  return joined.Ranks();
}

}  // namespace kaldi::tool
