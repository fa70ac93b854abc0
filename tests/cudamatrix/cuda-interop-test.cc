// The library beside a caller's own CUDA code.
#include <cuda_runtime_api.h>
#include <curand.h>

#include <memory>
#include <thread>

#include "cudamatrix/cu-randkernels-ansi.h"
#include "cudamatrix/expr/expr-lib.h"
#include "kernels/random/philox.h"
#include "matrix/eigen.h"
#include "tests/support/reference-rand.h"
#include "tests/support/streams.h"

namespace kaldi::test {
namespace {

// cuRAND's host generator needs no driver. It deals out its blocks over 65,536 subsequences.
TEST(Engines, PhiloxEqualsCurand) {
  constexpr uint64 kSeed = 0x0123456789abcdef, kSubsequences = 65536;
  curandGenerator_t generator = nullptr;
  Check(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  Check(curandSetPseudoRandomGeneratorSeed(generator, kSeed));
  std::vector<Words4> blocks(3 * kSubsequences);
  Check(curandGenerate(generator, blocks[0].data(), 4 * blocks.size()));
  Check(curandDestroyGenerator(generator));
  for (uint64 i = 0; i < blocks.size(); ++i) {
    ASSERT_EQ(std::to_array(internal::Philox(kSeed, i % kSubsequences, i / kSubsequences).at),
              blocks[i])
        << i;
  }
}

// One node also shows that a fill is one launch, with no allocation and no wait.
TEST_F(GpuTest, AReplayedFillEqualsDirectCalls) {
  // The generator comes to the capture unused, used on the host, too small, and warm.
  for (const int32 earlier : {0, -100, 100, 1 << 16}) {
    SCOPED_TRACE(earlier);
    CuRand<float> rand(3);
    ReferenceRand reference({3});
    Vector<float> host(std::max(-earlier, 0));
    CuVector<float> before(std::max(earlier, 0));
    rand.RandUniform(&host);
    rand.RandUniform(&before);
    reference.Uniform<float>(std::abs(earlier));

    CuMatrix<float> matrix(256, 256);
    const Graph graph(CuDevice::Instantiate().Stream(), [&] { rand.RandUniform(&matrix); });
    EXPECT_EQ(graph.Nodes(), 1);
    CuVector<float> larger(1 << 20);
    for (int replay = 0; replay < 2; ++replay) {
      graph.Replay();
      EXPECT_EQ(ValuesOf(matrix), reference.Uniform<float>(1 << 16));
      rand.RandUniform(&larger);
      EXPECT_EQ(ValuesOf(larger), reference.Uniform<float>(1 << 20));
    }
    rand.Seed(4);
    graph.Replay();
    EXPECT_EQ(ValuesOf(matrix), ReferenceRand({4}).Uniform<float>(1 << 16));
  }
}

TEST_F(GpuTest, ReplayedSamplersEqualDirectCallsAndTakeNoMemory) {
  CuRand<float> captured(3), direct(3);
  CuMatrix<float> x(300, 70), y(300, 70);
  CuArray<int32> picks(300);
  const auto draw = [&picks](CuRand<float>& rand, CuMatrix<float>* matrix) {
    rand.RandPoisson(matrix, 90);
    rand.RandBinomial(matrix, *matrix, 0.3);
    rand.RandMultinomial(matrix, 500, *matrix);
    rand.RandCategorical(&picks, *matrix);
    matrix->AddToElements(0.5, picks);
  };
  const Graph graph(CuDevice::Instantiate().Stream(), [&] { draw(captured, &x); });
  // A draw of whole rows is followed by a step of the state that gave its key.
  EXPECT_EQ(graph.Nodes(), 2 + 2 * 2 + 1);
  for (int replay = 0; replay < 2; ++replay) {
    graph.Replay();
    draw(direct, &y);
    EXPECT_EQ(ValuesOf(x), ValuesOf(y));
  }
}

TEST_F(GpuTest, AReplayedMultinomialOfLongRowsEqualsADirectCall) {
  CuRand<float> captured(3), direct(3);
  CuMatrix<float> weights(3, 70001), x(3, 70001), y(3, 70001);
  CuRand<float>(1).RandUniform(&weights);
  const Graph graph(CuDevice::Instantiate().Stream(),
                    [&] { captured.RandMultinomial(&x, 50000, weights); });
  for (int replay = 0; replay < 2; ++replay) {
    graph.Replay();
    direct.RandMultinomial(&y, 50000, weights);
    EXPECT_TRUE(ValuesOf(x) == ValuesOf(y));
  }
}

// The capture is each formula's first use, and a new thread makes the direct calls.
TEST_F(GpuTest, ReplayedFormulasAndLongRowsEqualDirectCalls) {
  CuRand<float> captured(3), direct(3);
  CuMatrix<float> x(5, 70001), y(5, 70001);
  const auto work = [](CuRand<float>& rand, CuMatrix<float>* matrix) {
    using namespace expr;
    const Expr noisy = *matrix + Normal(Shape(5, 70001)) * Uniform() + Poisson(3);
    Evaluate(matrix, noisy - Mean(noisy, Axis(1), kKeepDims) + Max(*matrix), &rand);
    matrix->SoftMaxPerRow(*matrix);
  };
  const Graph graph(CuDevice::Instantiate().Stream(), [&] { work(captured, &x); });
  for (int replay = 0; replay < 2; ++replay) {
    graph.Replay();
    SynchronizeGpu();
    std::thread([&] {
      work(direct, &y);
      SynchronizeGpu();
    }).join();
    EXPECT_TRUE(ValuesOf(x) == ValuesOf(y));
  }
}

TEST_F(GpuTest, ReplayedPhiloxFillsEqualDirectCalls) {
  CuRand<float> captured(3, RandEngine::kPhilox), direct(3, RandEngine::kPhilox);
  CuMatrix<float> x(37, 1001), y(37, 1001);
  const auto work = [](CuRand<float>& rand, CuMatrix<float>* matrix) {
    using namespace expr;
    CuVector<float> empty;
    rand.RandUniform(matrix);
    rand.RandGaussian(&empty);
    rand.RandPoisson(matrix, *matrix);
    Evaluate(matrix, *matrix + Normal() * Gamma(2) + Uniform(), &rand);
    Evaluate(matrix, *matrix + Normal() + Poisson(3), &rand);
  };
  work(captured, &x);
  work(direct, &y);
  const Graph graph(CuDevice::Instantiate().Stream(), [&] { work(captured, &x); });
  const auto expect_same_replay = [&] {
    graph.Replay();
    work(direct, &y);
    EXPECT_TRUE(ValuesOf(x) == ValuesOf(y));
  };
  expect_same_replay();
  expect_same_replay();

  // Fills outside the graph, on either device, take their turns, and a copy has the count.
  Vector<float> on_host(9), expected(9);
  for (auto [rand, target] : {std::pair(&captured, &on_host), {&direct, &expected}}) {
    rand->RandGaussian(&x);
    rand->RandUniform(target);
  }
  EXPECT_EQ(ValuesOf(on_host), ValuesOf(expected));
  direct = CuRand<float>(captured);
  expect_same_replay();
  captured.Seed(3);
  direct.Seed(3);
  expect_same_replay();
}

TEST_F(GpuTest, AGuardWorksInsideACapture) {
  const auto stream = NewStream();
  CuMatrix<float> matrix(64, 64), direct(64, 64);
  CuRand<float>().Seed(RandOptions{8});
  const Graph graph(stream.get(), [&] {
    const CuStreamGuard guard(stream.get());
    matrix.SetRandUniform();
    matrix.BinarizeProbs();
    CuRand<float>().AddGaussNoise(&matrix);
  });
  EXPECT_EQ(graph.Nodes(), 3);
  CuRand<float> rand(8);
  for (int replay = 0; replay < 2; ++replay) {
    graph.Replay();
    rand.RandUniform(&direct);
    rand.BinarizeProbs(direct, &direct);
    rand.AddGaussNoise(&direct);
    EXPECT_EQ(ValuesOf(matrix), ValuesOf(direct));
  }
}

TEST_F(GpuTest, AThreadsFirstProductAndSplitSumsCanBeCaptured) {
  std::thread([] {
    CuMatrix<float> ones(4096, 64), product(64, 64);
    CuVector<float> sums(64);
    ones.Set(1);
    const Graph graph(CuDevice::Instantiate().Stream(), [&] {
      product.AddMatMat(1, ones, kTrans, ones, kNoTrans, 1);
      sums.AddRowSumMat(1, ones);
    });
    graph.Replay();
    graph.Replay();
    EXPECT_EQ(product(63, 63), 8192);
    EXPECT_EQ(sums(63), 8192);
  }).join();
}

TEST_F(GpuTest, AReplayedGatherReportsABadIndex) {
  CuMatrix<float> x(3, 3), y(1, 3);
  CuArray<int32> at(1);
  const Graph graph(CuDevice::Instantiate().Stream(), [&] { y.CopyRows(x, at); });
  EXPECT_EQ(graph.Nodes(), 1);
  graph.Replay();
  at.Set(3);
  EXPECT_NO_THROW(SynchronizeGpu());
  graph.Replay();
  EXPECT_TRUE(FailsWith(SynchronizeGpu, {"CopyRows", "row 3"}));
}

TEST_F(GpuTest, WhatCannotBeCapturedIsRefused) {
  CuRand<float> philox(1, RandEngine::kPhilox), growing({1, RandEngine::kTausworthe, 1 << 22});
  CuVector<float> small(8), large(1 << 21);
  const Graph graph(CuDevice::Instantiate().Stream(), [&] {
    philox.RandUniform(&small);
    EXPECT_TRUE(FailsWith([&] { philox.Seed(2); }, {"seeding", "graph"}));
    CuRandSource in_c;
    cuda_rand_seed_philox(&in_c, 1, 0);
    EXPECT_EQ(cudaF_vec_gauss_rand(small.Data(), 8, &in_c, CuDevice::Instantiate().Stream()),
              cudaErrorStreamCaptureUnsupported);
    EXPECT_TRUE(FailsWith([&] { small.Sum(); }, {"graph"}));
    EXPECT_TRUE(FailsWith([&] { ValuesOf(small); }, {"graph"}));
    growing.RandUniform(&small);
    EXPECT_TRUE(FailsWith([&] { growing.Seed(2); }, {"seeded", "graph"}));
  });
  EXPECT_TRUE(FailsWith([&] { growing.RandUniform(&large); }, {"graph", "cannot grow"}));
  graph.Replay();
  EXPECT_GT(small.Sum(), 0);
}

TEST_F(GpuTest, ACallersStreamIsUsedAndOrdered) {
  CuDevice& device = CuDevice::Instantiate();
  const auto stream = NewStream();
  CuMatrix<float> matrix(2048, 2048), product(2048, 2048);
  for (int i = 0; i < 50; ++i) matrix.Add(1);
  {
    const CuStreamGuard guard(stream.get());
    EXPECT_EQ(device.Stream(), stream.get());
    matrix.Scale(0.5);
    product.AddMatMat(1, matrix, kNoTrans, matrix, kNoTrans, 0);
  }
  EXPECT_EQ(device.Stream(), cudaStreamPerThread);
  EXPECT_EQ(product(2047, 2047), 25 * 25 * 2048);
}

TEST_F(GpuTest, AViewWrapsACallersMemory) {
  void* memory = nullptr;
  size_t pitch = 0;
  Check(cudaMallocPitch(&memory, &pitch, 7 * sizeof(float), 5));
  CuSubMatrix<float> view(static_cast<float*>(memory), 5, 7,
                          static_cast<int32>(pitch / sizeof(float)));
  EXPECT_TRUE(view.IsOnGpu());
  CuRand<float>(1).RandUniform(&view);
  EXPECT_EQ(ValuesOf(view), ReferenceRand({1}).Uniform<float>(35));
  EXPECT_TRUE(FailsWith([&] { AsEigen(view); }, {"HostMirror"}));

  const HostMirror mirror(view);
  cudaPointerAttributes attributes{};
  Check(cudaPointerGetAttributes(&attributes, mirror.Host().Data()));
  EXPECT_EQ(attributes.type, cudaMemoryTypeHost) << "the mirror is not pinned";
  Check(cudaFree(memory));

  std::vector<float> on_host(3);
  EXPECT_FALSE(CuSubVector<float>(on_host.data(), 3).IsOnGpu());
}

using GpuExhaustion = GpuTest;

TEST_F(GpuExhaustion, AFullCardFailsCleanlyAndCachedMemoryIsReused) {
  constexpr int32 kRowFloats = 1 << 20;
  CuDevice::Instantiate().ReleaseCachedMemory();
  size_t free = 0, total = 0;
  Check(cudaMemGetInfo(&free, &total));
  const auto rows = static_cast<int32>(free / sizeof(float) / kRowFloats);
  {
    const CuMatrix<float> most(rows * 6 / 10, kRowFloats, kUndefined);
    EXPECT_TRUE(FailsWith([&] { CuMatrix<float>(rows * 6 / 10, kRowFloats, kUndefined); },
                          {"out of memory", "free of"}));
  }
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(CuMatrix<float>(rows * 7 / 10, kRowFloats).Row(0).Sum(), 0);
  CuDevice::Instantiate().ReleaseCachedMemory();
  EXPECT_LE(CuDevice::Instantiate().MemoryUsage().reserved, size_t{128} << 20);
}

}  // namespace
}  // namespace kaldi::test
