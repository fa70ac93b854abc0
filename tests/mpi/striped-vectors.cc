#include "cudamatrix/dot/mpi/striped-vector.h"
#include "tests/mpi/ranks.h"
#include "tests/support/exact-dots.h"

namespace kaldi::test {
namespace {

template <class Real>
std::vector<Real> OwnValues(const StripedVector<Real>& striped) {
  std::vector<Real> values;
  for (int32 piece = 0; piece < striped.NumPieces(); ++piece) {
    for (const Real value : ValuesOf(striped.Piece(piece))) values.push_back(value);
  }
  return values;
}

template <class Real>
SubVector<Real> PartOf(const std::vector<Real>& whole, Stripe stripe) {
  return {whole.data() + stripe.first, static_cast<int32>(stripe.count)};
}

CUMATRIX_RANKS_SUITE(StripedVectors);

TEST_P(StripedVectors, HaveTheDotOfOneProcess) {
  InBothPrecisions([]<class Real>(Real) {
    std::mt19937_64 random(1);
    constexpr int kTop = std::numeric_limits<Real>::max_exponent - 1;
    for (const DotCase<Real>& given : {DotCase<Real>{}, DrawDotCase<Real>(2, -9, 9, &random),
                                       DrawDotCase<Real>(70001, -3, 3, &random),
                                       DrawCancellingCase<Real>(9000, -30, kTop, &random)}) {
      const auto length = static_cast<int32>(given.a.size());
      const StripedVector<Real> a(MPI_COMM_WORLD, length), b(MPI_COMM_WORLD, length);
      a.Local().CopyFromVec(PartOf(given.a, a.OwnStripe()));
      b.Local().CopyFromVec(PartOf(given.b, b.OwnStripe()));
      const SubVector<Real> x = PartOf(given.a, {0, length}), y = PartOf(given.b, {0, length});
      EXPECT_TRUE(AccumulateDot(a, b) == AccumulateDot(x, y));
      EXPECT_EQ(ExactDot(a, b), ExactDot(x, y));
      EXPECT_EQ(ExactSum(a), ExactSum(x));
      EXPECT_EQ(ExactSumOfSquares(b), ExactSumOfSquares(y));
    }
  });
}

TEST_P(StripedVectors, DrawTheFillsOfOneProcess) {
  InBothPrecisions([]<class Real>(Real) {
    CuRand<Real> shared(5, RandEngine::kPhilox), alone(shared);
    for (const int32 length : {0, 3, 10007}) {
      StripedVector<Real> striped(MPI_COMM_WORLD, length, /*max_piece=*/999);
      Vector<Real> whole(length);
      const auto expect_same = [&] {
        EXPECT_TRUE(OwnValues(striped) == ValuesOf(PartOf(ValuesOf(whole), striped.OwnStripe())))
            << length;
        EXPECT_EQ(ExactSum(striped), ExactSum(whole));
      };
      striped.SetRandUniform(&shared);
      alone.RandUniform(&whole);
      expect_same();
      striped.SetRandn(&shared);
      alone.RandGaussian(&whole);
      expect_same();
      striped.Fill(&shared,
                   [](CuRand<Real>* rand, CuVectorBase<Real>* part) { rand->RandGamma(part, 2); });
      alone.RandGamma(&whole, 2);
      expect_same();
      EXPECT_NEAR(VecVec(striped, striped), ExactDot(whole, whole), 0.01);
    }
  });
}

TEST_P(StripedVectors, FailOnAllRanksAtOnce) {
  using Striped = StripedVector<float>;
  Striped five(MPI_COMM_WORLD, 5), six(MPI_COMM_WORLD, 6);
  EXPECT_TRUE(FailsWith([&] { ExactDot(five, six); }, {"lengths differ: 5 and 6"}));
  EXPECT_TRUE(FailsWith([] { Striped(MPI_COMM_WORLD, -1); }, {"length of -1"}));
  EXPECT_TRUE(FailsWith([] { Striped(MPI_COMM_WORLD, int64{1} << 60); }, {"of memory"}));
  EXPECT_TRUE(FailsWith([] { Striped(MPI_COMM_NULL, 1); }, {"MPI_COMM_NULL"}));
  EXPECT_TRUE(FailsWith([] { Striped(MPI_COMM_WORLD, 99, 2).Local(); }, {"Piece()"}));
  CuRand<float> tausworthe(1);
  EXPECT_TRUE(FailsWith([&] { five.SetRandn(&tausworthe); }, {"Philox"}));
  if (size == 1) return;

  EXPECT_TRUE(FailsWith([&] { Striped(MPI_COMM_WORLD, rank == 1 ? 9 : 8); }, {"from 8 to 9"}));
  Striped own(MPI_COMM_SELF, 5);
  EXPECT_TRUE(FailsWith([&] { ExactDot(five, own); }, {"different ranks"}));
  own.Local().Set(static_cast<float>(rank));
  EXPECT_EQ(ExactSum(own), 5 * rank);
}

}  // namespace
}  // namespace kaldi::test
