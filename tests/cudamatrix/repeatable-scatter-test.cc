// Scatters in a repeatable scope, against plain loops.
#include <numeric>
#include <random>

#include "base/repeatable.h"
#include "cudamatrix/on-device.h"
#include "matrix/dense/scatter.h"
#include "tests/support/framed.h"
#include "tests/support/ordered-product.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RepeatableScatters);

/// From -1 to end - 1.
std::vector<int32> SeededIndexes(int32 count, int32 end, int seed = 1) {
  std::mt19937 twister(seed);
  std::vector<int32> indexes(count);
  for (int32& index : indexes) index = static_cast<int32>(twister() % (end + 1)) - 1;
  return indexes;
}

TEST_P(RepeatableScatters, RowsAreAddedInTheirOrder) {
  InBothPrecisions([]<class Real>(Real) {
    for (const auto& [rows, targets, cols] : {std::tuple(1, 1, 1), {5000, 3, 7}, {300, 200, 300}}) {
      const Matrix<Real> x = SeededMatrix<Real>(rows, cols, 1),
                         old = SeededMatrix<Real>(targets, cols, 2);
      const std::vector<int32> indexes = SeededIndexes(rows, targets);
      Matrix<Real> expected(old);
      for (int32 r = 0; r < rows; ++r) {
        for (int32 c = 0; c < cols && indexes[r] >= 0; ++c)
          expected(indexes[r], c) += Real{0.3F} * x(r, c);
      }
      const CuRepeatable scope;
      const Framed<Real> sources(ValuesOf(x), cols, kMargins[2]);
      const CuArray<int32> list(indexes);
      Framed<Real> y(ValuesOf(old), cols, kMargins[1]), sorted(ValuesOf(old), cols, kMargins[2]);
      sources.view.AddToRows(0.3F, list, &y.view);
      EXPECT_TRUE(HaveSameBits(y.Values(), ValuesOf(expected)));

      // A GPU's way, on either device.
      using namespace internal;
      const Span<Real> span = SpanOf(sorted.view);
      const rule::IndexedRow<Real> rule{Bounded(span),
                                        {"a test", IndexRule::kRow, span.Shape(), SpanOf(list)}};
      ScatterInOrder<CuTraits>("a test", op::AddRounded<Real>{0.3F}, rule, SpanOf(sources.view));
      EXPECT_TRUE(HaveSameBits(sorted.Values(), ValuesOf(expected)));
    }
  });
}

TEST_P(RepeatableScatters, PointedRowsMayOverlapInPart) {
  constexpr int32 kRows = 400, kCols = 600, kStarts = 150, kStep = 11;
  const Matrix<float> x = SeededMatrix<float>(kRows, kCols, 1);
  const std::vector<int32> starts = SeededIndexes(kRows, kStarts);
  std::vector<int32> order(kRows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int32 r) { return std::pair(starts[r], r); });
  std::vector<float> sums(kStarts * kStep + kCols), copies = sums;
  for (const int32 r : order) {
    for (int32 c = 0; c < kCols && starts[r] >= 0; ++c) {
      sums[starts[r] * kStep + c] += 0.3F * x(r, c);
      copies[starts[r] * kStep + c] = x(r, c);
    }
  }
  CuVector<float> y(kStarts * kStep + kCols);
  std::vector<float*> pointers(kRows);
  for (int32 r = 0; r < kRows; ++r)
    pointers[r] = starts[r] < 0 ? nullptr : y.Data() + starts[r] * kStep;
  const CuRepeatable scope;
  const CpuThreads threads(7);
  CuMatrix<float>(x).AddToRows(0.3F, CuArray<float*>(pointers));
  EXPECT_TRUE(HaveSameBits(ValuesOf(y), sums));
  CuMatrix<float>(x).CopyToRows(CuArray<float*>(pointers));
  EXPECT_TRUE(HaveSameBits(ValuesOf(y), copies));
}

TEST_P(RepeatableScatters, ElementsAreAddedInTheirOrder) {
  constexpr int32 kCount = 20000;
  const Matrix<float> values = SeededMatrix<float>(1, kCount, 1);
  const std::vector<int32> rows = SeededIndexes(kCount, 4), cols = SeededIndexes(kCount, 9, 2);
  Matrix<float> expected(4, 9);
  std::vector<Int32Pair> pairs(kCount);
  for (int32 i = 0; i < kCount; ++i) {
    pairs[i] = {rows[i], cols[i]};
    if (rows[i] >= 0 && cols[i] >= 0) expected(rows[i], cols[i]) += 0.3F * values(0, i);
  }
  const CuRepeatable scope;
  CuMatrix<float> y(4, 9);
  y.AddElements(0.3F, CuArray<Int32Pair>(pairs), values.Data());
  EXPECT_TRUE(HaveSameBits(ValuesOf(y), ValuesOf(expected)));
}

TEST_P(RepeatableScatters, DenormalsAreKept) {
  constexpr float kTiny = std::numeric_limits<float>::denorm_min();
  CuMatrix<float> y(3, 2);
  y.Set(kTiny);
  const CuRepeatable scope;
  y.AddToElements(2 * kTiny, CuArray<int32>(std::vector{1, -1, 0}));
  y.AddElements(1, {{1, 1, 4 * kTiny}});
  EXPECT_EQ(ValuesOf(y), (std::vector{kTiny, 3 * kTiny, kTiny, 5 * kTiny, 3 * kTiny, kTiny}));
}

TEST_P(RepeatableScatters, BadIndexesAreReported) {
  const CuRepeatable scope;
  CuMatrix<float> x(3, 2), y(2, 2);
  const CuArray<int32> indexes(std::vector{0, 2, 1});
  const auto expect_failure = [](const std::function<void()>& call,
                                 std::initializer_list<std::string> parts) {
    EXPECT_TRUE(FailsWith(
        [&] {
          call();
          SynchronizeGpu();
        },
        parts));
  };
  expect_failure([&] { x.AddToRows(1, indexes, &y); }, {"AddToRows", "row 2"});
  expect_failure([&] { x.AddToElements(1, indexes); }, {"AddToElements", "column 2"});
  const float value = 1;
  expect_failure(
      [&] {
        y.AddElements(1, CuArray<Int32Pair>(std::vector<Int32Pair>{{0, 5}}), &value);
      },
      {"AddElements", "element (0, 5)"});
}

}  // namespace
}  // namespace kaldi::test
