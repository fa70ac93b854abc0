// The library as a guest in a program that has its own graphs, threads, processes and cuBLAS calls.
#include <cublas_v2.h>
#include <sys/wait.h>

#include <optional>
#include <thread>

#include "cudamatrix/gpu/cuda-library.h"
#include "tests/support/streams.h"

namespace kaldi::test {
namespace {

CuDevice& Cu() { return CuDevice::Instantiate(); }

/// CUDA lets go of a graph's memory on a thread of its own.
bool UsageFallsTo(size_t bytes) {
  for (int look = 0; look < 1000; ++look) {
    Cu().ReleaseCachedMemory();
    if (Cu().MemoryUsage().in_use <= bytes) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

void UseEveryHandle() {
  CuMatrix<float> x(40, 40), square(40, 40);
  x.AddToDiag(2);
  square.AddMatMat(1, x, kNoTrans, x, kNoTrans, 0);
  square.SymInvertPosDef();
  x.CopyRows(square, CuArray<int32>(40));
  EXPECT_EQ(x.Sum(), 10);
}

using GuestOnGpu = GpuTest;

void ExpectThreadsToWorkDuringACapture() {
  CuVector<float> x(100);
  // The first must make its handles, and the second is given them.
  const Graph graph(Cu().Stream(), [&] {
    x.Add(1);
    for (int turn = 0; turn < 2; ++turn)
      std::thread([] { EXPECT_NO_THROW(UseEveryHandle()); }).join();
    x.Add(2);
  });
  graph.Replay();
  EXPECT_EQ(x.Sum(), 300);
}

TEST_F(GuestOnGpu, ThreadsWorkAndEndDuringACaptureOfTheDefaultStream) {
  ExpectThreadsToWorkDuringACapture();
}

TEST_F(GuestOnGpu, ThreadsWorkAndEndDuringACaptureOfACallersStream) {
  const auto stream = NewStream();
  const CuStreamGuard guard(stream.get());
  ExpectThreadsToWorkDuringACapture();
}

TEST_F(GuestOnGpu, JoiningAThreadWaitsForNoOtherStream) {
  cublasContext* first = nullptr;
  std::thread([&] {
    UseEveryHandle();
    first = Cu().GetCublasHandle();
  }).join();
  const auto stream = NewStream();
  const Gate gate(stream.get());
  std::thread([&] {
    UseEveryHandle();
    EXPECT_EQ(Cu().GetCublasHandle(), first);
  }).join();
}

TEST_F(GuestOnGpu, AGraphKeepsAnOlderMatrixUntilItIsDestroyed) {
  CuVector<float> sums(1 << 20);
  const size_t before = Cu().MemoryUsage().in_use;
  {
    std::optional<CuVector<float>> older(1 << 20);
    older->Set(3);
    const Graph graph(Cu().Stream(), [&] {
      sums.AddVec(1, *older);
      older.reset();
      CuVector<float>(1 << 20).Set(100);
    });
    for (int replay = 1; replay <= 3; ++replay) {
      CuVector<float>(1 << 20).Set(200);
      graph.Replay();
      EXPECT_EQ(sums.Min(), 3 * replay);
      EXPECT_EQ(sums.Max(), 3 * replay);
    }
  }
  EXPECT_TRUE(UsageFallsTo(before));
}

TEST_F(GuestOnGpu, AMatrixThatIsResizedInACaptureOutlivesReplaysAndTheGraph) {
  const size_t before = Cu().MemoryUsage().in_use;
  {
    CuMatrix<float> x(10, 10);
    x.Set(1);
    {
      const Graph graph(Cu().Stream(), [&] {
        x.Resize(20, 20, kCopyData);
        x.Add(1);
      });
      EXPECT_TRUE(graph.CanBeCopied());
      for (int replay = 0; replay < 3; ++replay) {
        graph.Replay();
        EXPECT_EQ(x.Sum(), 500);
      }
    }
    CuMatrix<float>(20, 20).Set(9);
    EXPECT_EQ(x.Sum(), 500);
  }
  EXPECT_TRUE(UsageFallsTo(before));
}

TEST_F(GuestOnGpu, ACapturesTemporariesShareTheirMemory) {
  constexpr int32 kLength = 1 << 20;
  CuVector<float> total(kLength);
  const size_t before = Cu().MemoryUsage().in_use;
  const Graph graph(Cu().Stream(), [&] {
    for (int i = 0; i < 50; ++i) {
      CuVector<float> term(kLength);
      term.Add(static_cast<float>(i));
      total.AddVec(1, term);
    }
  });
  EXPECT_LE(Cu().MemoryUsage().in_use, before + kLength * sizeof(float));
  graph.Replay();
  graph.Replay();
  EXPECT_EQ(total(kLength - 1), 2 * 1225);
}

TEST_F(GuestOnGpu, GraphsOfSplitSumsAndProductsCanBeCopied) {
  CuMatrix<float> ones(1 << 17, 64), wide(2, 1 << 21), product(64, 64), batch(128, 64);
  CuVector<float> of_columns(64), of_rows(2);
  ones.Set(1);
  wide.Set(1);
  CuSubMatrix<float> a = ones.RowRange(0, 64), c0 = batch.RowRange(0, 64),
                     c1 = batch.RowRange(64, 64);
  const Graph graph(Cu().Stream(), [&] {
    of_columns.AddRowSumMat(1, ones);
    of_rows.AddColSumMat(1, wide);
    product.AddMatMat(1, ones, kTrans, ones, kNoTrans, 1);
    AddMatMatBatched<float>(1, {&c1, &c0}, {&a, &a}, kNoTrans, {&a, &a}, kNoTrans, 1);
  });
  EXPECT_TRUE(graph.CanBeCopied());
  graph.Replay();
  graph.Replay();
  EXPECT_EQ(of_columns(63), 2 << 17);
  EXPECT_EQ(of_rows(1), 2 << 21);
  EXPECT_EQ(product(63, 63), 2 << 17);
  EXPECT_EQ(batch(127, 63), 128);
}

TEST_F(GuestOnGpu, AWaitThrowsAndLeavesTheCaptureWhole) {
  CuMatrix<float> x(4, 4);
  std::optional<HostMirror<CuMatrix<float>>> mirror(x);
  const Graph graph(Cu().Stream(), [&] {
    EXPECT_TRUE(FailsWith(SynchronizeGpu, {"SynchronizeGpu", "graph"}));
    EXPECT_TRUE(FailsWith([] { Cu().ReleaseCachedMemory(); }, {"graph"}));
    EXPECT_TRUE(FailsWith([&] { x.SymInvertPosDef(); }, {"graph"}));
    EXPECT_TRUE(FailsWith([&] { mirror->Wait(); }, {"graph"}));
    mirror.reset();
    x.Add(1);
  });
  graph.Replay();
  EXPECT_EQ(x.Sum(), 16);
}

TEST_F(GuestOnGpu, ABatchOfManyProductsFindsEachOfItsMatrices) {
  constexpr int32 kCount = 500;
  Matrix<float> values(kCount, 2);
  for (int32 i = 0; i < kCount; ++i) values.Row(i).Set(static_cast<float>(i));
  const CuMatrix<float> rows(values);
  CuMatrix<float> squares(kCount, 1);
  std::vector<CuSubMatrix<float>> views;
  views.reserve(2 * kCount);
  std::vector<CuSubMatrix<float>*> factors, results;
  for (int32 i = 0; i < kCount; ++i) {
    factors.push_back(&views.emplace_back(rows.RowRange(i, 1)));
    results.push_back(&views.emplace_back(squares.RowRange(i, 1)));
  }
  for (int32 turn = 1; turn <= 2; ++turn) {
    AddMatMatBatched<float>(1, results, factors, kNoTrans, factors, kTrans, 1);
    const std::vector<float> found = ValuesOf(squares);
    for (int32 i = 0; i < kCount; ++i) ASSERT_EQ(found[i], 2 * turn * i * i);
    // They are then no longer evenly spaced.
    std::swap(factors[1], factors[7]);
    std::swap(results[1], results[7]);
  }
}

// Every card takes this in several launches. The sums are of small integers, and so are exact.
TEST_F(GuestOnGpu, AProductInSeveralLaunchesAddsUpEachSliceOnce) {
  constexpr int32 kSide = 8192, kInner = 100001;
  CuMatrix<float> a(kInner, kSide, kUndefined), c(kSide, kSide);
  CuRand<float>(1).RandInteger(&a, 0, 3);
  CuVector<float> expected(kSide), last(kInner);
  last.CopyColFromMat(a, kSide - 1);
  expected.Set(5);
  expected.AddMatVec(2, a, kTrans, last, 3);
  const auto expect_last_row = [&](const std::function<void()>& multiply) {
    c.Set(5);
    multiply();
    EXPECT_EQ(ValuesOf(c.Row(kSide - 1)), ValuesOf(expected));
  };
  expect_last_row([&] { c.AddMatMat(2, a, kTrans, a, kNoTrans, 3); });
  expect_last_row([&] { c.SymAddMat2(2, a, kTrans, 3); });
  const CuMatrix<float> turned(a, kTrans);
  expect_last_row([&] { c.AddMatMat(2, turned, kNoTrans, turned, kTrans, 3); });
  expect_last_row([&] { c.SymAddMat2(2, turned, kNoTrans, 3); });
}

TEST_F(GuestOnGpu, TheCallersPointerModeIsSetAsideAndPutBack) {
  const internal::gpu::CudaLibrary library("cublas", CUBLAS_VER_MAJOR, "this test");
  const CUMATRIX_LIBRARY_FUNCTION(set_mode, cublasSetPointerMode_v2);
  const CUMATRIX_LIBRARY_FUNCTION(get_mode, cublasGetPointerMode_v2);
  CuMatrix<float> x(8, 8), y(8, 8);
  x.Set(1);
  Check(set_mode(GetCublasHandle(), CUBLAS_POINTER_MODE_DEVICE));
  y.AddMatMat(2, x, kNoTrans, x, kNoTrans, 0);
  y.SymAddMat2(1, x, kNoTrans, 1);
  cublasPointerMode_t mode{};
  Check(get_mode(GetCublasHandle(), &mode));
  EXPECT_EQ(mode, CUBLAS_POINTER_MODE_DEVICE);
  EXPECT_EQ(y(7, 0), 24);
  Check(set_mode(GetCublasHandle(), CUBLAS_POINTER_MODE_HOST));
}

TEST_F(GuestOnGpu, AForkedChildUsesTheCpuAndExits) {
  const auto fork_after_work = [] {
    UseEveryHandle();
    std::optional<CuMatrix<float>> inherited(std::in_place, 8, 8);
    inherited->SetRandn();
    const TempFolder folder;
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      const bool refuses = FailsWith([&] { inherited->Add(1); }, {"forked"});
      inherited.reset();
      SelectCpu();
      CuMatrix<float> own(8, 8);
      own.SetRandUniform();
      std::fputs("left for exit to flush", std::fopen((folder / "text").c_str(), "w"));
      std::exit(refuses && own.Sum() > 0 ? 42 : 1);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 42) << "the status is " << status;
    EXPECT_EQ(ReadFile(folder / "text"), "left for exit to flush");
    EXPECT_NE(inherited->Sum(), 0);
  };
  std::thread(fork_after_work).join();
  fork_after_work();
}

}  // namespace
}  // namespace kaldi::test
