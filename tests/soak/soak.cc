// Runs mixed work on several threads, and fails if a result changes or memory grows.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <future>
#include <iostream>
#include <random>
#include <vector>

#include "tests/soak/jobs.h"
#include "tests/support/sanitized.h"
#include "util/common-utils.h"

namespace kaldi::soak {
namespace {

constexpr int kSkipped = 77;
constexpr std::array kSizes = {24, 37, 64};
constexpr double kMebibyte = 1 << 20;

struct Task {
  size_t job;
  int32 size;
  double expected;
};

/// In MiB, while no thread is at work.
struct Memory {
  double heap, resident, pool_in_use, pool_reserved;

  static Memory Now() {
    const struct mallinfo2 heap = mallinfo2();
    int64 total_pages = 0, resident_pages = 0;
    std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
    const CuMemoryUsage pool = CuDevice::Instantiate().MemoryUsage();
    const auto mebibytes = [](auto bytes) { return static_cast<double>(bytes) / kMebibyte; };
    return {mebibytes(heap.uordblks + heap.hblkhd), mebibytes(resident_pages * getpagesize()),
            mebibytes(pool.in_use), mebibytes(pool.reserved)};
  }
};

void Print(int64 round, double seconds, const Memory& now) {
  std::cout << "Round " << round << " at " << static_cast<int>(seconds) << " s, in MiB: heap "
            << now.heap << ", resident " << now.resident << ", pool in use " << now.pool_in_use
            << ", pool reserved " << now.pool_reserved << '\n'
            << std::flush;
}

/// The allowances are for caches that fill at the moment when most threads happen to coincide.
void CheckFlat(const Memory& first, const Memory& now) {
  const auto check = [](const char* name, double growth, double allowed) {
    if (growth > allowed) KALDI_ERR << name << " memory grew by " << growth << " MiB";
  };
  check("Heap", now.heap - first.heap, 8);
  check("Pool", now.pool_in_use - first.pool_in_use, 0);
  check("Reserved", now.pool_reserved - first.pool_reserved, 128);
  if (!test::kIsSanitized) check("Resident", now.resident - first.resident, 64);
}

void RunShuffled(std::vector<Task> tasks, uint64 seed) {
  std::shuffle(tasks.begin(), tasks.end(), std::mt19937_64(seed));
  for (const Task& task : tasks) {
    const double result = kJobs.at(task.job)(task.size);
    if (result != task.expected) {
      KALDI_ERR << "Job " << task.job << " of size " << task.size << " is off by "
                << result - task.expected;
    }
  }
}

/// Each round has new threads, so that what a thread leaves behind adds up.
void RunRound(const std::vector<Task>& tasks, int64 round, int32 num_threads) {
  std::vector<std::future<void>> threads;
  threads.reserve(num_threads);
  for (int32 t = 0; t < num_threads; ++t)
    threads.push_back(std::async(std::launch::async, RunShuffled, tasks, round * num_threads + t));
  for (auto& thread : threads) thread.get();
}

int Main(int argc, char** argv) {
  std::string use_gpu = "optional";
  int32 rounds = 8, num_threads = 4;
  double seconds = 0;
  ParseOptions options("Runs mixed work, and fails if a result changes or memory grows.\n");
  options.Register("use-gpu", &use_gpu, "yes, no or optional");
  options.Register("rounds", &rounds, "The fewest rounds. The first half of these warm up");
  options.Register("seconds", &seconds, "The shortest time");
  options.Register("threads", &num_threads, "How many threads call the library at once");
  options.Read(argc, argv);
  CuDevice::Instantiate().SelectGpuId(use_gpu == "yes" ? "optional" : use_gpu);
  if (use_gpu == "yes" && !CuDevice::Instantiate().Enabled())
    return std::getenv("CUMATRIX_REQUIRE_GPU") == nullptr ? kSkipped : 1;

  std::vector<Task> tasks;
  for (size_t job = 0; job < kJobs.size(); ++job) {
    for (const int32 size : kSizes) tasks.push_back({job, size, kJobs.at(job)(size)});
  }
  const Timer timer;
  int64 round = 0;
  while (round < rounds / 2) RunRound(tasks, round++, num_threads);
  const Memory first = Memory::Now();
  Print(round, timer.Elapsed(), first);
  for (int minute = 1; round < rounds || timer.Elapsed() < seconds;) {
    RunRound(tasks, round++, num_threads);
    CheckFlat(first, Memory::Now());
    if (timer.Elapsed() < 60 * minute) continue;
    Print(round, timer.Elapsed(), Memory::Now());
    ++minute;
  }
  Print(round, timer.Elapsed(), Memory::Now());
  return 0;
}

}  // namespace
}  // namespace kaldi::soak

int main(int argc, char** argv) {
  try {
    return kaldi::soak::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
