// The contract of the distributions with parameters: their bits, and what bad input does.
#include "kernels/random/tausworthe.h"
#include "tests/support/every-distribution.h"
#include "tests/support/framed.h"
#include "tests/support/hashes.h"
#include "tests/support/reference-rand.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Samples);

constexpr uint64 kSamplesSeed = 0x0123456789abcdef;

/// The seed and the stream that docs/random.md gives to the generator's fill number `call`.
std::pair<uint64, uint64> SeedAndStream(RandEngine engine, int call) {
  if (engine == RandEngine::kPhilox) return {kSamplesSeed, call};
  auto state = internal::TauswortheState::Seeded(kSamplesSeed, 0);
  for (int i = 0; i < call; ++i) state.NextRaw();
  return {uint64{state.z2} << 32 | state.z1, uint64{state.z4} << 32 | state.z3};
}

RandStream StreamOf(RandEngine engine, int call, uint64 index) {
  const auto [seed, stream] = SeedAndStream(engine, call);
  return {seed, stream, index};
}

TEST(RandStream, GivesTheWordsOfPhiloxUnderASplitMixKey) {
  // The first words of SplitMix64 from the seed 1234567, as published.
  EXPECT_EQ(internal::SplitMix(1234567, 0), 6457827717110365317U);
  EXPECT_EQ(internal::SplitMix(1234567, 2), 9817491932198370423U);
  RandStream stream(1234567, 5, kSamplesSeed);
  for (uint64 block = 0; block < 3; ++block) {
    for (const uint32 word :
         ReferencePhilox(internal::SplitMix(6457827717110365317U, 5), kSamplesSeed, block))
      EXPECT_EQ(stream(), word);
  }
}

template <class Real>
void CheckAgainstStreams(DistributionName distribution, RandEngine engine) {
  CuRand<Real> rand(kSamplesSeed, engine);
  int call = 0;
  for (const auto& [rows, cols] : {std::pair{1, 1}, {5, 7}, {4, 32}, {33, 17}, {70, 132}}) {
    const MixedInputs<Real> inputs(distribution, rows * cols);
    for (const Margins margins : kMargins) {
      SCOPED_TRACE(Describe(rows, cols, margins));
      Framed<Real> a(inputs.a, cols, margins), b(inputs.b, cols, kMargins[0]),
          y(rows, cols, margins);
      const auto expected = [&](bool are_numbers) {
        std::vector<Real> values;
        const auto [seed, stream] = SeedAndStream(engine, call++);
        for (size_t i = 0; i < inputs.a.size(); ++i) {
          const size_t at = are_numbers ? 0 : i;
          values.push_back(
              ElementOfFill(distribution, seed, stream, i, inputs.a[at], inputs.b[at]));
        }
        return values;
      };
      FillWith<Real>(distribution, rand, &y.view, inputs.a[0], inputs.b[0]);
      ASSERT_EQ(y.Values(), expected(true));
      FillWith<Real>(distribution, rand, &a.view, a.view, b.view);
      ASSERT_EQ(a.Values(), expected(false));
    }
  }
}

TEST_P(Samples, AFillIsTheSamplerOnEachElementsStreamAtAnyStride) {
  InBothPrecisions([]<class Real>(Real) {
    for (const DistributionName distribution : kDistributionNames) {
      SCOPED_TRACE(static_cast<int>(distribution));
      for (const RandEngine engine : kEngines) CheckAgainstStreams<Real>(distribution, engine);
    }
  });
}

TEST_P(Samples, IntegersOfAVastRangeRepeatTheirRejectedAttempts) {
  // 2^64 mod this is nearly all of it, so one attempt in about 1,000 fails.
  constexpr int64 kCount = (int64{1} << 54) - (int64{1} << 44) + (int64{1} << 36) + 1;
  constexpr int64 kLow = -(int64{1} << 53), kHigh = kLow + kCount - 1;
  constexpr int32 kRows = 100, kCols = 203;
  std::vector<double> expected;
  int rejected = 0;
  for (int32 i = 0; i < kRows * kCols; ++i) {
    for (RandStream stream = StreamOf(RandEngine::kPhilox, 0, i);; ++rejected) {
      const RandStream::Block block = stream.NextBlock();
      const __uint128_t product = __uint128_t{uint64{block.at[0]} << 32 | block.at[1]} * kCount;
      if (static_cast<uint64>(product) < (__uint128_t{1} << 64) % kCount) continue;
      expected.push_back(static_cast<double>(kLow + static_cast<int64>(product >> 64)));
      break;
    }
  }
  ASSERT_GT(rejected, 5);
  for (const Margins margins : kMargins) {
    Framed<double> y(kRows, kCols, margins);
    CuRand<double>(kSamplesSeed, RandEngine::kPhilox)
        .RandInteger(&y.view, double{kLow}, double{kHigh});
    EXPECT_TRUE(y.Values() == expected);
  }
}

TEST_P(Samples, RowsAreDrawnFromTheStreamOfTheirFirstElement) {
  InBothPrecisions([]<class Real>(Real) {
    for (const auto& shape : {std::pair{1, 1},
                              {300, 2},
                              {77, 13},
                              {130, 64},
                              {7, 256},
                              {9, 1000},
                              {5, 4100},
                              {2, 70001}}) {
      const int32 rows = shape.first, cols = shape.second;
      std::vector<Real> values = MixedInputs<Real>(DistributionName::kGamma, rows * cols).a;
      for (size_t i = 2; i < values.size(); i += 3) values[i] = 0;
      const CuVector<Real> trials(
          SubVector<Real>(MixedInputs<Real>(DistributionName::kBinomial, rows).a.data(), rows));
      for (const Margins margins : kMargins) {
        SCOPED_TRACE(Describe(rows, cols, margins));
        const RandEngine engine = kEngines[margins.left % 2];
        CuRand<Real> rand(kSamplesSeed, engine);
        Framed<Real> weights(values, cols, margins), orders(rows, cols, margins);
        CuArray<int32> picked;
        rand.RandCategorical(&picked, weights.view);
        rand.RandMultinomial(&weights.view, trials, weights.view);
        rand.RandPermutation(&orders.view);

        std::vector<int32> picks, expected_picks;
        std::vector<Real> counts(values.size()), order;
        for (int32 first = 0; first < rows * cols; first += cols) {
          RandStream streams[] = {StreamOf(engine, 0, first), StreamOf(engine, 1, first),
                                  StreamOf(engine, 2, first)};
          expected_picks.push_back(sample::Categorical(&streams[0], &values[first], cols));
          sample::Multinomial(&streams[1], trials(first / cols), &values[first], cols,
                              &counts[first]);
          const RandOrder permutation = sample::Permutation(&streams[2], cols);
          for (int32 col = 0; col < cols; ++col)
            order.push_back(static_cast<Real>(permutation(col)));
        }
        picked.CopyToVec(&picks);
        EXPECT_EQ(picks, expected_picks);
        EXPECT_EQ(weights.Values() == counts, cols <= 256);  // A longer row has a tree.
        EXPECT_TRUE(orders.Values() == order);
      }
    }
  });
}

TEST_P(Samples, TheSimpleDistributionsTransformTheEnginesOwnValues) {
  for (const RandEngine engine : kEngines) {
    for (const Margins margins : kMargins) {
      constexpr int32 kRows = 9, kCols = 12, kSize = kRows * kCols;
      CuRand<double> rand(kSamplesSeed, engine);
      ReferenceRand reference({kSamplesSeed, engine});
      Framed<double> p(kRows, kCols, margins), y(kRows, kCols, margins);
      rand.RandUniform(&p.view);
      const std::vector<double> chances = reference.Uniform<double>(kSize);
      rand.RandExponential(&y.view, p.view);
      const std::vector<double> waits = y.Values(), uniforms = reference.Uniform<double>(kSize);
      rand.RandLogNormal(&y.view, -1, p.view);
      const std::vector<double> sizes = y.Values(), normals = reference.Normal<double>(kSize);
      rand.RandDropoutMask(&p.view, p.view);
      const std::vector<double> mask = p.Values(), dropped = reference.Bernoulli(chances);
      for (int32 i = 0; i < kSize; ++i) {
        EXPECT_NEAR(waits[i], -chances[i] * std::log(uniforms[i]), 1e-14);
        EXPECT_NEAR(std::log(sizes[i]), chances[i] * normals[i] - 1, 1e-14);
        EXPECT_EQ(mask[i], (1 - dropped[i]) / (1 - chances[i]));
      }
    }
  }
}

template <class Real>
void HashEverySample(RandEngine engine, NamedHashes* hashes) {
  constexpr int32 kRows = 1001, kCols = 99;
  const auto hash = [&](const std::string& name, DistributionName inputs_of, const auto& fill) {
    const MixedInputs<Real> inputs(inputs_of, kRows * kCols);
    CuMatrix<Real> a(AsMatrix(inputs.a, kCols)), b(AsMatrix(inputs.b, kCols)), y(kRows, kCols);
    CuRand<Real> rand(kSamplesSeed, engine);
    for (int call = 0; call < 2; ++call) {
      fill(rand, &y, a, b);
      AddToHash(ValuesOf(y), &HashFor<Real>(engine, name, hashes));
    }
  };
  const char* names[] = {"binomial", "poisson", "integer", "gamma", "beta", "truncated"};
  for (const DistributionName distribution : kDistributionNames)
    hash(names[static_cast<int>(distribution)], distribution,
         [=](auto& rand, auto* y, auto& a, auto& b) {
           FillWith<Real>(distribution, rand, y, a, b);
         });
  hash("survivors", DistributionName::kBinomial,
       [](auto& rand, auto* y, auto& a, auto&) { rand.RandBinomial(y, a, 0.999); });
  hash("exponential", DistributionName::kGamma,
       [](auto& rand, auto* y, auto& a, auto&) { rand.RandExponential(y, a); });
  hash("log-normal", DistributionName::kGamma,
       [](auto& rand, auto* y, auto&, auto& b) { rand.RandLogNormal(y, -2, b); });
  hash("dropout", DistributionName::kBinomial,
       [](auto& rand, auto* y, auto&, auto& b) { rand.RandDropoutMask(y, b); });
  hash("multinomial", DistributionName::kGamma,
       [](auto& rand, auto* y, auto& a, auto&) { rand.RandMultinomial(y, 9999, a); });
  // It has enough leaves for several threads.
  hash("long multinomial", DistributionName::kGamma, [](auto& rand, auto* y, auto& a, auto&) {
    y->Resize(11, kRows * kCols);
    rand.RandMultinomial(y, 9999, CuSubMatrix<Real>(a.Data(), 11, kRows * kCols, 0));
  });
  hash("permutation", DistributionName::kGamma,
       [](auto& rand, auto* y, auto&, auto&) { rand.RandPermutation(y); });
  hash("categorical", DistributionName::kGamma, [](auto& rand, auto* y, auto& a, auto& b) {
    CuArray<int32> picks;
    rand.RandCategorical(&picks, a);
    y->CopyRows(b, picks);
  });
}

TEST_P(Samples, MatchTheRecordedHashesAtAnyThreadCount) {
  ExpectRecordedHashes("sample-hashes.txt", [](RandEngine engine, NamedHashes* hashes) {
    HashEverySample<float>(engine, hashes);
    HashEverySample<double>(engine, hashes);
  });
}

TEST_P(Samples, PhiloxShardsOfWholeRowsAddUpToOneFill) {
  constexpr int32 kRows = 90, kCols = 11;
  constexpr int64 kFirst = (int64{1} << 32) - 500;  // The index carries into its high word.
  const auto draw = [](int32 first_row, int32 rows) {
    CuRand<float> rand(kSamplesSeed, RandEngine::kPhilox);
    rand.SetFirstElement(kFirst + int64{first_row} * kCols);
    CuMatrix<float> x(rows, kCols), y(rows, kCols);
    rand.RandPermutation(&x);
    rand.RandGamma(&y, 0.5, 100);
    x.AddMat(1, y);
    rand.RandMultinomial(&x, 1000, x);
    rand.RandBinomial(&x, x, 0.2);
    CuArray<int32> picks;
    rand.RandCategorical(&picks, x);
    x.AddToElements(0.5, picks);
    return ValuesOf(x);
  };
  std::vector<float> joined;
  for (const auto& [first_row, rows] : {std::pair{0, 7}, {7, 50}, {57, 33}})
    std::ranges::copy(draw(first_row, rows), std::back_inserter(joined));
  EXPECT_EQ(joined, draw(0, kRows));
}

TEST_P(Samples, HostObjectsGetTheSameValuesAndEmptyOnesAreFine) {
  for (const RandEngine engine : kEngines) {
    const auto draw = [engine](auto weights, auto picks, auto empty) {
      CuRand<float> rand(3, engine);
      rand.RandPoisson(&weights, 30);
      rand.RandCategorical(&picks, empty);
      rand.RandBinomial(&empty, empty, 0.5);
      rand.RandMultinomial(&empty, 5, empty);
      rand.RandPermutation(&empty);
      rand.RandCategorical(&picks, weights);
      std::vector<int32> values;
      CuArray<int32>(picks).CopyToVec(&values);
      return values;
    };
    const std::vector<int32> on_host =
        draw(Matrix<float>(50, 9), std::vector<int32>(), Matrix<float>());
    EXPECT_EQ(on_host.size(), 50);
    EXPECT_EQ(draw(CuMatrix<float>(50, 9), CuArray<int32>(), CuMatrix<float>()), on_host);
  }
}

TEST_P(Samples, AnArrayIsPermutedAsARowIs) {
  CuArray<int32> array(100003);
  CuVector<float> row(array.Dim());
  CuRand<double>(4).RandPermutation(&array);
  CuRand<float>(4).RandPermutation(&row);
  std::vector<int32> values;
  array.CopyToVec(&values);
  EXPECT_TRUE(std::vector<float>(values.begin(), values.end()) == ValuesOf(row));
  std::ranges::sort(values);
  for (int32 i = 0; i < array.Dim(); ++i) ASSERT_EQ(values[i], i);
}

TEST_P(Samples, ABadElementSpoilsOnlyItself) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr Real kInf = std::numeric_limits<Real>::infinity(),
                   kNan = std::numeric_limits<Real>::quiet_NaN();
    constexpr Real kHuge = 2 * internal::kLargestCount<Real>;
    const auto check = [](Real good, std::initializer_list<Real> bad, const auto& fill) {
      constexpr int32 kLength = 200;  // It has a whole trip of a GPU's warp, and a remainder.
      CuVector<Real> parameter(kLength), clean(kLength), spoiled(kLength);
      parameter.Set(good);
      CuRand<Real> rand(5), again(5);
      fill(rand, &clean, parameter);
      std::vector<Real> expected = ValuesOf(clean);
      int32 at = 1;
      for (const Real value : bad) {
        for (const int32 i : {at, kLength - at}) parameter(i) = value, expected[i] = kNan;
        ++at;
      }
      fill(again, &spoiled, parameter);
      const auto bits = [](Real x) { return portable::BitCast<portable::Bits<Real>>(x); };
      EXPECT_TRUE(std::ranges::equal(ValuesOf(spoiled), expected, {}, bits, bits)) << spoiled;
    };
    check(90, {-kNan, -1, 2.5, kInf, kHuge},
          [](auto& r, auto* y, auto& n) { r.RandBinomial(y, n, 0.5); });
    check(0.5, {kNan, -0.1, 1.1, kInf}, [](auto& r, auto* y, auto& p) { r.RandBinomial(y, 0, p); });
    check(3, {kNan, -1, kInf, kHuge}, [](auto& r, auto* y, auto& mean) { r.RandPoisson(y, mean); });
    check(3, {kNan, 0, 2.5, kHuge},
          [](auto& r, auto* y, auto& high) { r.RandInteger(y, 1, high); });
    check(3, {kNan, -1, kInf}, [](auto& r, auto* y, auto& mean) { r.RandExponential(y, mean); });
    check(3, {kNan, 0, -1, kInf}, [](auto& r, auto* y, auto& shape) { r.RandGamma(y, shape); });
    check(3, {kNan, 0, kInf}, [](auto& r, auto* y, auto& beta) { r.RandBeta(y, 1, beta); });
    check(3, {kNan, -1, kInf}, [](auto& r, auto* y, auto& sigma) { r.RandLogNormal(y, 0, sigma); });
    check(0, {kNan, 2.5, kInf},
          [](auto& r, auto* y, auto& low) { r.RandTruncatedNormal(y, 0, 1, low, 2); });
    check(0.5, {kNan, -1, 2}, [](auto& r, auto* y, auto& p) { r.RandDropoutMask(y, p); });

    const std::vector<Real> rows = {0, 3, 0, 0, 1, -1, kNan, 1, kInf, 1, 2, 0, 2, 0};
    CuMatrix<Real> weights(AsMatrix(rows, 2));
    CuArray<int32> picked;
    std::vector<int32> picks;
    CuRand<Real> rand(1);
    rand.RandCategorical(&picked, weights);
    picked.CopyToVec(&picks);
    EXPECT_EQ(picks, (std::vector<int32>{1, -1, -1, -1, -1, 0, 0}));
    CuVector<Real> trials(7);
    trials.Set(4);
    trials(5) = 0.5;
    rand.RandMultinomial(&weights, trials, weights);
    std::vector<Real> counts = ValuesOf(weights);
    std::ranges::replace_if(
        counts, [](Real x) { return std::isnan(x); }, -1);
    EXPECT_EQ(counts, (std::vector<Real>{0, 4, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 4, 0}));
  });
}

TEST_P(Samples, ABadNumberOrShapeThrowsAndChangesNothing) {
  CuRand<float> rand(6);
  CuMatrix<float> y(2, 3), other(3, 2), fresh(2, 3);
  CuVector<double> wide(1);
  CuVector<float> too_long((1 << 24) + 2, kUndefined);
  CuArray<int32> array(2);
  EXPECT_TRUE(FailsWith([&] { rand.RandBinomial(&y, 16777217, 0.5); },
                        {"RandBinomial: n", "2^24 in float, not 16777217; use double"}));
  EXPECT_TRUE(FailsWith([&] { CuRand<double>().RandBinomial(&wide, (int64{1} << 53) + 1, 0.5); },
                        {"2^53, not 9007199254740993"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandBinomial(&y, 2.5, 0.5); }, {"whole number", "2.5"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandBinomial(&y, 2, 1 + 1e-9); },
                        {"p must be from 0 to 1, not 1.000000001"}));
  EXPECT_TRUE(
      FailsWith([&] { rand.RandBinomial(&y, other, 0.5); }, {"RandBinomial", "2 x 3", "3 x 2"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandPoisson(&y, 2e7); }, {"mean", "1.6e7"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandInteger(&array, 3, 2); }, {"high (2) is below low (3)"}));
  EXPECT_TRUE(
      FailsWith([&] { rand.RandInteger(&array, 0, (1LL << 32) + 3); }, {"int32, not 4294967299"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandGamma(&y, 1e-60); }, {"shape", "above 0 in float"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandBeta(&y, 1, NAN); }, {"beta", "nan"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandExponential(&y, -1); }, {"mean", "0 or more"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandLogNormal(&y, INFINITY); }, {"mu must be finite"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandTruncatedNormal(&y, 0, 0, -1, 1); }, {"stddev"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandDropoutMask(&y, 1.5); }, {"RandDropoutMask: p"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandMultinomial(&y, -1, y); }, {"RandMultinomial: n"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandMultinomial(&y, other, y); }, {"n must be a vector"}));
  EXPECT_TRUE(
      FailsWith([&] { rand.RandMultinomial(&y, fresh.Row(0), y); }, {"one element per row"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandPermutation(&too_long); }, {"length", "2^24"}));
  CuSubMatrix<float> left = y.ColRange(0, 2);
  EXPECT_TRUE(FailsWith([&] { rand.RandPoisson(&left, y.ColRange(1, 2)); }, {"overlap"}));
  EXPECT_EQ(y.Max(), 0);
  rand.RandGamma(&y, 2);
  CuRand<float>(6).RandGamma(&fresh, 2);
  EXPECT_EQ(ValuesOf(y), ValuesOf(fresh));
}

}  // namespace
}  // namespace kaldi::test
