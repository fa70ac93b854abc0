// Products in a repeatable scope, against a plain loop.
#include "tests/support/ordered-product.h"

#include <deque>

#include "base/repeatable.h"
#include "tests/support/exact-matrix.h"
#include "tests/support/framed.h"
#include "tests/support/sparse.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RepeatableOrder);

constexpr MatrixTransposeType kBothWays[] = {kNoTrans, kTrans};

struct Sides {
  int32 rows, depth, cols;
};

template <class Real>
Framed<Real> InFrame(const Matrix<Real>& x, MatrixTransposeType trans, Margins margins) {
  const Matrix<Real> stored(x, trans);
  return {ValuesOf(stored), stored.NumCols(), margins};
}

/// With every transpose, while the strides and the threads take turns.
template <class Real>
void ExpectOrderedProducts(Sides sides, Real alpha, Real beta) {
  const auto [rows, depth, cols] = sides;
  SCOPED_TRACE(testing::Message() << rows << " x " << depth << " x " << cols);
  const Matrix<Real> a = SeededMatrix<Real>(rows, depth, 1), b = SeededMatrix<Real>(depth, cols, 2);
  Matrix<Real> c = SeededMatrix<Real>(rows, cols, 3);
  if (beta == 0) c.Set(NAN);
  const auto expected = ValuesOf(OrderedProduct(alpha, a, kNoTrans, b, kNoTrans, beta, c));
  const CuRepeatable scope;
  int32 turn = rows + depth + cols;
  for (const auto a_trans : kBothWays) {
    for (const auto b_trans : kBothWays) {
      const CpuThreads threads(std::array{1, 2, 3, 7}[++turn % 4]);
      Framed<Real> y = InFrame(c, kNoTrans, kMargins[turn % 3]);
      y.view.AddMatMat(alpha, InFrame(a, a_trans, kMargins[(turn + 1) % 3]).view, a_trans,
                       InFrame(b, b_trans, kMargins[(turn + 2) % 3]).view, b_trans, beta);
      ASSERT_TRUE(HaveSameBits(y.Values(), expected)) << a_trans << ' ' << b_trans;
    }
  }
}

TEST_P(RepeatableOrder, EveryEdgeOfATile) {
  InBothPrecisions([]<class Real>(Real) {
    for (int32 rows = 1; rows <= 13; ++rows) {
      for (const int32 cols : {1, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 25, 33})
        ExpectOrderedProducts<Real>({rows, 1 + (7 * rows + cols) % 41, cols}, 0.7F,
                                    cols % 2 * 0.3F);
    }
  });
}

TEST_P(RepeatableOrder, BlocksPanelsAndBands) {
  InBothPrecisions([]<class Real>(Real) {
    for (const Sides sides : {Sides{7, 1023, 9},
                              {7, 1024, 9},
                              {7, 1025, 9},
                              {50, 2051, 83},
                              {790, 70, 90},
                              {1, 1500, 700},
                              {700, 1500, 1},
                              {90, 1100, 14},
                              {1, 70001, 1},
                              {9, 20000, 11},
                              {13, 9000, 3},
                              {8, 4900, 100},
                              {9000, 3, 5},
                              {3, 2, 40000}}) {
      ExpectOrderedProducts<Real>(sides, -1.3F, sides.rows % 2 == 0 ? 0 : 0.9F);
    }
  });
}

TEST_P(RepeatableOrder, ZerosInfinitiesAndTinyNumbers) {
  InBothPrecisions([]<class Real>(Real) {
    const Real tiny = std::numeric_limits<Real>::min();
    Matrix<Real> a = SeededMatrix<Real>(9, 19, 1), b = SeededMatrix<Real>(19, 21, 2), c(9, 21);
    a.Row(0).Set(-tiny);
    a.Row(1).Scale(tiny / 64);
    b.ColRange(0, 1).Set(tiny);
    a(8, 18) = b(18, 20) = INFINITY;
    c.Set(-0.0F);
    const CuRepeatable scope;
    for (const Real alpha : {1.0F, -1.0F, 0.0F}) {
      CuMatrix<Real> y(c);
      y.AddMatMat(alpha, CuMatrix<Real>(a), kNoTrans, CuMatrix<Real>(b), kNoTrans, 1);
      EXPECT_TRUE(HaveSameBits(
          ValuesOf(y), ValuesOf(OrderedProduct<Real>(alpha, a, kNoTrans, b, kNoTrans, 1, c))));
    }
  });
}

TEST_P(RepeatableOrder, ATriangleIsPartOfTheWholeProduct) {
  InBothPrecisions([]<class Real>(Real) {
    for (const auto& [side, depth] :
         {std::pair(1, 5), {7, 30}, {37, 1030}, {150, 130}, {800, 9}, {19, 15000}}) {
      const Matrix<Real> a = SeededMatrix<Real>(side, depth, 1),
                         c = SeededMatrix<Real>(side, side, 2);
      Matrix<Real> expected = OrderedProduct<Real>(0.7F, a, kNoTrans, a, kTrans, 0.3F, c);
      for (int32 r = 0; r < side; ++r)
        std::copy(c.RowData(r) + r + 1, c.RowData(r) + side, expected.RowData(r) + r + 1);
      const CuRepeatable scope;
      for (const auto trans : kBothWays) {
        for (const int32 count : {1, 7}) {
          const CpuThreads threads(count);
          Framed<Real> y = InFrame(c, kNoTrans, kMargins[count % 3]);
          y.view.SymAddMat2(0.7F, InFrame(a, trans, kMargins[2]).view, trans, 0.3F);
          EXPECT_TRUE(HaveSameBits(y.Values(), ValuesOf(expected))) << side << " x " << depth;
        }
      }
    }
  });
}

TEST_P(RepeatableOrder, Batches) {
  const CpuThreads threads(3);
  for (const std::vector<Sides>& batch :
       {std::vector<Sides>(40, {33, 70, 29}), {{2, 3, 4}, {40, 1100, 90}, {30, 9, 1}}}) {
    std::deque<CuMatrix<float>> owners;
    std::deque<CuSubMatrix<float>> views;
    std::vector<CuSubMatrix<float>*> lists[3];
    std::vector<Matrix<float>> expected;
    for (const auto& [rows, depth, cols] : batch) {
      const Matrix<float> parts[] = {SeededMatrix<float>(rows, cols, views.size()),
                                     SeededMatrix<float>(depth, rows, views.size() + 1),
                                     SeededMatrix<float>(depth, cols, views.size() + 2)};
      expected.push_back(
          OrderedProduct(0.7F, parts[1], kTrans, parts[2], kNoTrans, 2.0F, parts[0]));
      for (int i = 0; i < 3; ++i) {
        const CuMatrix<float>& owner = owners.emplace_back(parts[i]);
        lists[i].push_back(&views.emplace_back(owner.RowRange(0, owner.NumRows())));
      }
    }
    const CuRepeatable scope;
    AddMatMatBatched<float>(0.7F, lists[0], lists[1], kTrans, lists[2], kNoTrans, 2);
    for (size_t i = 0; i < batch.size(); ++i)
      EXPECT_TRUE(HaveSameBits(ValuesOf(*lists[0][i]), ValuesOf(expected[i]))) << i;
  }
}

// Outside the scope, one row and many rows would be multiplied in different orders.
TEST_P(RepeatableOrder, ThreeFactorsGoFromTheLeft) {
  const auto a = SeededMatrix<float>(60, 20, 1), b = SeededMatrix<float>(20, 30, 2),
             c = SeededMatrix<float>(30, 10, 3);
  const auto left = OrderedProduct<float>(1, a, kNoTrans, b, kNoTrans, 0, Matrix<float>(60, 30));
  const auto whole =
      OrderedProduct<float>(2, left, kNoTrans, c, kNoTrans, 0, Matrix<float>(60, 10));
  const CuRepeatable scope;
  for (const int32 rows : {1, 60}) {
    CuMatrix<float> y(rows, 10);
    y.AddMatMatMat(2, CuMatrix<float>(a.RowRange(0, rows)), kNoTrans, CuMatrix<float>(b), kNoTrans,
                   CuMatrix<float>(c), kNoTrans, 0);
    EXPECT_TRUE(HaveSameBits(ValuesOf(y), ValuesOf(whole.RowRange(0, rows))));
  }
}

template <class Traits>
std::vector<double> PackedProducts(int32 rows) {
  constexpr int32 kSide = 300;
  const ExactMatrix square = ExactMatrix::PosDef(kSide, 1);
  const auto s = square.AsPacked<typename Traits::template SpMatrix<double>>();
  const auto t = square.AsPacked<typename Traits::template TpMatrix<double>>();
  const typename Traits::template Matrix<double> x(SeededMatrix<double>(rows, kSide, 2));
  typename Traits::template Matrix<double> y(rows, kSide);
  y.AddMatSp(1, x, kNoTrans, s, 0);
  y.AddMatTp(0.3, x, kNoTrans, t, kTrans, 0.7);
  typename Traits::template Vector<double> v(y.Row(0));
  ExactMatrix exact = square * ExactMatrix(v);
  v.AddSpVec(1, s, v, 0);
  for (const auto trans : kBothWays) {
    v.Solve(t, trans);
    v.MulTp(t, trans);
  }
  EXPECT_TRUE(IsClose<double>(v, exact));
  return ValuesOf(v);
}

TEST_P(RepeatableOrder, PackedFactorsAgreeWithTheHostsForAnyBatch) {
  const CuRepeatable scope;
  EXPECT_TRUE(HaveSameBits(PackedProducts<internal::CuTraits>(40),
                           PackedProducts<internal::HostTraits>(1)));
}

TEST_P(RepeatableOrder, ASparseTraceAgreesWithTheHosts) {
  const Matrix<double> a = SeededMatrix<double>(300, 200, 1), b = Scattered<double>(300, 200, 0.2);
  const SparseMatrix<double> sparse(b);
  const CuRepeatable scope;
  const double trace = TraceMatSmat(CuMatrix<double>(a), CuSparseMatrix<double>(sparse), kTrans);
  EXPECT_EQ(trace, TraceMatSmat(a, sparse, kTrans));
  EXPECT_NEAR(trace, TraceMatMat(a, b, kTrans), 1e-10);
}

}  // namespace
}  // namespace kaldi::test
