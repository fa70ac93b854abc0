// Sizes that overflow 32-bit offsets or a grid's second dimension.
#include <fstream>

#include "cudamatrix/cu-rand-kernel.h"
#include "tests/support/reference-rand.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Large);

double AvailableHostBytes() {
  std::ifstream info("/proc/meminfo");
  std::string word;
  while (info >> word && word != "MemAvailable:") continue;
  double kibibytes = 0;
  info >> kibibytes;
  return kibibytes * 1024;
}

void CheckFills(CuMatrixBase<float>& x) {
  const int32 rows = x.NumRows(), cols = x.NumCols();
  const double count = 1.0 * rows * cols;
  const int64 last = int64{rows} * cols - 1;

  CuRand<float>(5, RandEngine::kPhilox).RandUniform(&x);
  EXPECT_EQ(x(rows - 1, cols - 1),
            ((ReferencePhilox(5, 0, last / 4)[last % 4] >> 9) + 0.5) / 0x1p23);
  if (x.IsOnGpu()) {  // One core would take a minute.
    CuRand<float>(5, RandEngine::kPhilox).RandPoisson(&x, 50);
    RandStream stream(5, 0, last);
    EXPECT_EQ(x(rows - 1, cols - 1), sample::Poisson(&stream, 50));
    EXPECT_NEAR(x.Sum() / count, 50, 5 * std::sqrt(50 / count));
  }

  CuRand<float> rand(5);
  rand.RandUniform(&x);
  Words4 state = ReferencePhilox(5, ~0ULL, last % RandOptions::kDefaultMaxStates);
  for (int64 tile = 0; tile < last / RandOptions::kDefaultMaxStates; ++tile)
    ReferenceTausworthe(state);
  EXPECT_EQ(x(rows - 1, cols - 1), ((ReferenceTausworthe(state) >> 9) + 0.5) / 0x1p23);

  rand.BinarizeProbs(x, &x);
  rand.AddGaussNoise(&x, 0.5);
  EXPECT_NEAR(x.Sum() / count, 0.5, 5 / std::sqrt(count));
}

void CheckOperations(CuMatrixBase<float>& x) {
  const int32 rows = x.NumRows(), cols = x.NumCols();
  const auto count = static_cast<float>(1.0 * rows * cols);
  CuVector<float> per_row(rows), per_col(cols);
  per_col.Set(1);
  x.SetZero();
  x.Sigmoid(x);
  x.AddVecToRows(1, per_col, 2);
  x.MulElements(x);
  per_row.AddColSumMat(0.25, x, 0);
  per_col.AddRowSumMat(0.25, x, 0);
  EXPECT_EQ(x.Sum(), 4 * count);
  EXPECT_EQ(per_row.Sum(), count);
  EXPECT_EQ(per_col.Sum(), count);
  per_row.AddDiagMat2(0.0625, x, kNoTrans, 0);
  per_col.AddDiagMatMat(0.0625, x, kTrans, x, kNoTrans, 0);
  EXPECT_EQ(per_row.Sum(), count);
  EXPECT_EQ(per_col.Sum(), count);
  x(rows - 1, cols - 1) = 5;
  CuArray<int32> best;
  x.FindRowMaxId(&best);
  EXPECT_EQ(best.Max(), cols - 1);
  x.AddToElements(-1, best);
  EXPECT_EQ(x.Max(), 4);
  x.ApplyFloor(4);
  x.SoftMaxPerRow(x);
  EXPECT_FLOAT_EQ(x(rows - 1, cols - 1), 1.0 / cols);
}

void CheckShape(int32 rows, int32 cols) {
  const bool on_gpu = CuDevice::Instantiate().Enabled();
  if (!on_gpu && AvailableHostBytes() < 6.0 * rows * cols + 6.0 * cols)
    GTEST_SKIP() << "too little memory";
  CuMatrix<float> x;
  try {
    x.Resize(rows, cols, kUndefined);
  } catch (const OutOfMemoryError& error) {
    GTEST_SKIP() << error.what();
  }
  CheckFills(x);
  CheckOperations(x);
  CuSubMatrix<float> unaligned = x.ColRange(1, cols - 1);
  CheckFills(unaligned);
}

TEST_P(Large, AMillionRows) { CheckShape(1 << 20, 40); }
TEST_P(Large, OneLongRow) { CheckShape(1, 1 << 28); }
TEST_P(Large, MoreThanTwoToThe31Elements) { CheckShape(32771, 1 << 16); }

TEST_P(Large, ATallTransposeAndProduct) {
  constexpr int32 kRows = 1 << 23;
  CuMatrix<float> tall(kRows, 2), square(2, 2);
  tall.ColRange(1, 1).Set(1);
  const CuMatrix<float> wide(tall, kTrans);
  square.AddMatMat(1, wide, kNoTrans, tall, kNoTrans, 0);
  EXPECT_EQ(ValuesOf(square), (std::vector<float>{0, 0, 0, kRows}));
}

}  // namespace
}  // namespace kaldi::test
