#include <thread>

#include "base/interruption.h"
#include "base/thread-pool.h"
#include "cudamatrix/comm/buffers.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/comm/group.h"
#include "cudamatrix/comm/shared-checkpoint.h"
#include "cudamatrix/cu-matrix.h"
#include "tests/mpi/ranks.h"

namespace kaldi::test {
namespace {

namespace comm = internal::comm;

CUMATRIX_RANKS_SUITE(Ranks);

Matrix<float> Numbered(int32 rows, int32 cols, int32 first) {
  Matrix<float> numbers(rows, cols);
  std::iota(numbers.Data(), numbers.Data() + int64{rows} * cols, first);
  return numbers;
}

TEST_P(Ranks, JoinPartsOfAnyLength) {
  std::vector<int32> expected;
  for (int32 each = 0; each < size; ++each) expected.insert(expected.end(), each % 3, each);
  EXPECT_EQ(comm::Joined(world, std::vector(rank % 3, rank)), expected);
  EXPECT_TRUE(comm::Any(world, rank == size - 1));
  EXPECT_FALSE(comm::Any(world, false));
  EXPECT_EQ(comm::OfFirstRank(world, rank - 9), -9);
}

// One rank that has a GPU sends to itself through NCCL.
TEST_P(Ranks, PassViewsAroundARing) {
  const int32 before = (rank + size - 1) % size;
  const CuMatrix<float> own(Numbered(300, 700, rank)), got(300, 700);
  const CuSubMatrix<float> left = got.ColRange(0, 99), last = got.Range(299, 1, 99, 601);
  comm::Exchange(world,
                 {{(rank + 1) % size, SpanOf(own.ColRange(1, 99))},
                  {(rank + 1) % size, SpanOf(own.Range(0, 1, 0, 601))}},
                 {{before, SpanOf(left)}, {before, SpanOf(last)}});
  const Matrix<float> sent = Numbered(300, 700, before);
  EXPECT_TRUE(ValuesOf(left) == ValuesOf(sent.ColRange(1, 99)));
  EXPECT_EQ(ValuesOf(last), ValuesOf(sent.Range(0, 1, 0, 601)));
  EXPECT_EQ(got.Range(0, 299, 99, 601).Sum(), 0);

  const comm::Nccl* nccl = GroupOf(world)->WireForBuffers().ItsNccl();
  const bool has_own_cards = OnGpu() && (size == 1 || are_apart);
  if (has_own_cards || size > 2) {
    EXPECT_EQ(nccl != nullptr, has_own_cards && comm::Nccl::Loads());
  }
  std::cout << (nccl != nullptr ? "NCCL" : "MPI") << " carried the buffers.\n";
}

TEST_P(Ranks, GatherTheRowsOfAView) {
  for (const int32 rows : {1, 5, 1000}) {
    const Matrix<float> whole = Numbered(rows, 33, 1);
    const CuMatrix<float> frame(rows, 35);
    const CuSubMatrix<float> all = frame.ColRange(1, 33);
    const comm::Region own{world.OwnStripe(rows), {0, 33}};
    CopyBytes(comm::PartOf(SpanOf(all), own), comm::PartOf(SpanOf(whole), own));
    comm::GatherRows(world, SpanOf(all));
    EXPECT_TRUE(ValuesOf(all) == ValuesOf(whole));
    EXPECT_EQ(frame.ColRange(0, 1).Sum() + frame.ColRange(34, 1).Sum(), 0);
  }
}

TEST_P(Ranks, LeaveTheProgramsOwnMessagesAlone) {
  MPI_Request request = MPI_REQUEST_NULL;
  int32 got = -1;
  MPI_Irecv(&got, 1, MPI_INT32_T, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  const Vector<float> sent(1), received(1);
  comm::Exchange(world, {{(rank + 1) % size, SpanOf(sent)}},
                 {{(rank + size - 1) % size, SpanOf(received)}});
  MPI_Send(&size, 1, MPI_INT32_T, rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(got, size);
}

TEST_P(Ranks, AllStopWhereverOneFails) {
  const auto last_fails_at = [&](int32 place) {
    const auto reach = [&](int32 here) {
      if (rank == size - 1 && here == place) throw std::out_of_range("no disk");
    };
    RunOnAllRanks(world, [&] {
      reach(0);
      RunOnAllRanks(world, [&] {
        reach(1);
        comm::Joined(world, std::vector{rank});
        reach(2);
      });
      reach(3);
    });
  };
  for (int32 place = 0; place < 4; ++place) {
    if (rank == size - 1) {
      EXPECT_THROW(last_fails_at(place), std::out_of_range);
    } else {
      const std::string who = "on rank " + std::to_string(size - 1) + " of " + std::to_string(size);
      EXPECT_TRUE(FailsWith([&] { last_fails_at(place); }, {who + ": no disk"}));
    }
  }
  EXPECT_NO_THROW(last_fails_at(4));
}

TEST_P(Ranks, LeaveEndlessWorkWhenOneFails) {
  const auto work = [&] {
    if (rank == size / 2) CUMATRIX_THROW << "no disk";
    while (true) {
      internal::ThrowIfInterrupted();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  };
  RunOnAllRanks(world, [&] {
    EXPECT_TRUE(FailsWith([&] { RunOnAllRanks(world, work); }, {"no disk"}));
    std::this_thread::sleep_for(
        std::chrono::milliseconds(2 * internal::kMillisecondsBetweenChecks));
    EXPECT_FALSE(internal::IsInterrupted());
  });
}

TEST_P(Ranks, SayIfTheyAreOutOfStep) {
  const Vector<float> row(1 + rank % 2);
  const auto unlike_calls = [&] {
    rank == 0 ? void(comm::Any(world, false)) : void(comm::Joined(world, std::vector{1}));
  };
  const auto unlike_sizes = [&] {
    comm::Exchange(world, {{(rank + 1) % size, SpanOf(row)}},
                   {{(rank + size - 1) % size, SpanOf(row)}});
  };
  if (size == 1) return;
  EXPECT_TRUE(FailsWith(unlike_calls, {"out of step"}));
  EXPECT_TRUE(FailsWith([&] { RunOnAllRanks(world, unlike_calls); }, {"out of step"}));
  EXPECT_TRUE(FailsWith(unlike_sizes, {"out of step"}));
  EXPECT_TRUE(comm::Any(world, rank == 0));
}

TEST_P(Ranks, ShareARunOnlyWithTheSameSettings) {
  using Settings = std::vector<internal::RunSetting>;
  const auto start = [&](const Settings& first, const Settings& others) {
    return [=, this] { comm::SharedCheckpoint(world, {}, rank == 0 ? first : others); };
  };
  const Settings one = {{"--seed", "1"}}, two = {{"--seed", "1"}, {"held-data", "7"}};
  EXPECT_NO_THROW(start(two, two)());
  if (size == 1) return;
  EXPECT_TRUE(FailsWith(start(two, one), {"no held-data"}));
  EXPECT_TRUE(FailsWith(start(one, two), {"other held-data"}));
  EXPECT_TRUE(FailsWith(start(one, {{"--seed", "11"}}), {"--seed=11, unlike rank 0"}));
  EXPECT_TRUE(
      FailsWith(start({{"held-data", "7"}, {"data", "8"}}, {{"data", "7"}}), {"other data"}));
}

TEST(RanksOnMachines, CountThoseThatShareAMachineOrItsCores) {
  const std::vector<std::string> places = {"a\n01", "ab\n01", "a\n10", "a\n01", "ab\n01"};
  const comm::PlaceOnMachine fourth = comm::PlaceOnMachine::Among(places, 3);
  EXPECT_EQ(fourth.local_rank, 2);
  EXPECT_EQ(fourth.ranks_on_cores, 2);
  const int32 before = GetNumCpuThreads();
  if (std::getenv("CUMATRIX_NUM_THREADS") == nullptr) {
    const comm::ShareOfCores share(fourth);
    EXPECT_EQ(GetNumCpuThreads(), std::max(1, before / 2));
  }
  EXPECT_EQ(GetNumCpuThreads(), before);
}

}  // namespace
}  // namespace kaldi::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
