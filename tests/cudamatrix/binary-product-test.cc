#include "cudamatrix/rbm/binary-product.h"

#include <random>

#include "matrix/views.h"
#include "tests/support/ordered-product.h"

namespace kaldi::test {
namespace {

using internal::cpu::TryBinaryProduct;

/// Whole numbers from 0 to `most`.
Matrix<float> Integers(int32 rows, int32 cols, MatrixTransposeType trans, uint32 most) {
  std::mt19937 engine(rows + cols);
  Matrix<float> values(rows, cols);
  for (int32 r = 0; r < rows; ++r) {
    for (int32 c = 0; c < cols; ++c) values(r, c) = static_cast<float>(engine() % (most + 1));
  }
  return Matrix<float>(values, trans);
}

TEST(BinaryProduct, EqualsTheRepeatableProductInEveryOrientation) {
  for (const auto& [rows, depth, cols] :
       {std::array{16, 1, 1}, {17, 32, 32}, {50, 67, 95}, {803, 131, 33}, {9, 2100, 65}}) {
    for (int turned = 0; turned < 8; ++turned) {
      SCOPED_TRACE(testing::PrintToString(std::array{rows, depth, cols, turned}));
      const auto trans = [&](int bit) { return (turned & bit) != 0 ? kTrans : kNoTrans; };
      const Matrix<float> a = Integers(rows, depth, trans(1), 1),
                          b(SeededMatrix<float>(depth, cols, 1), trans(2));
      Matrix<float> framed = Integers(rows + 2, cols + 2, trans(4), 9), expected(framed, trans(4));
      SubMatrix<float> inside = expected.Range(1, rows, 1, cols);
      inside.CopyFromMat(OrderedProduct<float>(3, a, trans(1), b, trans(2), 0.5F, inside));
      const auto c = framed.Range(1, framed.NumRows() - 2, 1, framed.NumCols() - 2);
      ASSERT_TRUE(TryBinaryProduct({3, SpanOf(a), trans(1), SpanOf(b), trans(2), 0.5F, SpanOf(c)},
                                   trans(4)));
      EXPECT_TRUE(expected.Equal(Matrix<float>(framed, trans(4))));
    }
  }
}

TEST(BinaryProduct, IgnoresTheOutputWhenBetaIsZero) {
  Matrix<float> ones(20, 20), c(20, 20);
  ones.Set(1);
  c.Set(NAN);
  ASSERT_TRUE(TryBinaryProduct({1, SpanOf(ones), kNoTrans, SpanOf(ones), kTrans, 0, SpanOf(c)}));
  EXPECT_EQ(c.Sum(), 20 * 20 * 20);
}

TEST(BinaryProduct, DeclinesAnyOtherValueAndChangesNothing) {
  for (const float other : {0.5F, -1.0F, 2.0F, NAN}) {
    for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
      Matrix<float> a = Integers(70, 70, kNoTrans, 1), c(70, 70);
      a(69, 69) = other;
      EXPECT_FALSE(TryBinaryProduct({1, SpanOf(a), trans, SpanOf(a), kNoTrans, 0, SpanOf(c)}));
      EXPECT_TRUE(c.IsZero(0));
    }
  }
}

}  // namespace
}  // namespace kaldi::test
