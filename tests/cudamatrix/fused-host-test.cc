// The samplers in a user's host code. Unlike the library, this file lets the compiler fuse
// products.
#include <random>

#include "matrix/cpu/tasks.h"
#include "tests/support/every-distribution.h"
#include "tests/support/further-distributions.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

TEST(OwnHostCode, DrawsWhatAFillDoesEvenIfProductsAreFused) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr int32 kLength = 20000;
    for (const DistributionName distribution : kDistributionNames) {
      const MixedInputs<Real> inputs(distribution, kLength);
      CuMatrix<Real> a(AsMatrix(inputs.a, kLength)), b(AsMatrix(inputs.b, kLength));
      CuRand<Real> rand(11, RandEngine::kPhilox);
      FillWith<Real>(distribution, rand, &a, a, b);
      std::vector<Real> values(kLength);
      internal::cpu::RunSerially([&] {  // It turns on the CPU's fused instructions.
        for (int32 i = 0; i < kLength; ++i) {
          values[i] = ElementOfFill(distribution, 11, 0, i, inputs.a[i], inputs.b[i]);
        }
      });
      EXPECT_TRUE(values == ValuesOf(a)) << static_cast<int>(distribution);
    }
  });
}

TEST(OwnHostCode, DrawsTheFurtherDistributionsAsTheirFillsDo) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr int32 kLength = 5000;
    for (const FurtherDistribution& one : kFurtherDistributions) {
      if (!SamplesAsItFills<Real>(one.distribution)) continue;
      const FurtherInputs<Real> in(one.distribution, kLength);
      std::vector<Real> values(kLength);
      internal::cpu::RunSerially([&] {
        for (int32 i = 0; i < kLength; ++i) {
          WordsOfElement words(one.distribution, 11, i, sizeof(Real) / 4);
          values[i] = SampleFurther(one.distribution, &words, in.x[i], in.y[i], in.z[i]);
        }
      });
      CuRand<Real> rand(11, RandEngine::kPhilox);
      EXPECT_TRUE(values == PlacedInputs<Real>(in, kLength).Filled(one.distribution, rand))
          << one.name;
    }
  });
}

TEST(OwnHostCode, WorksWithTheStandardLibraryBothWays) {
  std::mt19937 engine(1);
  RandStream stream(1, 0, 0);
  std::binomial_distribution<int> standard(100, 0.3);
  std::vector<double> ours, theirs;
  for (int i = 0; i < 100000; ++i) {
    ours.push_back(sample::Binomial(&engine, 100, 0.3));
    theirs.push_back(standard(stream));
  }
  const CountTheory theory = CountTheory::Binomial(100, 0.3);
  for (const auto& values : {ours, theirs})
    EXPECT_LT(ChiSquareScore(values, EdgesOf(theory, 100), [&](double k) { return theory.Cdf(k); }),
              kScoreLimit);
  EXPECT_TRUE(std::isnan(sample::Binomial(&stream, 3, 1.5)) &&
              std::isnan(sample::Gamma(&stream, 0)));
  EXPECT_EQ(sample::Permutation(&stream, 5)(5), -1);
}

}  // namespace
}  // namespace kaldi::test
