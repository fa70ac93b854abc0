// A user's own functors. nvcc compiles this file in a CUDA build.
#include "cudamatrix/cu-functor.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(OwnFunctors);

// Small whole numbers, so that every answer is exact.
constexpr int32 kRows = 70, kCols = 132;
int32 Pattern(int32 r, int32 c) { return (r * 7 + c * 3) % 11; }

CuMatrix<float> Filled(int32 rows, int32 cols, const std::function<int32(int32, int32)>& value) {
  Matrix<float> host(rows, cols);
  for (int32 i = 0; i < rows * cols; ++i)
    host(i / cols, i % cols) = static_cast<float>(value(i / cols, i % cols));
  return CuMatrix<float>(host);
}

struct Mix {
  CUMATRIX_HOST_DEVICE void operator()(float& y, float x, float down, float across,
                                       cu::Position p) const {
    y += x * down + across + static_cast<float>(p.row - p.col);
  }
};

struct CountAbove {
  using Total = int32;
  float limit;
  CUMATRIX_HOST_DEVICE int32 Start() const { return 0; }
  CUMATRIX_HOST_DEVICE int32 Add(int32 total, float x) const { return total + (x > limit ? 1 : 0); }
  CUMATRIX_HOST_DEVICE int32 Merge(int32 a, int32 b) const { return a + b; }
};

struct Shift {
  float by;
  CUMATRIX_HOST_DEVICE void operator()(float& y, float x) const { y = x + by; }
};

struct AddRowsCount {
  template <class Row>
  CUMATRIX_HOST_DEVICE void operator()(const Row& row) const {
    row.Write(Shift{static_cast<float>(row.Total(CountAbove{5}))});
  }
};

TEST_P(OwnFunctors, MapTakesEveryKindOfArgument) {
  CuMatrix<float> y = Filled(kRows, kCols, Pattern);
  const CuMatrix<float> x = Filled(kCols, kRows, Pattern);
  cu::Map(Mix{}, cu::Update(&y), cu::ReadTransposed(x), cu::ReadPerRow(x.Row(1)),
          cu::ReadPerColumn(Filled(1, kCols, Pattern).Row(0)), cu::ReadPosition());
  EXPECT_TRUE(y.Equal(Filled(kRows, kCols, [](int32 r, int32 c) {
    return Pattern(r, c) + Pattern(c, r) * Pattern(1, r) + Pattern(0, c) + r - c;
  })));
}

TEST_P(OwnFunctors, Reductions) {
  std::vector<int32> per_row(kRows), per_col(kCols), found;
  int32 total = 0;
  for (int32 i = 0; i < kRows * kCols; ++i) {
    if (Pattern(i / kCols, i % kCols) > 5) ++per_row[i / kCols], ++per_col[i % kCols], ++total;
  }
  CuMatrix<float> x = Filled(kRows, kCols, Pattern);
  EXPECT_EQ(cu::Reduce(CountAbove{5}, cu::Read(x)), total);
  EXPECT_EQ(cu::Reduce(CountAbove{5}, cu::Read(CuMatrix<float>())), 0);
  CuArray<int32> rows(kRows), cols(kCols);
  cu::ReduceEachRow(CountAbove{5}, &rows, cu::Read(x));
  rows.CopyToVec(&found);
  EXPECT_EQ(found, per_row);
  cu::ReduceEachColumn(CountAbove{5}, &cols, cu::Read(x));
  cols.CopyToVec(&found);
  EXPECT_EQ(found, per_col);
  cu::RowWise(AddRowsCount{}, cu::Write(&x), cu::Read(x));
  EXPECT_TRUE(
      x.Equal(Filled(kRows, kCols, [&](int32 r, int32 c) { return Pattern(r, c) + per_row[r]; })));
}

TEST_P(OwnFunctors, ChecksShapesAndOverlap) {
  CuMatrix<float> y(3, 3), x(3, 4);
  CuArray<int32> counts(2);
  EXPECT_TRUE(FailsWith([&] { cu::Map(Shift{1}, cu::Write(&y), cu::Read(x)); },
                        {"cu::Map", "3 x 3", "3 x 4"}));
  EXPECT_TRUE(
      FailsWith([&] { cu::Map(Shift{1}, cu::Write(&y), cu::ReadTransposed(y)); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { cu::Map(Shift{1}, cu::Write(&y), cu::ReadPerColumn(y.Row(1))); },
                        {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { cu::ReduceEachRow(CountAbove{0}, &counts, cu::Read(x)); },
                        {"3 x 4", "length 2"}));
}

}  // namespace
}  // namespace kaldi::test
