// Totals in a repeatable scope, against plain loops in the order that the manual gives.
#include <algorithm>
#include <bit>
#include <random>

#include "tests/support/framed.h"
#include "tests/support/ordered-product.h"
#include "util/kaldi-thread.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RepeatableTotals);

template <class Real>
double SumInOrder(const Real* terms, size_t count) {
  const size_t segment = 4096 / sizeof(Real);
  const size_t lanes = count <= 24 ? 1 : std::min<size_t>(32, std::bit_ceil((count + 7) / 8));
  std::vector<double> totals;
  for (size_t first = 0; first < count; first += segment) {
    std::vector<double> sums(lanes);
    for (size_t i = first; i < std::min(count, first + segment); ++i) sums[i % lanes] += terms[i];
    for (size_t half = lanes / 2; half > 0; half /= 2) {
      for (size_t i = 0; i < half; ++i) sums[i] += sums[i + half];
    }
    totals.push_back(sums[0]);
  }
  totals.resize(std::bit_ceil(totals.size()));
  for (size_t left = totals.size() / 2; left > 0; left /= 2) {
    for (size_t i = 0; i < left; ++i) totals[i] = totals[2 * i] + totals[2 * i + 1];
  }
  return totals[0];
}

/// Vast values cancel within each row, so that even the float of its sum shows the order.
template <class Real>
Matrix<Real> CancellingRows(int32 rows, int32 cols) {
  Matrix<Real> x = SeededMatrix<Real>(rows, cols, 1);
  std::minstd_rand engine(cols);
  for (int32 r = 0; r < rows; ++r) {
    Real* const row = x.RowData(r);
    for (int32 c = 0; c + 3 < cols; c += 4) row[c + 1] = -(row[c] *= 0x1p40F);
    std::shuffle(row, row + cols, engine);
  }
  return x;
}

template <class Real>
void ExpectSumsInOrder(int32 rows, int32 cols, Margins margins) {
  SCOPED_TRACE(Describe(rows, cols, margins));
  const Matrix<Real> x = CancellingRows<Real>(rows, cols);
  const std::vector<Real> values = ValuesOf(x);
  std::vector<Real> expected(rows);
  for (int32 r = 0; r < rows; ++r) expected[r] = static_cast<Real>(SumInOrder(x.RowData(r), cols));
  const Framed<Real> plain(values, cols, margins),
      turned(ValuesOf(Matrix<Real>(x, kTrans)), rows, margins);
  CuMatrix<Real> ones(cols, rows);
  ones.Set(1);
  CuVector<Real> sums(rows), row_of_ones(cols);
  row_of_ones.Set(1);

  const CuRepeatable scope;
  const auto expect = [&](const char* call) {
    EXPECT_TRUE(HaveSameBits(ValuesOf(sums), expected)) << call;
    sums.Set(NAN);
  };
  sums.AddColSumMat(1, plain.view, 0);
  expect("AddColSumMat");
  sums.AddRowSumMat(1, turned.view, 0);
  expect("AddRowSumMat");
  sums.AddMatVec(1, plain.view, kNoTrans, row_of_ones, 0);
  expect("AddMatVec");
  sums.AddMatVec(1, turned.view, kTrans, row_of_ones, 0);
  expect("AddMatVec of the transpose");
  sums.AddDiagMatMat(1, plain.view, kNoTrans, ones, kNoTrans, 0);
  expect("AddDiagMatMat");
  EXPECT_EQ(VecVec(plain.view.Row(0), row_of_ones), expected[0]);
  EXPECT_EQ(plain.view.Sum(), static_cast<Real>(SumInOrder(values.data(), values.size())));

  // Where the log of a softmax is 0, this gives a value minus its row's sum.
  Framed<Real> gaps(rows, cols, margins);
  gaps.view.DiffLogSoftmaxPerRow(CuMatrix<Real>(rows, cols), plain.view);
  std::vector<Real> expected_gaps = values;
  for (size_t i = 0; i < values.size(); ++i) expected_gaps[i] -= expected[i / cols];
  EXPECT_TRUE(HaveSameBits(gaps.Values(), expected_gaps));
}

TEST_P(RepeatableTotals, RowsColumnsAndEverythingFollowOneOrder) {
  InBothPrecisions([]<class Real>(Real) {
    int32 turn = 0;
    for (const int32 cols :
         {1,   7,   24,  25,   32,   33,   64,   65,   128,  129,   256,   257,
          512, 513, 999, 1024, 1025, 2048, 3100, 8192, 8200, 17000, 33000, 41000}) {
      for (const int32 rows : {1, 4, cols < 2000 ? 70 : 3}) {
        const CpuThreads threads(++turn % 2 == 0 ? 1 : 7);
        ExpectSumsInOrder<Real>(rows, cols, kMargins[turn / 2 % 3]);
      }
    }
  });
}

TEST_P(RepeatableTotals, AProductWithAVectorIsEachRowsDot) {
  InBothPrecisions([]<class Real>(Real) {
    const CuRepeatable scope;
    for (const int32 cols : {3, 23, 27, 42, 61, 100, 127, 131, 511, 1023, 1027, 2047, 5001}) {
      const CuMatrix<Real> x(CancellingRows<Real>(39, cols));
      CuVector<Real> v(cols), products(x.NumRows());
      CuRand<Real>(cols).RandUniform(&v);
      v.Scale(0x1p-20F);
      v.Add(1);
      products.AddMatVec(1, x, kNoTrans, v, 0);
      std::vector<Real> dots(x.NumRows());
      for (int32 r = 0; r < x.NumRows(); ++r) dots[r] = VecVec(x.Row(r), v);
      EXPECT_TRUE(HaveSameBits(ValuesOf(products), dots)) << cols;
    }
  });
}

TEST_P(RepeatableTotals, ShortRowsFollowItHoweverTheyAreAligned) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 cols : {20, 26, 28, 36, 40, 47, 64, 68, 100, 132, 200, 256, 260, 500, 1020}) {
      for (const Margins margins : kMargins) ExpectSumsInOrder<Real>(131, cols, margins);
    }
  });
}

// A GPU reads short rows in packs once they give it 65,536 threads.
TEST_P(RepeatableTotals, ManyShortRowsFollowIt) {
  InBothPrecisions([]<class Real>(Real) { ExpectSumsInOrder<Real>(8201, 200, kMargins[1]); });
}

using RepeatableLargeTotals = GpuTest;

TEST_F(RepeatableLargeTotals, FollowThatOrderOnAGpu) {
  InBothPrecisions([]<class Real>(Real) {
    for (const auto& [rows, cols] :
         {std::pair(2, 300001), {1, 2500000}, {1, 4500001}, {700, 50001}, {40000, 1100}})
      ExpectSumsInOrder<Real>(rows, cols, kMargins[rows % 3]);
    for (const int32 cols : {28, 40, 100, 200}) ExpectSumsInOrder<Real>(66001, cols, kMargins[1]);
  });
}

std::vector<double> SumsInBands(std::vector<double> terms, size_t band) {
  std::vector<double> starts((terms.size() - 1) / band);
  for (size_t i = 0; i < starts.size() * band; ++i) starts[i / band] += terms[i];
  if (!starts.empty()) starts = SumsInBands(starts, band);
  for (size_t i = 1; i < terms.size(); ++i)
    terms[i] += i % band == 0 ? starts[i / band - 1] : terms[i - 1];
  return terms;
}

TEST_P(RepeatableTotals, RunningSumsGoInBands) {
  const CuRepeatable scope;
  for (const auto& [lists, length] : {std::pair(300, 1), {300, 13}, {3, 21000}, {33000, 61}}) {
    Matrix<double> x = SeededMatrix<double>(lists, length, 1);
    x.Exp(x);
    CuMatrix<double> along(x), down(x, kTrans);
    along.CumSumPerRow(along);
    down.CumSumPerCol(down);
    down.Transpose();
    for (const int32 list : {0, lists / 2, lists - 1}) {
      const std::vector<double> terms(x.RowData(list), x.RowData(list) + length);
      EXPECT_TRUE(ValuesOf(along.Row(list)) == SumsInBands(terms, 12)) << length;
      EXPECT_TRUE(ValuesOf(down.Row(list)) == SumsInBands(terms, 60)) << length;
    }
  }
}

TEST_P(RepeatableTotals, ARowDoesNotDependOnItsBatch) {
  using Call = void (*)(const CuMatrixBase<float>&, CuMatrixBase<float>*);
  const Call calls[] = {[](const auto& x, auto* y) { y->SoftMaxPerRow(x); },
                        [](const auto& x, auto* y) { y->LogSoftMaxPerRow(x); },
                        [](const auto& x, auto* y) { y->CumSumPerRow(x); },
                        [](const auto& x, auto* y) { cu::NormalizePerRow(x, 1, false, y); }};
  const CuRepeatable scope;
  for (const int32 cols : {13, 40, 1000, 4096, 35000}) {
    const int32 rows = OnGpu() ? 300 : 5;
    const CuMatrix<float> x(CancellingRows<float>(rows, cols));
    for (const Call call : calls) {
      CuMatrix<float> all(rows, cols), one(1, cols);
      call(x, &all);
      call(x.RowRange(3, 1), &one);
      EXPECT_TRUE(HaveSameBits(ValuesOf(one), ValuesOf(all.Row(3)))) << cols;
    }
  }
}

TEST_P(RepeatableTotals, ZerosHaveOneSign) {
  const CuRepeatable scope;
  CuVector<double> tiny(2048), zeros(100);
  tiny.Set(1e-200);
  CuVector<double> negative(tiny);
  negative.Scale(-1);
  zeros.Range(0, 50).Set(-0.0);
  EXPECT_TRUE(HaveSameBits<double>({VecVec(tiny, negative), zeros.Max(), zeros.Min()}, {0, 0, 0}));
}

TEST(RepeatableScope, NestsAndPassesToTheLibrarysThreadsAlone) {
  struct Job : MultiThreadable {
    bool* was_on;
    void operator()() override { *was_on = CuRepeatable::IsOn(); }
  };
  const CuRepeatable outer;
  {
    const CuRepeatable inner(false);
    EXPECT_FALSE(CuRepeatable::IsOn());
  }
  EXPECT_TRUE(CuRepeatable::IsOn());
  bool was_on = true;
  std::thread([&] { was_on = CuRepeatable::IsOn(); }).join();
  EXPECT_FALSE(was_on);
  Job job;
  job.was_on = &was_on;
  { const MultiThreader<Job> threads(1, job); }
  EXPECT_TRUE(was_on);
}

}  // namespace
}  // namespace kaldi::test
