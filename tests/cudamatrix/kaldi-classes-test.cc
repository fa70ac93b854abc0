// The classes and calls that Kaldi's networks use: compression, blocks, batches and the allocator.
#include "tests/support/statistics.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(KaldiClasses);

std::vector<float> Compressed(CuCompressedMatrixType type, float range,
                              const std::vector<float>& values) {
  const std::unique_ptr<CuCompressedMatrixBase> stored(NewCuCompressedMatrix(type, range));
  CuMatrix<float> x(AsMatrix(values, static_cast<int32>(values.size())));
  stored->CopyFromMat(x);
  x.Set(77);
  stored->CopyToMat(&x);
  return ValuesOf(x);
}

TEST_P(KaldiClasses, CompressionRoundsToEvenAndStopsAtTheLimits) {
  using Floats = std::vector<float>;
  const Floats x{0.25, 0.75, -1.2F, 60.1F, 1e9, -INFINITY, NAN, 1e-40F};
  EXPECT_EQ(Compressed(kCompressedMatrixInt8, 63.5, x), (Floats{0, 1, -1, 60, 63.5, -64, 0, 0}));
  EXPECT_EQ(Compressed(kCompressedMatrixUint8, 127.5, x), (Floats{0, 1, 0, 60, 127.5, 0, 0, 0}));
  EXPECT_EQ(Compressed(kCompressedMatrixInt16, 16383.5, x),
            (Floats{0, 1, -1, 60, 16383.5, -16384, 0, 0}));
  EXPECT_EQ(Compressed(kCompressedMatrixUint16, 32767.5, x),
            (Floats{0, 1, 0, 60, 32767.5, 0, 0, 0}));
  EXPECT_EQ(Compressed(kCompressedMatrixUint8, 0, x), (Floats{1, 1, 0, 1, 1, 0, 0, 1}));
  EXPECT_EQ(Compressed(kCompressedMatrixInt8, 0, x), (Floats{1, 1, -1, 1, 1, -1, 0, 1}));
  EXPECT_TRUE(FailsWith([&] { Compressed(kCompressedMatrixInt8, -1, x); }, {"range", "-1"}));
  EXPECT_TRUE(FailsWith([&] { Compressed(CuCompressedMatrixType{5}, 1, x); }, {"type", "5"}));
}

TEST_P(KaldiClasses, CompressionTakesAnyShape) {
  CuCompressedMatrix<int16> stored(32767);
  for (const auto& [rows, cols] : {std::pair(1, 1), {33, 101}, {50, 64}}) {
    const Matrix<float> values = RandomIntegers<float>(rows, cols, 32767);
    InBothLayouts(values, [&](CuSubMatrix<float>& x) {
      stored.CopyFromMat(x);
      x.SetZero();
      stored.CopyToMat(&x);
      EXPECT_EQ(ValuesOf(x), ValuesOf(values));
    });
  }
  CuMatrix<float> none;
  EXPECT_TRUE(FailsWith([&] { stored.CopyToMat(&none); }, {"CopyToMat", "50 x 64"}));
  stored.CopyFromMat(none);
  EXPECT_EQ(stored.NumRows() + stored.NumCols(), 0);
}

TEST_P(KaldiClasses, BlockMatricesAgreeWithDenseOnes) {
  for (const int32 growth : {0, 1}) {
    std::vector<CuMatrix<double>> blocks;
    Matrix<double> dense(6 + 3 * growth, 9 + 3 * growth), mask(dense.NumRows(), dense.NumCols());
    for (int32 n = 0, row = 0, col = 0; n < 3; ++n) {
      const int32 rows = 2 + n * growth, cols = 3 + n * growth;
      blocks.emplace_back(RandomIntegers<double>(rows, cols, 5 + n));
      dense.Range(row, rows, col, cols).CopyFromMat(blocks[n]);
      mask.Range(row, rows, col, cols).Set(1);
      row += rows, col += cols;
    }
    const CuBlockMatrix<double> sparse(blocks);
    const auto oriented = [](const Matrix<double>& x, MatrixTransposeType trans) {
      return CuMatrix<double>(x, trans);
    };
    for (const auto trans_a : {kNoTrans, kTrans}) {
      for (const auto trans_b : {kNoTrans, kTrans}) {
        const Matrix<double> b(dense, trans_b), a = RandomIntegers<double>(4, b.NumRows(), 9);
        EXPECT_EQ(ValuesOf(CuMatrix<double>(sparse, trans_b)), ValuesOf(b));
        Matrix<double> expected = RandomIntegers<double>(4, b.NumCols(), 3);
        CuMatrix<double> y(expected);
        y.AddMatBlock(2, oriented(a, trans_a), trans_a, sparse, trans_b, 3);
        expected.AddMatMat(2, a, kNoTrans, b, kNoTrans, 3);
        EXPECT_EQ(ValuesOf(y), ValuesOf(expected));

        const Matrix<double> left = RandomIntegers<double>(dense.NumRows(), 5, 9);
        const Matrix<double> right = RandomIntegers<double>(5, dense.NumCols(), 9);
        CuBlockMatrix<double> product = sparse;
        product.AddMatMat(2, oriented(left, trans_a), trans_a, oriented(right, trans_b), trans_b,
                          3);
        expected = dense;
        expected.AddMatMat(2, left, kNoTrans, right, kNoTrans, 3);
        expected.MulElements(mask);
        EXPECT_EQ(ValuesOf(CuMatrix<double>(product)), ValuesOf(expected));
      }
    }
  }
}

TEST_P(KaldiClasses, BlockMatricesAreReadAndNormalised) {
  CuBlockMatrix<float> x;
  std::istringstream early("2 [ 1 0 \n 3 0 ] [ 5 ]"), cut("<CuBlockMatrix> 2000000000 [ 1 ]");
  x.Read(early, false);
  EXPECT_THROW(x.Read(cut, false), KaldiFatalError);
  x.NormalizeColumns();
  EXPECT_EQ(ValuesOf(CuMatrix<float>(x)),
            (std::vector<float>{0.25, 0.5, 0, 0.75, 0.5, 0, 0, 0, 1}));
  EXPECT_TRUE(FailsWith([&] { x.Block(2); }, {"2", "blocks"}));
  EXPECT_TRUE(FailsWith([&] { x.CopyFromMat(CuMatrix<float>(3, 4)); }, {"3 x 3", "3 x 4"}));
}

TEST_P(KaldiClasses, ABatchOfCopiesReachesEachMatrix) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr int32 kCount = 200, kRows = 30, kCols = 50;
    const Matrix<Real> values = RandomIntegers<Real>(kCount * kRows, kCols, 1000);
    const CuMatrix<Real> x(values);
    CuMatrix<Real> y(kRows, kCount * kCols);
    Matrix<Real> expected(y);
    std::vector<int32> rows, cols, x_strides(kCount, x.Stride()), y_strides(kCount, y.Stride());
    std::vector<const Real*> from;
    std::vector<Real*> to;
    for (int32 n = 0; n < kCount; ++n) {
      rows.push_back(n % (kRows + 1));
      cols.push_back(kCols - n % 7);
      from.push_back(x.RowData(n * kRows));
      to.push_back(y.Data() + n * kCols);
      expected.Range(0, rows[n], n * kCols, cols[n])
          .CopyFromMat(values.Range(n * kRows, rows[n], 0, cols[n]));
    }
    cuda_batched_copy_mats(kCount, rows.data(), cols.data(), from.data(), x_strides.data(),
                           to.data(), y_strides.data());
    EXPECT_TRUE(ValuesOf(y) == ValuesOf(expected));
  });
}

TEST_P(KaldiClasses, TheAllocatorLendsFromThePool) {
  const size_t before = g_cuda_allocator.GetAllocatedMemory();
  auto* const memory = static_cast<float*>(g_cuda_allocator.MallocLocking(4096));
  CuSubVector<float> view(memory, 1024);
  view.Set(2);
  EXPECT_EQ(view.Sum(), 2048);
  EXPECT_EQ(view.IsOnGpu(), OnGpu());
  EXPECT_EQ(g_cuda_allocator.GetAllocatedMemory() - before, OnGpu() ? 4096 : 0);
  g_cuda_allocator.Free(memory);
  EXPECT_TRUE(FailsWith([&] { g_cuda_allocator.Free(memory); }, {"already free"}));
}

}  // namespace
}  // namespace kaldi::test
