// The CPU's products with a vector, at sizes on both sides of each change of loop.
#include <numeric>

#include "base/thread-pool.h"
#include "tests/support/exact-matrix.h"

namespace kaldi::test {
namespace {

// Small integers, whose sums are exact in any order.
ExactMatrix Integers(int32 rows, int32 cols, int seed) {
  std::mt19937 twister(seed);
  return {rows, cols, [&](int32, int32) { return static_cast<int>(twister() % 15) - 7; }};
}

// A view that has NaN all around it, so a read past an edge shows.
template <class Real>
struct Fenced {
  explicit Fenced(const ExactMatrix& x) : whole(x.rows + 2, x.cols + 3) {
    whole.Set(NAN);
    View().CopyFromMat(x.AsDense<Real>());
  }
  SubMatrix<Real> View() const {
    return whole.Range(1, whole.NumRows() - 2, 1, whole.NumCols() - 3);
  }
  SubVector<Real> Row() const { return View().Row(0); }
  bool IsFenceWhole() const {
    const std::vector<Real> values = ValuesOf(whole);
    const auto fence = std::ranges::count_if(values, [](Real x) { return std::isnan(x); });
    return fence == std::ssize(values) - SpanOf(View()).Size();
  }

  Matrix<Real> whole;
};

std::vector<int32> UpTo(int32 last, std::initializer_list<int32> more) {
  std::vector<int32> sizes(last);
  std::iota(sizes.begin(), sizes.end(), 1);
  sizes.insert(sizes.end(), more);
  return sizes;
}

TEST(HostProducts, VecVec) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 n : UpTo(50, {32767, 32768, 32769, 70001})) {
      const ExactMatrix a = Integers(1, n, 1), b = Integers(1, n, 2);
      const long double expected = (a * b.Transposed())(0, 0);
      const Fenced<Real> x(a);
      EXPECT_EQ(VecVec(x.Row(), Fenced<float>(b).Row()), expected) << n;
      EXPECT_EQ(VecVec(x.Row(), Fenced<double>(b).Row()), expected) << n;
    }
  });
}

template <class Real>
void CheckAddMatVec(int32 rows, int32 cols) {
  const ExactMatrix m = Integers(rows, cols, 1);
  const Fenced<Real> matrix(m);
  for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
    const ExactMatrix right = m.Transposed(internal::Flipped(trans));
    const ExactMatrix v = Integers(1, right.rows, 2), old = Integers(1, right.cols, 3);
    const Fenced<Real> y(old);
    y.Row().AddMatVec(2, matrix.View(), trans, Fenced<Real>(v).Row(), -3);
    ASSERT_EQ(ValuesOf(y.Row()), (v * right * 2 + old * -3).As<Real>())
        << rows << " x " << cols << ", " << trans;
    ASSERT_TRUE(y.IsFenceWhole());
  }
}

TEST(HostProducts, AddMatVec) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 rows : UpTo(9, {15, 31, 32, 63, 64, 65})) {
      for (const int32 cols : UpTo(53, {61, 62, 81, 125, 126, 512, 513, 519})) {
        CheckAddMatVec<Real>(rows, cols);
      }
    }
    for (const auto& [rows, cols] : {std::pair(33, 2048),
                                     {33, 2049},
                                     {3, 4096},
                                     {3, 4097},
                                     {511, 513},
                                     {513, 513},
                                     {70, 4099},
                                     {2, 262144},
                                     {9, 32769},
                                     {90001, 3}}) {
      CheckAddMatVec<Real>(rows, cols);
    }
  });
}

TEST(HostProducts, PackedMatrices) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 n : UpTo(13, {1024, 1027})) {
      const ExactMatrix m = Integers(n, n, 1), v = Integers(1, n, 2);
      const Fenced<Real> y(v);
      y.Row().AddSpVec(2, m.AsPacked<SpMatrix<Real>>(), y.Row(), 1);
      EXPECT_EQ(ValuesOf(y.Row()), (v * m.Mirrored() * 2 + v).As<Real>()) << n;
      EXPECT_TRUE(y.IsFenceWhole());
      for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
        const Fenced<Real> x(v);
        x.Row().MulTp(m.AsPacked<TpMatrix<Real>>(), trans);
        EXPECT_EQ(ValuesOf(x.Row()), (m.Lower().Transposed(trans) * v.Transposed()).As<Real>())
            << n;
      }
    }
  });
}

TEST(HostProducts, FloatsAreMultipliedAndAddedInDouble) {
  for (const int32 n : {3, 7, 40, 600}) {
    Vector<float> a(n), b(n), y(n);
    a.Set(1);
    b.Set(1);
    a(0) = a(n - 1) = b(0) = 4097;  // Its square needs 25 bits.
    b(n - 1) = -4096;
    const auto expected = static_cast<float>(4097 + n - 2);
    EXPECT_EQ(VecVec(a, b), expected);
    Matrix<float> m(n, n);
    m.CopyRowsFromVec(a);
    for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
      y.AddMatVec(1, Matrix<float>(m, trans), trans, b, 0);
      EXPECT_EQ(ValuesOf(y), std::vector<float>(n, expected));
    }
  }
}

TEST(HostProducts, AnInfinityIsNotMultipliedByPadding) {
  for (int32 n = 1; n < 12; ++n) {
    for (int32 place = 0; place < n; ++place) {
      Matrix<double> ones(n, n);
      ones.Set(1);
      Vector<double> v(n), y(n);
      v(place) = INFINITY;
      EXPECT_EQ(VecVec(v, ones.Row(0)), INFINITY);
      EXPECT_EQ(VecVec(ones.Row(0), v), INFINITY);
      y.AddMatVec(1, ones, kNoTrans, v, 0);
      EXPECT_EQ(ValuesOf(y), std::vector<double>(n, INFINITY));
    }
  }
}

TEST(HostProducts, EqualLinesGiveEqualTotals) {
  for (const int32 length : {23, 515}) {
    Vector<double> line(length), v(length), y(47);
    line.SetRandn();
    v.SetRandn();
    Matrix<double> m(y.Dim(), length);
    m.CopyRowsFromVec(line);
    for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
      y.AddMatVec(1, Matrix<double>(m, trans), trans, v, 0);
      EXPECT_EQ(y.Min(), y.Max());
    }
  }
}

TEST(HostProducts, ThreadsChangeNoBit) {
  const int32 threads = GetNumCpuThreads();
  Matrix<double> m(901, 901);
  m.SetRandn();
  for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
    const auto product_on = [&](int32 count) {
      SetNumCpuThreads(count);
      Vector<double> y(m.NumRows());
      y.AddMatVec(1, m, trans, m.Row(0), 0);
      return ValuesOf(y);
    };
    EXPECT_EQ(product_on(1), product_on(3));
  }
  SetNumCpuThreads(threads);
}

// The quick tests must leave these to the full checks, which pass only those that share nothing.
TEST(HostProducts, ShortCallsStillFindOverlapsAndMisfits) {
  Vector<float> whole(12);
  SubVector<float> y = whole.Range(4, 4);
  for (int32 offset = 0; offset <= 8; ++offset) {
    const SubVector<float> x = whole.Range(offset, 4);
    const std::function<void()> calls[] = {[&] { y.AddVec(1, x); }, [&] { y.MulElements(x); },
                                           [&] { y.CopyFromVec(x); }};
    for (const auto& call : calls) {
      if (offset % 4 == 0) {
        EXPECT_NO_THROW(call());
      } else {
        EXPECT_TRUE(FailsWith(call, {"overlap"})) << offset;
      }
    }
  }
  const Vector<float> longer(5);
  EXPECT_TRUE(FailsWith([&] { y.AddVec(1, longer); }, {"AddVec", "length 4", "length 5"}));
  EXPECT_TRUE(FailsWith([&] { y.CopyFromVec(longer); }, {"CopyFromVec", "length 5"}));
  EXPECT_TRUE(FailsWith([&] { VecVec(y, longer); }, {"VecVec", "length 5"}));
  const Matrix<float> wide(4, 5);
  EXPECT_TRUE(FailsWith([&] { y.AddMatVec(1, wide, kTrans, longer, 0); }, {"AddMatVec", "4 x 5"}));
  EXPECT_TRUE(
      FailsWith([&] { y.AddMatVec(1, wide, kNoTrans, wide.Row(0).Range(0, 4), 0); }, {"column"}));
}

}  // namespace
}  // namespace kaldi::test
