// These tests run under mpirun. None may return early, or the other ranks would wait for it.
#pragma once

#include "cudamatrix/comm/mpi/mpi-communicator.h"
#include "tests/support/support.h"

namespace kaldi::test {

/// With a GPU, every third rank still takes the CPU, unless NCCL is to see separate cards.
class RanksTest : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped())
      SelectGpuByLocalRank(world, OnGpu() && (are_apart || rank % 3 != 2) ? "yes" : "no");
  }

  const bool are_apart = std::getenv("NCCL_HOSTID") != nullptr;
  const Communicator world = MPI_COMM_WORLD;
  const int32 rank = world.Rank(), size = world.Size();
};

#define CUMATRIX_RANKS_SUITE(Suite)                                \
  using Suite = ::kaldi::test::RanksTest;                          \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("Cpu", "Gpu"), \
                           [](const auto& named) { return named.param; })

}  // namespace kaldi::test
