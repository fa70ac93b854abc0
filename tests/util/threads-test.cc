#include <array>
#include <atomic>

#include "tests/support/endings.h"
#include "util/kaldi-thread.h"
#include "util/parse-options.h"

namespace kaldi::test {
namespace {

/// A job or a task that is made of two functions.
struct Steps : MultiThreadable {
  Steps(std::function<void()> first, std::function<void()> last)
      : compute(std::move(first)), finish(std::move(last)) {}
  Steps(const Steps&) = default;
  ~Steps() override { finish(); }
  void operator()() override { compute(); }

  std::function<void()> compute, finish;
};

struct SumOfShare : MultiThreadable {
  explicit SumOfShare(int64* all) : total(all) {}
  SumOfShare(const SumOfShare&) = default;
  ~SumOfShare() override { *total += sum; }
  void operator()() override {
    for (int32 term = thread_id_; term <= 1000; term += num_threads_) sum += term;
  }

  int64* total;
  int64 sum = 0;
};

TEST(Semaphores, CountSignalsAcrossThreads) {
  Semaphore ready, taken(1);
  int32 slot = 0, sum = 0;
  std::thread producer([&] {
    for (int32 i = 1; i <= 100; ++i) {
      taken.Wait();
      slot = i;
      ready.Signal();
    }
  });
  for (int32 i = 0; i < 100; ++i) {
    ready.Wait();
    sum += slot;
    taken.Signal();
  }
  producer.join();
  EXPECT_EQ(sum, 5050);
  EXPECT_FALSE(ready.TryWait());
  EXPECT_TRUE(taken.TryWait());
  EXPECT_TRUE(FailsWith([] { const Semaphore bad(-1); }, {"0 or more", "-1"}));
}

TEST(MultiThreaders, ShareAllOfTheWork) {
  for (const int32 count : {0, 1, 7}) {
    int64 total = 0;
    static_cast<void>(MultiThreader<SumOfShare>(count, SumOfShare(&total)));
    EXPECT_EQ(total, 500500) << count;
  }
}

TEST(MultiThreaders, RunBesideTheirOwnerUnlessThereAreNoThreads) {
  Semaphore arrived, released;
  const Steps meet([&] { arrived.Signal(), released.Wait(); }, [] {});
  {
    const MultiThreader<Steps> threads(3, meet);
    for (int32 i = 0; i < 3; ++i) arrived.Wait();
    for (int32 i = 0; i < 3; ++i) released.Signal();
  }
  EXPECT_FALSE(released.TryWait());
  std::thread::id used;
  const MultiThreader<Steps> none(0, Steps([&] { used = std::this_thread::get_id(); }, [] {}));
  EXPECT_EQ(used, std::this_thread::get_id());
}

TEST(TaskSequencers, FinishInOrderTasksThatEndInReverse) {
  constexpr int32 kCount = 5;
  std::array<Semaphore, kCount + 1> computed;
  std::vector<int32> order;
  TaskSequencer<Steps> sequencer({kCount, 0});
  for (int32 i = 0; i < kCount; ++i) {
    sequencer.Run(new Steps([&, i] { computed[i + 1].Wait(), computed[i].Signal(); },
                            [&, i] { order.push_back(i); }));
  }
  computed[kCount].Signal();
  sequencer.Wait();
  EXPECT_EQ(order, (std::vector<int32>{0, 1, 2, 3, 4}));
}

TEST(TaskSequencers, ComputeLaterTasksWhileAnEarlierOneWrites) {
  Semaphore third_has_run;
  int32 finished = 0;
  {
    TaskSequencer<Steps> sequencer({1, 3});
    sequencer.Run(new Steps([] {}, [&] { third_has_run.Wait(), ++finished; }));
    sequencer.Run(new Steps([] {}, [&] { ++finished; }));
    sequencer.Run(new Steps([&] { third_has_run.Signal(); }, [&] { ++finished; }));
  }
  EXPECT_EQ(finished, 3);
}

TEST(TaskSequencers, KeepToBothLimits) {
  std::atomic<int32> computing = 0, unfinished = 0;
  const auto compute = [&] {
    EXPECT_LE(++computing, 2);
    EXPECT_LE(++unfinished, 3);
    Sleep(0.0002);
    --computing;
  };
  TaskSequencer<Steps> sequencer({2, 3});
  for (int32 i = 0; i < 50; ++i)
    sequencer.Run(new Steps(compute, [&] { Sleep(0.0005), --unfinished; }));
  sequencer.Wait();
  EXPECT_EQ(unfinished, 0);
}

TEST(TaskSequencers, NameTheOptionThatIsWrong) {
  TaskSequencerConfig config;
  ParseOptions options("");
  config.Register(&options);
  const char* argv[] = {"prog", "--print-args=false", "--num-threads=3", "--num-threads-total=2"};
  options.Read(4, argv);
  EXPECT_TRUE(FailsWith([&] { const TaskSequencer<Steps> bad(config); },
                        {"--num-threads-total is 2", "which is 3"}));
  EXPECT_TRUE(FailsWith([] { const TaskSequencer<Steps> bad({-1, 0}); }, {"--num-threads", "-1"}));
}

using WorkerDeathTest = EndingTest;

TEST_F(WorkerDeathTest, AnyExceptionEndsTheProcessWithOneErrorLine) {
  const auto as_job = [](const std::function<void()>& work) {
    const MultiThreader<Steps> threads(1, Steps(work, [] {}));
    Semaphore().Wait();
  };
  EXPECT_DEATH(as_job([] { CUMATRIX_THROW << "quiet"; }), OnlyError("quiet"));
  EXPECT_DEATH(as_job([] { KALDI_ERR << "logged"; }), OnlyError("logged"));
  EXPECT_DEATH(as_job([] { throw std::range_error("foreign"); }), OnlyError("foreign"));
  EXPECT_DEATH(as_job([] { throw 1; }), OnlyError("an exception [^\n]*"));
  const auto fail = [] { CUMATRIX_THROW << "in a task"; };
  EXPECT_DEATH(TaskSequencer<Steps>({1, 0}).Run(new Steps(fail, [] {})), OnlyError("in a task"));
  EXPECT_DEATH(TaskSequencer<Steps>({1, 0}).Run(new Steps([] {}, fail)), OnlyError("in a task"));
}

}  // namespace
}  // namespace kaldi::test
