#include "cudamatrix/comm/machine.h"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "base/thread-pool.h"

namespace kaldi::internal::comm {
namespace {

cpu_set_t AllowedCores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

}  // namespace

std::string WhereThisProcessRuns() {
  utsname system{};
  uname(&system);
  const cpu_set_t cores = AllowedCores();
  return system.nodename +
         ('\n' + std::string(reinterpret_cast<const char*>(&cores), sizeof cores));
}

PlaceOnMachine PlaceOnMachine::Among(const std::vector<std::string>& places, int32 rank) {
  const std::string& own = places[rank];
  const auto is_here = [machine = own.substr(0, own.find('\n') + 1)](const std::string& place) {
    return place.starts_with(machine);
  };
  return {static_cast<int32>(std::count_if(places.begin(), places.begin() + rank, is_here)),
          static_cast<int32>(std::ranges::count(places, own))};
}

ShareOfCores::ShareOfCores(const PlaceOnMachine& place)
    : before_(GetNumCpuThreads()), share_(before_) {
  if (place.ranks_on_cores == 1 || std::getenv("CUMATRIX_NUM_THREADS") != nullptr) return;
  if (const cpu_set_t cores = AllowedCores(); before_ == CPU_COUNT(&cores))
    SetNumCpuThreads(share_ = std::max(1, before_ / place.ranks_on_cores));
}

ShareOfCores::~ShareOfCores() {
  if (share_ != before_ && GetNumCpuThreads() == share_) SetNumCpuThreads(before_);
}

}  // namespace kaldi::internal::comm
