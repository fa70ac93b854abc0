// Host inverses, at sizes on both sides of each change of blocks.
#include <Eigen/LU>
#include <cstring>

#include "base/thread-pool.h"
#include "matrix/eigen.h"
#include "tests/support/exact-matrix.h"

namespace kaldi::test {
namespace {

constexpr int32 kSides[] = {1, 2, 3, 4, 5, 7, 8, 9, 13, 31, 32, 33, 36, 37, 60, 61, 96, 97, 131};

// The rows of a well-conditioned matrix in a random order, so that every step must find its pivot.
ExactMatrix Shuffled(int32 side) {
  const ExactMatrix a =
      ExactMatrix::Unit(side) * 3 + ExactMatrix::Random(side, side, 1) * (1 / std::sqrt(side));
  std::vector<int32> order(side);
  for (int32 i = 0; i < side; ++i) order[i] = i;
  std::shuffle(order.begin(), order.end(), std::mt19937(side));
  return {side, side, [&](int32 r, int32 c) { return static_cast<float>(a(order[r], c)); }};
}

TEST(HostInverse, OfADenseView) {
  for (const int32 n : kSides) {
    SCOPED_TRACE(n);
    const ExactMatrix a = Shuffled(n);
    const double determinant = Eigen::MatrixXd(AsEigen(a.AsDense<double>())).determinant();
    InBothPrecisions([&]<class Real>(Real) {
      Matrix<Real> whole(n, n + 2);
      SubMatrix<Real> m = whole.ColRange(1, n);
      m.CopyFromMat(a.AsDense<Real>());
      Real log_det = 0, sign = 0;
      m.Invert(&log_det, &sign);
      EXPECT_TRUE(IsClose<Real>(a * m, ExactMatrix::Unit(n)));
      EXPECT_NEAR(log_det, std::log(std::abs(determinant)), 1e-4);
      EXPECT_EQ(sign, determinant < 0 ? -1 : 1);
      m.SetZero();
      EXPECT_EQ(whole.LargestAbsElem(), 0);
    });
  }
}

TEST(HostInverse, OfPackedMatrices) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 n : kSides) {
      SCOPED_TRACE(n);
      const ExactMatrix large(n, n, [&](int32 r, int32 c) { return r + c == n - 1 ? 4 : 0; });
      auto s =
          (large + ExactMatrix::Random(n, n, 1) * (1 / std::sqrt(n))).AsPacked<SpMatrix<Real>>();
      const ExactMatrix indefinite = s;
      s.Invert();
      EXPECT_TRUE(IsClose<Real>(indefinite * s, ExactMatrix::Unit(n)));
      auto t = ExactMatrix::PosDef(n, 2).AsPacked<TpMatrix<Real>>();
      const ExactMatrix lower = t;
      t.Invert();
      EXPECT_TRUE(IsClose<Real>(lower * t, ExactMatrix::Unit(n)));
    }
  });
}

TEST(HostInverse, LargeOnesOnAnyThreads) {
  const int32 threads = GetNumCpuThreads();
  for (const int32 n : {400, 401, 773, 1501}) {
    const ExactMatrix a = Shuffled(n), v = ExactMatrix::Random(n, 1, 3),
                      spd = ExactMatrix::PosDef(n, 2);
    const auto inverses_on = [&](int32 count) {
      SetNumCpuThreads(count);
      Matrix<double> m = a.AsDense<double>();
      m.Invert();
      EXPECT_TRUE(IsClose<double>(ExactMatrix(m) * (a * v), v, 1000)) << n;
      auto t = spd.AsPacked<TpMatrix<double>>();
      t.Invert();
      EXPECT_TRUE(IsClose<double>(ExactMatrix(t) * (spd.Lower() * v), v, 1000)) << n;
      return std::pair(ValuesOf(m), ExactMatrix(t).values);
    };
    EXPECT_TRUE(inverses_on(1) == inverses_on(3)) << n;
  }
  SetNumCpuThreads(threads);
}

TEST(HostInverse, AFailureChangesNothing) {
  for (const int32 n : {2, 5, 8, 70}) {
    const auto fails = [&](const char* cause, const auto& spoil) {
      Matrix<float> m = Shuffled(n).AsDense<float>();
      spoil(m);
      const Matrix<float> before = m;
      float log_det = 7;
      EXPECT_TRUE(FailsWith([&] { m.Invert(&log_det); }, {"Invert", cause})) << n;
      EXPECT_EQ(std::memcmp(m.Data(), before.Data(), m.SizeInBytes()), 0);
      EXPECT_EQ(log_det, 7);
    };
    fails("NaN or infinity", [&](auto& m) { m(n - 1, n - 1) = NAN; });
    fails("NaN or infinity", [&](auto& m) { m(0, n - 1) = -INFINITY; });
    fails("is singular", [&](auto& m) { m.Row(n - 1).CopyFromVec(m.Row(0)); });
    fails("is singular", [&](auto& m) { m.ColRange(0, 1).CopyFromMat(m.ColRange(n - 1, 1)); });
    fails("is singular", [&](auto& m) { m.Row(1).SetZero(); });
    fails("overflows", [&](auto& m) { m.Row(n - 1).Scale(1e-41F); });
  }
}

TEST(HostInverse, ScalingRowsOrColumnsMakesNoMatrixSingular) {
  constexpr int32 kSide = 21;
  const Matrix<double> a = Shuffled(kSide).AsDense<double>();
  Vector<double> scales(kSide);
  for (int32 i = 0; i < kSide; ++i) scales(i) = std::ldexp(1.0, 30 * (i - kSide / 2));
  Matrix<double> m = a;
  m.MulRowsVec(scales);
  m.Invert();
  m.MulColsVec(scales);
  EXPECT_TRUE(IsClose<double>(ExactMatrix(a) * m, ExactMatrix::Unit(kSide)));
  m = a;
  m.MulColsVec(scales);
  EXPECT_NO_THROW(m.Invert());
}

}  // namespace
}  // namespace kaldi::test
