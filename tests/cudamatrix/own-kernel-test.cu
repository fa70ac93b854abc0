// The samplers in a user's kernel. Unlike the library, this file lets both compilers fuse products.
#include <curand_kernel.h>

#include "tests/support/every-distribution.h"
#include "tests/support/further-distributions.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

cudaStream_t LibraryStream() { return CuDevice::Instantiate().Stream(); }

template <class Real>
__global__ void SampleEachKernel(DistributionName distribution, int32 count, const Real* a,
                                 const Real* b, Real* y) {
  const int block = blockIdx.y * gridDim.x + blockIdx.x, threads = blockDim.x * blockDim.y;
  for (int i = block * threads + threadIdx.y * blockDim.x + threadIdx.x; i < count;
       i += gridDim.x * gridDim.y * threads) {
    y[i] = ElementOfFill(distribution, 11, 0, i, a[i], b[i]);
  }
}

template <class Real>
void CheckKernelsAgainstFills() {
  constexpr int32 kCount = (1 << 21) + 5;
  for (const DistributionName distribution : kDistributionNames) {
    const MixedInputs<Real> inputs(distribution, kCount);
    CuMatrix<Real> a(AsMatrix(inputs.a, kCount)), b(AsMatrix(inputs.b, kCount)), y(1, kCount);
    CuRand<Real> rand(11, RandEngine::kPhilox);
    FillWith<Real>(distribution, rand, &y, a, b);
    const std::vector<Real> filled = ValuesOf(y);
    for (const dim3 shape : {dim3(128), dim3(7, 9)}) {
      y.SetZero();
      SampleEachKernel<<<shape, shape, 0, LibraryStream()>>>(distribution, kCount, a.Data(),
                                                             b.Data(), y.Data());
      EXPECT_TRUE(ValuesOf(y) == filled) << static_cast<int>(distribution);
    }
  }
}

TEST_F(GpuTest, AKernelOfAnyShapeDrawsWhatAFillDoes) {
  CheckKernelsAgainstFills<float>();
  CheckKernelsAgainstFills<double>();
}

template <class Real>
__global__ void SampleFurtherKernel(DistributionId distribution, const Real* x, const Real* y,
                                    const Real* z, Real* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  WordsOfElement words(distribution, 11, i, sizeof(Real) / 4);
  values[i] = SampleFurther(distribution, &words, x[i], y[i], z[i]);
}

template <class Real>
void CheckFurtherKernelsAgainstFills() {
  constexpr int32 kCount = 1 << 18;
  for (const FurtherDistribution& one : kFurtherDistributions) {
    if (!SamplesAsItFills<Real>(one.distribution)) continue;
    const PlacedInputs<Real> in(FurtherInputs<Real>(one.distribution, kCount), kCount);
    CuVector<Real> values(kCount);
    SampleFurtherKernel<<<kCount / 128, 128, 0, LibraryStream()>>>(
        one.distribution, in.x.Data(), in.y.Data(), in.z.Data(), values.Data());
    CuRand<Real> rand(11, RandEngine::kPhilox);
    EXPECT_TRUE(ValuesOf(values) == in.Filled(one.distribution, rand)) << one.name;
  }
}

TEST_F(GpuTest, AKernelDrawsTheFurtherDistributionsAsTheirFillsDo) {
  CheckFurtherKernelsAgainstFills<float>();
  CheckFurtherKernelsAgainstFills<double>();
}

__global__ void ShortcutKernel(int32* wrong) {
  const uint64 i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(wrong,
            CountWrongShortcuts<float>(2 * i, 1000) + CountWrongShortcuts<double>(2 * i + 1, 1000));
}

// The GPU's shortcuts use its own approximate functions.
TEST_F(GpuTest, ShortcutsAcceptOnlyWhatTheFullAttemptsDo) {
  CuArray<int32> wrong(1);
  ShortcutKernel<<<4096, 256, 0, LibraryStream()>>>(wrong.Data());
  ASSERT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(wrong.Max(), 0);
}

constexpr int kOtherDraws = 9;

/// The products that go in, and the sums that follow, are what a compiler would like to fuse.
CUMATRIX_HOST_DEVICE void DrawTheRest(int i, float* y) {
  RandStream rng(12, 3, i);
  const float x = sample::Uniform(&rng), weights[] = {x, 0, 1, 0.5F};
  y[0] = x + sample::Normal(&rng);
  y[1] = x + sample::Exponential(&rng, x);
  y[2] = x + sample::LogNormal(&rng, x * x, x);
  y[3] = x + sample::Gamma(&rng, 3 * x, x);
  y[4] = sample::DropoutMask(&rng, x * x);
  y[4] += sample::Bernoulli(&rng, x);
  y[5] = sample::Categorical(&rng, weights, 4);
  y[5] += 4 * sample::Permutation(&rng, 999)(i % 999);
  sample::Multinomial(&rng, 500, weights + 1, 3, y + 6);
}

__global__ void TheRestKernel(float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  DrawTheRest(i, y + i * kOtherDraws);
}

TEST_F(GpuTest, AKernelAndTheHostAgreeOnEveryOtherSampler) {
  CuMatrix<float> y(1 << 16, kOtherDraws);
  TheRestKernel<<<256, 256, 0, LibraryStream()>>>(y.Data());
  Matrix<float> expected(1 << 16, kOtherDraws);
  for (int i = 0; i < 1 << 16; ++i) DrawTheRest(i, expected.RowData(i));
  EXPECT_TRUE(ValuesOf(y) == ValuesOf(expected));
}

template <class State>
__global__ void CurandKernel(uint64 key, int32 each, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  State state;
  curand_init(key, i, 0, &state);
  for (double* row = y + i * each * 3; row < y + (i + 1) * each * 3; row += 3) {
    row[0] = sample::Binomial(&state, 20, 0.2);
    row[1] = sample::Binomial(&state, 1e9, 0.3);
    row[2] = sample::Gamma<double>(&state, 0.5);
  }
}

TEST_F(GpuTest, TheSamplersTakeCurandsStates) {
  constexpr int32 kThreads = 1024, kEach = 1024;
  CuMatrix<double> y(kThreads * kEach, 3);
  for (const auto kernel :
       {CurandKernel<curandStateXORWOW>, CurandKernel<curandStatePhilox4_32_10>}) {
    kernel<<<kThreads / 64, 64, 0, LibraryStream()>>>(13, kEach, y.Data());
    const CountTheory theories[] = {CountTheory::Binomial(20, 0.2),
                                    CountTheory::Binomial(1e9, 0.3)};
    for (int col = 0; col < 2; ++col) {
      EXPECT_LT(ChiSquareScore(ValuesOf(y.ColRange(col, 1)), EdgesOf(theories[col], 200),
                               [&](double k) { return theories[col].Cdf(k); }),
                kScoreLimit);
    }
    EXPECT_LT(ChiSquareScore(ValuesOf(y.ColRange(2, 1)), {1e-6, 1e-3, 0.1, 0.3, 1, 2, 5},
                             [](double x) { return GammaCdf(0.5, x); }),
              kScoreLimit);
  }
  RandStream same = RandStream::WithKey(13, 5);
  EXPECT_EQ(y(5 * kEach, 0), sample::Binomial(&same, 20, 0.2));
  EXPECT_EQ(y(5 * kEach, 1), sample::Binomial(&same, 1e9, 0.3));
}

constexpr int kMostBins = 4096;

/// Bin b takes the values up to first + b * width that the one before did not.
__global__ void TallyKernel(const double* values, int32 count, double first, double width, int bins,
                            unsigned long long* tallies) {
  __shared__ uint32 mine[kMostBins];
  for (int b = threadIdx.x; b < bins; b += blockDim.x) mine[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    atomicAdd(
        &mine[static_cast<int>(fmin(fmax(ceil((values[i] - first) / width), 0.0), bins - 1.0))],
        1U);
  __syncthreads();
  for (int b = threadIdx.x; b < bins; b += blockDim.x) atomicAdd(&tallies[b], mine[b]);
}

void CheckTenBillion(const std::string& name, const CountTheory& theory,
                     const std::function<void(CuVector<double>*)>& fill) {
  constexpr int32 kAtOnce = 50'000'000, kFills = 200;
  const std::vector<double> edges = EdgesOf(theory, kMostBins - 1);
  const int bins = edges.size() + 1;
  CuVector<double> values(kAtOnce, kUndefined);
  CuArray<unsigned long long> tallies(bins);
  for (int i = 0; i < kFills; ++i) {
    fill(&values);
    TallyKernel<<<512, 512, 0, LibraryStream()>>>(values.Data(), kAtOnce, edges[0],
                                                  edges[1] - edges[0], bins, tallies.Data());
  }
  std::vector<unsigned long long> counts;
  tallies.CopyToVec(&counts);
  ASSERT_EQ(std::accumulate(counts.begin(), counts.end(), 0.0), 1e10);
  std::cout << name << ": chi-square scores";
  for (const int joined : {1, 64}) {
    if (joined > 1 && bins < 4 * joined) continue;
    std::vector<double> seen((bins - 1) / joined + 1), chances(seen.size());
    for (int b = 0; b < bins; ++b) {
      seen[b / joined] += counts[b];
      chances[b / joined] +=
          (b + 1 < bins ? theory.Cdf(edges[b]) : 1) - (b > 0 ? theory.Cdf(edges[b - 1]) : 0);
    }
    const double score = ChiSquareScore(seen, chances);
    std::cout << ' ' << score << " (" << seen.size() << " bins)";
    EXPECT_LT(score, kScoreLimit);
  }
  std::cout << '\n';
}

TEST_F(GpuTest, TenBillionCountsFitTheirMasses) {
  CuRand<double> rand(2026);
  const std::pair<double, double> cases[] = {{20, 0.2},   {39, 0.5},   {40, 0.5},  {100, 0.95},
                                             {1000, 0.3}, {5e8, 1e-8}, {1e9, 0.3}, {0x1p53, 0.3}};
  for (const auto& one : cases) {
    CheckTenBillion(
        (testing::Message() << "binomial " << one.first << ", " << one.second).GetString(),
        CountTheory::Binomial(one.first, one.second),
        [&](CuVector<double>* y) { rand.RandBinomial(y, one.first, one.second); });
  }
  for (const double mean : {19.5, 20.0, 1e6}) {
    CheckTenBillion((testing::Message() << "Poisson " << mean).GetString(),
                    CountTheory::Poisson(mean),
                    [&](CuVector<double>* y) { rand.RandPoisson(y, mean); });
  }
}

}  // namespace
}  // namespace kaldi::test
