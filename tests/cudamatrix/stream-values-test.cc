// The values that a seed gives: against the reference, and against hashes that must never change.
#include <cstring>

#include "tests/support/framed.h"
#include "tests/support/hashes.h"
#include "tests/support/reference-rand.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(StreamValues);

constexpr uint64 kSeed = 0xfedcba9876543210;

template <class Real>
void ExpectNormals(const std::vector<Real>& actual, const std::vector<double>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    ASSERT_NEAR(actual[i], expected[i], 24 * std::numeric_limits<Real>::epsilon()) << i;
  }
}

template <class Real>
void CheckEveryFill(CuRand<Real>& rand, ReferenceRand& reference, int32 rows, int32 cols,
                    Margins margins) {
  SCOPED_TRACE(Describe(rows, cols, margins));
  const size_t count = static_cast<size_t>(rows) * cols;
  Framed<Real> probs(rows, cols, margins), target(rows, cols, margins);
  rand.RandUniform(&probs.view);
  ASSERT_EQ(probs.Values(), reference.Uniform<Real>(count));
  rand.RandGaussian(&target.view);
  ExpectNormals(target.Values(), reference.Normal<Real>(count));
  rand.BinarizeProbs(probs.view, &target.view);
  const std::vector<Real> states = reference.Bernoulli(probs.Values());
  ASSERT_EQ(target.Values(), states);
  rand.AddGaussNoise(&target.view, 0.5);
  std::vector<double> noisy = reference.Normal<Real>(count);
  for (size_t i = 0; i < count; ++i) noisy[i] = states[i] + noisy[i] / 2;
  ExpectNormals(target.Values(), noisy);
}

// One generator meets all the shapes, so its states grow, wrap and carry over between calls.
TEST_P(StreamValues, MatchTheReferenceAtAnyStride) {
  constexpr std::pair<int32, int32> kShapes[] = {{1, 1},  {1, 3},   {5, 7},    {11, 5},   {2, 2},
                                                 {9, 12}, {33, 17}, {70, 132}, {1, 40961}};
  InBothPrecisions([&]<class Real>(Real) {
    for (const RandOptions options : {RandOptions{kSeed}, RandOptions{kSeed, RandEngine::kPhilox},
                                      RandOptions{1, RandEngine::kTausworthe, 12},
                                      RandOptions{2, RandEngine::kTausworthe, 1300}}) {
      SCOPED_TRACE(RandEngineName(options.engine) + (" " + std::to_string(options.max_states)));
      CuRand<Real> rand(options);
      ReferenceRand reference(options);
      for (const auto& [rows, cols] : kShapes) {
        for (const Margins margins : kMargins) CheckEveryFill(rand, reference, rows, cols, margins);
      }
      for (const int32 stride : {8, 64}) CheckEveryFill(rand, reference, 5, 7, {0, stride - 7});
    }
  });
}

TEST_P(StreamValues, ARaisedCapGivesEveryElementItsOwnState) {
  const RandOptions options{3, RandEngine::kTausworthe, int64{1} << 40};
  CuRand<float> rand(options);
  ReferenceRand reference(options);
  for (const int32 length : {100, 600001, 700001}) {
    CuVector<float> vector(length);
    rand.RandUniform(&vector);
    ASSERT_EQ(ValuesOf(vector), reference.Uniform<float>(length));
  }
}

template <class Real>
void HashEveryFill(RandEngine engine, NamedHashes* hashes) {
  const auto hash = [&](const std::string& name, const auto& fill) {
    CuRand<Real> rand(kSeed, engine);
    for (const int32 length : {40961, (1 << 20) + 1, (1 << 21) + 2}) {
      CuMatrix<Real> target(2, length);
      CuSubVector<Real> row = target.Row(0);
      CuRand<Real>(1, RandEngine::kPhilox).RandUniform(&row);
      fill(rand, row, target);
      AddToHash(ValuesOf(row), &HashFor<Real>(engine, name, hashes));
    }
  };
  hash("uniform", [](auto& rand, auto& row, auto&) { rand.RandUniform(&row); });
  hash("range", [](auto& rand, auto& row, auto&) { rand.RandUniform(&row, -3, 7); });
  hash("normal", [](auto& rand, auto& row, auto&) { rand.RandGaussian(&row); });
  hash("noise", [](auto& rand, auto& row, auto&) { rand.AddGaussNoise(&row, 0.75); });
  hash("binarize", [](auto& rand, auto& row, auto&) { rand.BinarizeProbs(row, &row); });
  hash("sigmoid", [](auto& rand, auto& row, auto& matrix) {
    CuSubMatrix<Real> input = matrix.RowRange(0, 1), states = matrix.RowRange(1, 1);
    input.Scale(-40);
    CuVector<Real> bias(row.Dim());
    bias.Set(20);
    rand.SigmoidBinarize(input, bias, &states, &input);
    input.AddMat(-1, states);
  });
}

TEST_P(StreamValues, MatchTheRecordedHashesAtAnyThreadCount) {
  ExpectRecordedHashes("stream-hashes.txt", [](RandEngine engine, NamedHashes* hashes) {
    HashEveryFill<float>(engine, hashes);
    HashEveryFill<double>(engine, hashes);
  });
}

template <class Real>
std::vector<Real> DrawInShards(int32 length, int32 shards, int64 first_element) {
  std::vector<Real> values;
  for (int32 shard = 0; shard < shards; ++shard) {
    const int32 begin = shard * (length / shards);
    CuVector<Real> part(shard + 1 == shards ? length - begin : length / shards);
    CuRand<Real> rand(kSeed, RandEngine::kPhilox);
    rand.SetFirstElement(first_element + begin);
    rand.RandUniform(&part);
    part.Scale(0.5);
    rand.BinarizeProbs(part, &part);
    rand.AddGaussNoise(&part);
    const std::vector<Real> drawn = ValuesOf(part);
    values.insert(values.end(), drawn.begin(), drawn.end());
  }
  return values;
}

TEST_P(StreamValues, PhiloxShardsAddUpToOneFill) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 length : {2, 7, 40961, (1 << 20) + 1}) {
      for (const int64 first : {int64{0}, (int64{1} << 34) - 1001}) {
        const std::vector<Real> whole = DrawInShards<Real>(length, 1, first);
        for (const int32 shards : {2, 3}) {
          EXPECT_TRUE(DrawInShards<Real>(length, shards, first) == whole)
              << length << '/' << shards;
        }
      }
    }
    // Far into a fill, where the counter's high word is in use.
    CuRand<Real> rand(kSeed, RandEngine::kPhilox);
    CuVector<Real> one(1);
    rand.SetFirstElement(int64{1} << 40);
    rand.RandUniform(&one);
    EXPECT_NEAR(one(0), ReferencePhilox(kSeed, 0, sizeof(Real) << 36)[0] / 0x1p32, 2e-7);
  });
}

TEST_P(StreamValues, SigmoidBinarizeEqualsItsThreeSteps) {
  InBothPrecisions([]<class Real>(Real) {
    for (const RandEngine engine : kEngines) {
      for (const Margins margins : kMargins) {
        Framed<Real> input(70, 132, margins), states(70, 132, margins);
        CuVector<Real> bias(132);
        CuRand<Real> rand(4, engine);
        rand.RandGaussian(&input.view);
        rand.RandGaussian(&bias);
        CuRand<Real> stepwise = rand;
        CuMatrix<Real> probs(input.view), expected(70, 132);
        probs.AddVecToRows(1, bias);
        probs.Sigmoid(probs);

        rand.SigmoidBinarize(input.view, bias, &states.view);
        stepwise.BinarizeProbs(probs, &expected);
        EXPECT_EQ(states.Values(), ValuesOf(expected));
        rand.SigmoidBinarize(input.view, bias, &states.view, &input.view);
        stepwise.BinarizeProbs(probs, &expected);
        EXPECT_EQ(states.Values(), ValuesOf(expected));
        EXPECT_EQ(input.Values(), ValuesOf(probs));
      }
    }
  });
}

TEST_P(StreamValues, NoiseLeavesNanAndInfinityAsTheyAre) {
  const std::vector<float> special = {std::nanf("5"), -NAN, INFINITY, -INFINITY};
  CuMatrix<float> matrix(AsMatrix(special, 4));
  CuRand<float>(1).AddGaussNoise(&matrix);
  const auto bits = [](const std::vector<float>& values) {
    std::array<uint32, 4> words{};
    std::memcpy(words.data(), values.data(), sizeof words);
    return words;
  };
  EXPECT_EQ(bits(ValuesOf(matrix)), bits(special));
}

}  // namespace
}  // namespace kaldi::test
