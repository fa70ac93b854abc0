#include "tests/support/support.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(LongIntegers);

TEST_P(LongIntegers, AreThoseOfDoublesMovedToAnyRange) {
  constexpr int64 kLow = INT64_MAX - 1000;
  for (const RandEngine engine : kEngines) {
    CuRand<double> rand(5, engine), other(5, engine);
    for (const int32 length : {3, 1001}) {
      CuArray<int64> array(length);
      Vector<double> expected(length);
      rand.RandInteger(&array, kLow, INT64_MAX);
      other.RandInteger(&expected, 0, 1000);
      std::vector<int64> found;
      array.CopyToVec(&found);
      for (int32 i = 0; i < length; ++i) ASSERT_EQ(found[i] - kLow, expected(i));
    }
  }
  CuArray<int64> array(1);
  EXPECT_TRUE(FailsWith([&] { CuRand<float>(0).RandInteger(&array, 2, 1); }, {"below"}));
}

// Users' results depend on these. They are words of SplitMix64, worked out apart from the library.
TEST(ChildSeeds, NeverChange) {
  EXPECT_EQ(ChildSeed(42, 0), 18201609923829866926U);
  EXPECT_EQ(ChildSeed(42, 1), 5693819483401481853U);
}

}  // namespace
}  // namespace kaldi::test
