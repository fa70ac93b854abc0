// What needs two real cards, or a view of the calls that reach CUDA, on a simulated runtime.
#include <sys/wait.h>

#include <optional>
#include <thread>

#include "tests/simulated/runtime.h"
#include "tests/support/support.h"

namespace kaldi::test::simulated {
namespace {

using Calls = std::vector<std::string>;
using Doomed = std::optional<CuVector<float>>;

CuDevice& Cu() { return CuDevice::Instantiate(); }

int CurrentCard() {
  int card = -1;
  cudaGetDevice(&card);
  return card;
}

// ctest runs each in a process of its own, so no GPU is selected at its start.

TEST(Simulated, ScopesAndCallsRestoreTheCurrentCard) {
  CuVector<float> on_second;
  {
    const CuScope outer(1);
    EXPECT_EQ(CurrentCard(), 1);
    on_second.Resize(10);
    {
      const CuScope inner(0);
      on_second.Add(1);
      EXPECT_EQ(LastLaunch().card, 1);
      EXPECT_EQ(CurrentCard(), 0);
    }
    EXPECT_EQ(CurrentCard(), 1);
  }
  EXPECT_EQ(CurrentCard(), 0);
  on_second.Add(1);
  EXPECT_EQ(LastLaunch().card, 1);
  EXPECT_EQ(CuSubVector<float>(on_second.Data(), 10).GpuId(), 1);
  EXPECT_TRUE(
      FailsWith([&] { CuSubVector<float>(on_second.Data(), 10, CuGpuId(0)); }, {"on GPU 1"}));
  on_second.Resize(0);
  SynchronizeGpu();
  EXPECT_EQ(CurrentCard(), 0);
}

TEST(Simulated, TheSelectedGpuStaysCurrentInEveryThreadAndMayChange) {
  Cu().SelectGpuId(1);
  std::thread([] {
    const CuVector<float> x(10);
    EXPECT_EQ(CurrentCard(), 1);
  }).join();
  CuVector<float> earlier(10);
  Cu().SelectGpuId(0);
  earlier.Add(1);
  EXPECT_EQ(LastLaunch().card, 1);
  EXPECT_EQ(CurrentCard(), 0);
  EXPECT_EQ(CuVector<float>(10).GpuId(), 0);
}

TEST(Simulated, EachGpuKeepsTheStreamOfItsInnermostScope) {
  const CuScope first(0, NewStream());
  cudaStream_t of_first = Cu().Stream();
  CuVector<float> x(10);
  const CuScope second(1);
  x.Add(1);
  EXPECT_EQ(LastLaunch().stream, of_first);
}

TEST(Simulated, AScopeAddsNoWaitAndNoEvent) {
  cudaStream_t stream = NewStream();
  Cu().SelectGpuId(0);
  CuVector<float> x(10);
  TakeCalls();
  {
    const CuScope scope(0, stream);
    x.AddVec(1, CuVector<float>(10));
  }
  EXPECT_EQ(LastLaunch().stream, stream);
  EXPECT_EQ(TakeCalls(), Calls());
}

TEST(Simulated, ACopyBetweenCardsFollowsTheSourcesWork) {
  Cu().SelectGpuId(0);
  const std::vector<float> values{1, 2, 3};
  const CuVector<float> first(SubVector<float>(values.data(), 3));
  const CuScope scope(1);
  CuVector<float> second(3);
  TakeCalls();
  second.CopyFromVec(first);
  EXPECT_EQ(TakeCalls(),
            (Calls{"cudaStreamSynchronize", "cudaMemcpyPeerAsync", "cudaStreamSynchronize"}));
  EXPECT_EQ(ValuesOf(second), values);
}

TEST(Simulated, MemoryIsFreedAfterBothStreamsAndDelaysNeither) {
  cudaStream_t maker = NewStream(), freer = NewStream();
  Doomed x;
  {
    const CuScope scope(0, maker);
    x.emplace(10);
  }
  Mark of_maker{};
  {
    const CuScope again(0, maker);
    of_maker = Queue(maker);
  }
  cudaStreamDestroy(maker);
  const void* memory = x->Data();
  const CuScope scope(0, freer);
  const Mark of_freer = Queue(freer);
  x.reset();
  EXPECT_TRUE(IsFreedAfter(memory, of_maker));
  EXPECT_TRUE(IsFreedAfter(memory, of_freer));
  EXPECT_FALSE(Follows(freer, of_maker));
}

TEST(Simulated, AGuardsStreamFreesOlderMemoryByItself) {
  Cu().SelectGpuId(0);
  Doomed x(10);
  const void* memory = x->Data();
  const Mark before = Queue(cudaStreamPerThread);
  const CuStreamGuard guard(NewStream());
  const Mark within = Queue(Cu().Stream());
  TakeCalls();
  x.reset();
  EXPECT_EQ(TakeCalls(), Calls());
  EXPECT_TRUE(IsFreedAfter(memory, before) && IsFreedAfter(memory, within));
}

TEST(Simulated, AnotherThreadsMemoryWaitsForThatThreadUnlessItIsIdle) {
  Cu().SelectGpuId(0);
  for (const bool is_idle : {false, true}) {
    Doomed x(10);
    const void* memory = x->Data();
    const Mark mark = Queue(Cu().Stream());
    if (is_idle) SynchronizeGpu();
    std::thread([&] { x.reset(); }).join();
    EXPECT_EQ(IsFreed(memory), is_idle);
    const CuVector<float> next(10);
    EXPECT_TRUE(IsFreedAfter(memory, mark));
  }
}

TEST(Simulated, AFullCardTakesBackWhatASleepingThreadHoldsUp) {
  static constexpr int32 kMostOfCard = kTotalBytes / sizeof(float) * 6 / 10;
  Cu().SelectGpuId(0);
  Doomed x(kMostOfCard);
  const void* memory = x->Data();
  const Mark mark = Queue(Cu().Stream());
  std::thread([&] {
    x.reset();
    x.emplace(kMostOfCard);
    EXPECT_TRUE(FailsWith([] { const CuVector<float> more(kMostOfCard); }, {"out of memory"}));
  }).join();
  EXPECT_TRUE(IsFreedAfter(memory, mark));
}

TEST(Simulated, AGeneratorsNextFillFollowsItsLastOnAnyStream) {
  Cu().SelectGpuId(0);
  CuVector<float> x(8);
  cudaStream_t earlier = cudaStreamPerThread;
  x.SetRandn();
  for (cudaStream_t stream : {NewStream(), NewStream(), cudaStreamPerThread}) {
    Mark mark = Queue(earlier);
    --mark.count;  // The last fill.
    const CuScope scope(0, stream);
    EXPECT_FALSE(Follows(stream, mark));
    x.SetRandn();
    EXPECT_TRUE(Follows(stream, mark));
    earlier = stream;
  }
}

TEST(Simulated, AGraphHoldsItsMemoryAndOtherThreadsLeaveItsCaptureAlone) {
  Cu().SelectGpuId(0);
  Doomed older(10), of_others(10), newer;
  const void* const old_memory = older->Data();
  BeginCapture(cudaStreamPerThread);
  older.reset();
  const void* const scratch = CuVector<float>(10).Data();
  EXPECT_EQ(newer.emplace(10).Data(), scratch);
  std::thread([&] {
    CuVector<float>(10).Sum();
    of_others.reset();
  }).join();
  cudaGraph_t graph = EndCapture(cudaStreamPerThread);
  EXPECT_EQ(Cu().MemoryUsage().in_use, 2 * 10 * sizeof(float));
  DestroyGraph(graph);
  Cu().MemoryUsage();
  EXPECT_TRUE(IsFreed(old_memory));
  EXPECT_FALSE(IsFreed(scratch));
  newer.reset();
  EXPECT_EQ(Cu().MemoryUsage().in_use, 0);
}

// No kernel runs here, so the result never arrives, as under WSL before a flush.
TEST(Simulated, AWaitForANumberFlushesItsLaunchAndAnEndingThreadFreesNothing) {
  Cu().SelectGpuId(0);
  const CuVector<float> x(10);
  TakeCalls();
  std::thread([&] { x.Sum(); }).join();
  const Calls calls = TakeCalls();
  EXPECT_EQ(calls.at(0), "cudaStreamQuery");
  EXPECT_EQ(std::count(calls.begin(), calls.end(), "cudaFreeHost"), 0);
}

TEST(Simulated, AnIntegratedCardCountsThePageCacheAsFree) {
  for (const int32 gpu_id : {0, 1}) {
    const CuScope scope(gpu_id);
    int64 free = 0;
    GetFreeGpuMemory(&free, nullptr);
    EXPECT_EQ(free, gpu_id == 0 ? kFreeBytes : kTotalBytes);
  }
}

TEST(Simulated, AForkedChildNeverCallsCuda) {
  Cu().SelectGpuId(0);
  std::thread([] {
    static CuMatrix<float> inherited(2, 2);
    inherited.SetRandn();
    inherited.CopyRows(CuMatrix<float>(2, 2), CuArray<int32>(2));
    inherited.Sum();
    const pid_t child = fork();
    if (child == 0) {
      const bool refuses = FailsWith([] { inherited.Add(1); }, {"forked"});
      Cu().SelectGpuId("optional");
      CuVector<float>(4).SetRandn();
      SynchronizeGpu();
      std::exit(refuses ? 42 : 1);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 42) << "the status is " << status;
  }).join();
}

}  // namespace
}  // namespace kaldi::test::simulated
