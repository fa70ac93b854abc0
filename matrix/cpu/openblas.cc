#include "matrix/cpu/openblas.h"

#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

namespace kaldi::internal {
namespace {

constexpr size_t kBufferBytes = size_t{130} << 20;
/// Each of its threads has a buffer, a stack, and perhaps a heap of its own.
constexpr size_t kThreadBytes = kBufferBytes + (size_t{80} << 20);
constexpr size_t kLibraryBytes = size_t{64} << 20;

std::atomic<size_t> calls_in_flight = 0;

bool IsMemoryLimited() {
  static const bool is_limited =
      std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto kind) {
        rlimit limit{};
        return getrlimit(kind, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
      });
  return is_limited;
}

bool CanMap(size_t bytes) {
  void* trial = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

size_t ThreadsOfOpenBlas() {
  cpu_set_t allowed;
  const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  for (const char* variable : {"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* setting = std::getenv(variable);
    const long count = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
    if (count > 0) return std::min(count, cores);
  }
  return cores;
}

void* LoadOpenBlas() {
  if (std::getenv("CUMATRIX_NO_OPENBLAS") != nullptr) return nullptr;
  if (!CanMap(kLibraryBytes + ThreadsOfOpenBlas() * kThreadBytes)) return nullptr;
  return dlopen("libopenblas.so.0", RTLD_NOW);
}

}  // namespace

void* FindInOpenBlas(const std::string& routine) {
  static void* const library = LoadOpenBlas();
  return library != nullptr ? dlsym(library, routine.c_str()) : nullptr;
}

OpenBlasCall::OpenBlasCall() { ++calls_in_flight; }
OpenBlasCall::~OpenBlasCall() { --calls_in_flight; }

bool OpenBlasCall::HasRoom() const {
  return !IsMemoryLimited() || CanMap(calls_in_flight * kBufferBytes);
}

}  // namespace kaldi::internal
