#include "base/interruption.h"

#include <atomic>
#include <thread>

#include "base/thread-pool.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

using namespace internal;

TEST(Interruption, StopsTheTasksOfEveryThreadAndLeavesThePoolUsable) {
  const int32 usual = GetNumCpuThreads();
  SetNumCpuThreads(3);
  std::atomic<int64> begun{0};
  {
    const InterruptionScope scope([] { return true; });
    const auto until_stopped = [&](int64 /*index*/) {
      ++begun;
      while (!IsInterrupted()) std::this_thread::yield();
    };
    EXPECT_THROW(ParallelFor(1000, until_stopped), Interrupted);
  }
  EXPECT_LE(begun.exchange(0), 3);
  ParallelFor(1000, [&](int64 /*index*/) { ++begun; });
  EXPECT_EQ(begun, 1000);
  SetNumCpuThreads(usual);
}

TEST(Interruption, AScopeStopsWithTheOneAroundItButNotTheReverse) {
  bool is_over = false;
  const InterruptionScope outer([&] { return is_over; });
  for (const bool inner_stops : {true, false}) {
    is_over = !inner_stops;
    {
      const InterruptionScope inner([&] { return inner_stops; });
      while (!IsInterrupted()) std::this_thread::yield();
    }
    EXPECT_EQ(IsInterrupted(), is_over);
  }
}

TEST(Interruption, AJobWithinATaskRunsToItsEnd) {
  const InterruptionScope scope([] { return true; });
  std::atomic<int64> done{0};
  const auto outer = [&](int64 /*index*/) {
    while (!IsInterrupted()) std::this_thread::yield();
    ParallelFor(10, [&](int64 /*index*/) { ++done; });
  };
  EXPECT_THROW(ParallelFor(1, outer), Interrupted);
  EXPECT_EQ(done, 10);
}

}  // namespace
}  // namespace kaldi::test
