// Scopes, on real streams and on one card opened as two GPUs.
#include <optional>
#include <thread>

#include "cudamatrix/assignment/assignment-lib.h"
#include "cudamatrix/dot/exact-dot.h"
#include "cudamatrix/rbm/rbm-lib.h"
#include "cudamatrix/swarm/swarm-lib.h"
#include "tests/support/reference-rand.h"
#include "tests/support/streams.h"

namespace kaldi::test {
namespace {

CuDevice& Cu() { return CuDevice::Instantiate(); }

// CUDA may wait for the whole card when it loads a kernel, so tests with a Gate run this first.
float AddOneAndSum(CuVector<float>* x) {
  x->Add(1);
  return x->Sum();
}

auto NewStreamOn(int32 gpu_id) {
  const CuScope scope(gpu_id);
  return NewStream();
}

class ScopesOnGpu : public GpuTest {
 protected:
  void SetUp() override {
    setenv("CUMATRIX_LOGICAL_GPUS", "2", 1);
    GpuTest::SetUp();
  }
  void TearDown() override {
    unsetenv("CUMATRIX_LOGICAL_GPUS");
    GpuTest::TearDown();
  }
};

TEST_F(ScopesOnGpu, NestAndRestoreWithNoGpuSelected) {
  const auto stream = NewStreamOn(1);
  SelectCpu();
  {
    const CuScope outer(1, stream.get());
    EXPECT_EQ(CuMatrix<float>(2, 2).GpuId(), 1);
    {
      const CuScope inner(0);
      EXPECT_EQ(Cu().Stream(), cudaStreamPerThread);
      EXPECT_EQ(CuArray<int32>(2).GpuId(), 0);
      const CuScope innermost(CuScope::kCpu);
      EXPECT_EQ(CuVector<float>(2).GpuId(), -1);
    }
    EXPECT_EQ(Cu().ActiveGpuId(), 1);
    EXPECT_EQ(Cu().Stream(), stream.get());
    std::thread([] { EXPECT_FALSE(Cu().Enabled()); }).join();
  }
  EXPECT_FALSE(Cu().Enabled());
  EXPECT_TRUE(FailsWith([] { const CuScope scope(99); }, {"GPU 99", "numbered"}));
}

TEST_F(ScopesOnGpu, OneThreadsStreamsDoNotWaitForEachOther) {
  const auto held = NewStream(), free = NewStream();
  CuVector<float> a(1000), b(1000);
  AddOneAndSum(&a);
  {
    const Gate gate(held.get());
    {
      const CuScope scope(0, held.get());
      a.Add(1);
    }
    {
      const CuScope scope(0, free.get());
      EXPECT_EQ(AddOneAndSum(&b), 1000);
    }
    EXPECT_EQ(AddOneAndSum(&b), 2000);
    std::thread([&] { EXPECT_EQ(AddOneAndSum(&b), 3000); }).join();
  }
  EXPECT_EQ(a.Sum(), 2000);
}

// If the memory were used again at once, the held stream would overwrite the new owner's values.
TEST_F(ScopesOnGpu, MemoryOutlastsTheWorkOfItsStreamWhoeverFreesIt) {
  const auto held = NewStream();
  CuVector<float>(1 << 20).Set(7);
  for (const bool in_another_thread : {false, true}) {
    SynchronizeGpu();
    Cu().ReleaseCachedMemory();
    std::optional<CuVector<float>> doomed;
    CuVector<float> next;
    {
      const Gate gate(held.get());
      {
        const CuScope scope(0, held.get());
        doomed.emplace(1 << 20, kUndefined).Set(7);
      }
      const auto replace = [&] {
        doomed.reset();
        next.Resize(1 << 20);
        SynchronizeGpu();
      };
      in_another_thread ? std::thread(replace).join() : replace();
    }
    EXPECT_EQ(next.Sum(), 0);
  }
}

TEST_F(ScopesOnGpu, ObjectsMayOutliveTheirStream) {
  const size_t before = Cu().MemoryUsage().in_use;
  {
    CuVector<float> x;
    {
      const auto stream = NewStream();
      const CuScope scope(0, stream.get());
      x.Resize(1 << 20);
      x.Add(2);
      SynchronizeGpu();
    }
    EXPECT_EQ(x.Sum(), 2 << 20);
  }
  Cu().ReleaseCachedMemory();
  EXPECT_LT(Cu().MemoryUsage().in_use, before + (1 << 20));
}

TEST_F(ScopesOnGpu, AGeneratorGivesItsValuesInOrderAcrossStreams) {
  const auto held = NewStream(), free = NewStream();
  CuRand<float> rand(5);
  ReferenceRand reference({5});
  CuVector<float> a(4096), b(4096);
  rand.RandUniform(&a);
  reference.Uniform<float>(4096);
  SynchronizeGpu();
  {
    const Gate gate(held.get());
    for (const auto& [stream, target] : {std::pair(held.get(), &a), std::pair(free.get(), &b)}) {
      const CuScope scope(0, stream);
      rand.RandUniform(target);
    }
  }
  Check(cudaStreamSynchronize(free.get()));
  EXPECT_EQ(ValuesOf(a), reference.Uniform<float>(4096));
  EXPECT_EQ(ValuesOf(b), reference.Uniform<float>(4096));
}

TEST_F(ScopesOnGpu, EachGpuHasItsOwnPoolAndHandle) {
  const size_t before = Cu().MemoryUsage().in_use;
  cublasContext* const handle = Cu().GetCublasHandle();
  CuVector<float> x;
  {
    const CuScope scope(1);
    x.Resize(1 << 24);
    EXPECT_GE(Cu().MemoryUsage().in_use, size_t{4} << 24);
    EXPECT_NE(Cu().GetCublasHandle(), handle);
    EXPECT_TRUE(Mentions(Cu().DeviceName(), {"GPU 1"}));
  }
  EXPECT_EQ(AddOneAndSum(&x), 1 << 24) << "an object works outside its scope";
  EXPECT_LE(Cu().MemoryUsage().in_use, before);
}

TEST_F(ScopesOnGpu, TwoGpusMixOnlyInACopy) {
  Matrix<float> host(5, 7);
  CuRand<float>(1).RandUniform(&host);
  const CuMatrix<float> first(host);
  const CuArray<int32> first_indexes(std::vector<int32>{4, 3, 2, 1, 0});
  const CuSparseMatrix<float> first_sparse{SparseMatrix<float>(host)};
  const CuScope scope(1);
  CuMatrix<float> second(first), wide(5, 9), product(5, 5);
  ASSERT_EQ(second.GpuId(), 1);
  EXPECT_EQ(ValuesOf(second), ValuesOf(host));
  wide.ColRange(1, 7).CopyFromMat(first);
  EXPECT_EQ(ValuesOf(wide.ColRange(1, 7)), ValuesOf(host));
  EXPECT_EQ(ValuesOf(CuMatrix<double>(first, kTrans)), ValuesOf(Matrix<double>(host, kTrans)));
  second.CopyRows(wide.ColRange(1, 7), CuArray<int32>(first_indexes));
  EXPECT_EQ(second(0, 2), host(4, 2));
  first_sparse.CopyToMat(&second);
  EXPECT_EQ(ValuesOf(second), ValuesOf(host));

  const std::function<void()> mixed[] = {
      [&] { second.AddMat(1, first); },
      [&] { product.AddMatMat(1, second, kNoTrans, first, kTrans, 0); },
      [&] { TraceMatMat(second, first, kTrans); },
      [&] { second.CopyRows(wide.ColRange(1, 7), first_indexes); },
      [&] { ExactDot(second.Row(0), first.Row(0)); }};
  for (const auto& call : mixed) EXPECT_TRUE(FailsWith(call, {"mixed devices", "GPU 0", "GPU 1"}));
}

TEST_F(ScopesOnGpu, AGeneratorFollowsItsFillsBetweenGpus) {
  CuRand<float> rand(5);
  ReferenceRand reference({5});
  for (const int32 gpu_id : {0, 1, CuScope::kCpu, 1, 0}) {
    const CuScope scope(gpu_id);
    CuVector<float> x(1000);
    rand.RandUniform(&x);
    EXPECT_EQ(ValuesOf(x), reference.Uniform<float>(1000)) << gpu_id;
  }
}

TEST_F(ScopesOnGpu, EachModuleGivesTheSameOnAnotherGpuAndStream) {
  const auto results = [] {
    CuRand<float> rand(2, RandEngine::kPhilox);
    CuMatrix<float> x(64, 64), hidden(64, 64);
    rand.RandUniform(&x);
    Rbm model(64, 64);
    model.Weights().CopyFromMat(x);
    model.SampleHidden(x, &rand, &hidden);
    Swarm<float> swarm(SwarmBox<float>(4, -5, 5), {}, {20});
    const double best = swarm.Minimize(BuiltInObjective<float>(SwarmFunction::kSphere)).best_value;
    const std::vector<double> found{hidden.Sum(), SolveAssignment(x).cost, best,
                                    ExactDot(x.Row(0), x.Row(1))};
    hidden.AddMatMat(1, x, kNoTrans, x, kTrans, 0);
    hidden.AddToDiag(1);
    hidden.SymInvertPosDef();
    return std::pair(found, ValuesOf(hidden));
  };
  const auto expected = results();
  const auto stream = NewStreamOn(1);
  const CuScope scope(1, stream.get());
  EXPECT_EQ(results(), expected);
}

TEST_F(ScopesOnGpu, AViewNamesItsDevice) {
  void* memory = nullptr;
  {
    const CuScope scope(1);
    Check(cudaMalloc(&memory, 6 * sizeof(float)));
  }
  const auto* const data = static_cast<float*>(memory);
  SelectCpu();
  CuSubMatrix<float> matrix(data, 2, 3, 3, CuGpuId(1));
  EXPECT_EQ(matrix.GpuId(), 1);
  matrix.Set(2);
  EXPECT_EQ(CuSubVector<float>(data, 6, CuGpuId(1)).Sum(), 12);
  const float on_host[1] = {};
  EXPECT_TRUE(FailsWith([&] { CuSubVector<float>(on_host, 1, CuGpuId(0)); }, {"host", "GPU 0"}));
  EXPECT_TRUE(FailsWith([&] { CuSubVector<float>(data, 1, CuGpuId(CuScope::kCpu)); }, {"CPU"}));
  Check(cudaFree(memory));
}

}  // namespace
}  // namespace kaldi::test
