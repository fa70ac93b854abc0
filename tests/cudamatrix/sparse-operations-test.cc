// Sparse, compressed and general matrices with dense ones, against plain loops in double.
#include "tests/support/framed.h"
#include "tests/support/sparse.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(SparseOperations);

struct Shape {
  int32 rows, cols, other;  // `other` is the free side of a product.
  double density;
};
// They straddle the strips and blocks of both devices, and have empty and full rows.
constexpr Shape kShapes[] = {{1, 1, 1, 1},     {4, 3, 2, 0},       {5, 7, 257, 0.3},
                             {33, 65, 9, 0.9}, {300, 17, 8, 0.03}, {2, 1500, 3, 0.8}};

/// X as a dense matrix, and the sparse S that gives it when transposed as marked.
template <class Real>
struct Case {
  Shape shape;
  Margins margins;
  MatrixTransposeType trans;
  Matrix<Real> x = Scattered<Real>(shape.rows, shape.cols, shape.density);
  SparseMatrix<Real> on_host{Matrix<Real>(x, trans)};
  CuSparseMatrix<Real> s{on_host};

  Framed<Real> Frame(const Matrix<Real>& values) const {
    return {ValuesOf(values), values.NumCols(), margins};
  }
};

template <class Body>
void ForEachCase(const Body& body) {
  InBothPrecisions([&]<class Real>(Real) {
    for (const Shape& shape : kShapes) {
      for (const Margins margins : {kMargins[0], kMargins[2]}) {
        for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
          SCOPED_TRACE(Describe(shape.rows, shape.cols, margins) +
                       (trans == kTrans ? ", kTrans" : ""));
          body(Case<Real>{shape, margins, trans});
        }
      }
    }
  });
}

/// actual = 0.5 * A * B + beta * old, to within the rounding of each term.
template <class Real>
void ExpectProduct(const std::vector<Real>& actual, const Matrix<Real>& a, const Matrix<Real>& b,
                   double beta, const Matrix<Real>& old) {
  for (int32 r = 0; r < a.NumRows(); ++r) {
    for (int32 c = 0; c < b.NumCols(); ++c) {
      double sum = beta == 0 ? 0 : beta * old(r, c), size = std::abs(sum);
      for (int32 k = 0; k < a.NumCols(); ++k) {
        sum += 0.5 * a(r, k) * b(k, c);
        size += std::abs(a(r, k) * b(k, c));
      }
      ASSERT_NEAR(actual[r * b.NumCols() + c], sum,
                  8 * std::numeric_limits<Real>::epsilon() * size);
    }
  }
}

TEST_P(SparseOperations, Products) {
  ForEachCase([]<class Real>(const Case<Real>& with) {
    const auto [rows, cols, other, density] = with.shape;
    const Matrix<Real> left = Scattered<Real>(other, rows, 1, 2),
                       right = Scattered<Real>(cols, other, 1, 3);
    for (const Real beta : {0, -2}) {
      Matrix<Real> old_a = Scattered<Real>(rows, other, 1, 4),
                   old_b = Scattered<Real>(other, cols, 1, 5);
      if (beta == 0) old_a.Set(NAN);
      if (beta == 0) old_b.Set(NAN);
      Framed<Real> a = with.Frame(old_a), b = with.Frame(old_b);
      a.view.AddSmatMat(0.5, with.s, with.trans, with.Frame(right).view, beta);
      b.view.AddMatSmat(0.5, with.Frame(left).view, with.s, with.trans, beta);
      ExpectProduct(a.Values(), with.x, right, beta, old_a);
      ExpectProduct(b.Values(), left, with.x, beta, old_b);

      // The host gives the same bits.
      old_a.AddSmatMat(0.5, with.on_host, with.trans, right, beta);
      old_b.AddMatSmat(0.5, left, with.on_host, with.trans, beta);
      EXPECT_EQ(ValuesOf(old_a), a.Values());
      EXPECT_EQ(ValuesOf(old_b), b.Values());
    }
  });
}

TEST_P(SparseOperations, CopiesSumsAndTraces) {
  ForEachCase([]<class Real>(const Case<Real>& with) {
    const Matrix<Real> old = Scattered<Real>(with.shape.rows, with.shape.cols, 1, 2);
    std::vector<Real> added = ValuesOf(old), stored;
    double sum = 0, squares = 0, dot = 0;
    for (size_t i = 0; i < added.size(); ++i) {
      const double value = with.x.Data()[i];
      sum += value;
      squares += value * value;
      dot += value * added[i];
      added[i] += 2 * with.x.Data()[i];
    }
    const double tolerance = 2 * std::numeric_limits<Real>::epsilon() * (squares + 1);
    const Framed<Real> old_transposed = with.Frame(Matrix<Real>(old, kTrans));
    EXPECT_NEAR(with.s.Sum(), sum, tolerance);
    EXPECT_NEAR(with.s.FrobeniusNorm(), std::sqrt(squares), tolerance);
    EXPECT_NEAR(TraceMatSmat(old_transposed.view, with.s, with.trans), dot, tolerance);
    EXPECT_NEAR(TraceMatSmat(Matrix<Real>(old, kTrans), with.on_host, with.trans), dot, tolerance);

    Framed<Real> y = with.Frame(old);
    Matrix<Real> host_y(old);
    y.view.AddSmat(2, with.s, with.trans);
    host_y.AddSmat(2, with.on_host, with.trans);
    EXPECT_EQ(y.Values(), added);
    EXPECT_EQ(ValuesOf(host_y), added);
    host_y.CopyFromMat(old);
    with.on_host.AddToMat(2, &host_y, with.trans);
    EXPECT_EQ(ValuesOf(host_y), added);

    using Other = typename OtherReal<Real>::Real;
    Framed<Other> copy(with.shape.rows, with.shape.cols, with.margins);
    with.s.CopyToMat(&copy.view, with.trans);
    with.on_host.CopyToMat(&host_y, with.trans);
    EXPECT_EQ(copy.Values(), ValuesOf(Matrix<Other>(with.x)));
    EXPECT_EQ(ValuesOf(host_y), ValuesOf(with.x));

    stored = ValuesOf(Matrix<Real>(with.x, with.trans));
    std::erase(stored, 0);
    CuVector<Real> elements(with.s.NumElements());
    Vector<Real> host_elements(with.on_host.NumElements());
    with.s.CopyElementsToVec(&elements);
    with.on_host.CopyElementsToVec(&host_elements);
    EXPECT_EQ(ValuesOf(elements), stored);
    EXPECT_EQ(ValuesOf(host_elements), stored);
  });
}

TEST_P(SparseOperations, TransposesAndSelectsRows) {
  ForEachCase([]<class Real>(const Case<Real>& with) {
    CuSparseMatrix<Real> s(with.s, with.trans);
    EXPECT_EQ(s.IsOnGpu(), OnGpu());
    EXPECT_EQ(Written(s), Written(SparseMatrix<Real>(with.x)));
    const std::vector<int32> indexes{with.shape.rows - 1, 0, with.shape.rows / 2, 0};
    Matrix<Real> selected(4, with.shape.cols);
    selected.CopyRows(with.x, indexes.data());
    s.SelectRows(CuArray<int32>(indexes), s);
    EXPECT_EQ(Written(s), Written(SparseMatrix<Real>(selected)));
  });
}

TEST_P(SparseOperations, BuildsSwapsAndReads) {
  const CuArray<int32> indexes(std::vector<int32>{1, -1, 1});
  CuSparseMatrix<float> a(indexes, 2), b(indexes, Parsed<CuVector<float>>("[ 5 6 7 ]"), 2, kTrans);
  SparseMatrix<float> host(1, 1);
  a.Swap(&b);
  b.Swap(&host);
  EXPECT_EQ(Written(a), "rows=2 dim=3 [ ] dim=3 [ 0 5 2 7 ] \n");
  EXPECT_EQ(Written(b), "rows=1 dim=1 [ ] \n");
  EXPECT_EQ(Written(host), "rows=3 dim=2 [ 1 1 ] dim=2 [ ] dim=2 [ 1 1 ] \n");
  SparseMatrix<double> wide;
  a.CopyToSmat(&wide);
  b.CopyFromSmat(wide);
  EXPECT_EQ(Written(Parsed<CuSparseMatrix<double>>(Written(b, true), true)), Written(a));
  EXPECT_TRUE(Refuses(a, "rows=1 dim=2 [ 2 1 ]", false, {"index 2"}));
  EXPECT_EQ(Parsed<CuSparseMatrix<float>>("rows=1 dim=2147483647 [ 7 2 ]").Sum(), 2);
  b = host;
  a = b;
  a.SetRandn(0);
  EXPECT_EQ(std::pair(a.NumElements(), b.NumElements()), std::pair(6, 2));
}

TEST_P(SparseOperations, AChangeDropsTheKeptTransposeAndZerosSkipNan) {
  auto s = Parsed<CuSparseMatrix<float>>("rows=2 dim=1 [ 0 2 ] dim=1 [ ]");
  const auto x = Parsed<CuMatrix<float>>("[ 3 ; nan ]");
  CuMatrix<float> y(1, 1);
  y.AddSmatMat(1, s, kTrans, x, 0);
  s = Parsed<SparseMatrix<float>>("rows=2 dim=1 [ 0 5 ] dim=1 [ ]");
  y.AddSmatMat(1, s, kTrans, x, 1);
  EXPECT_EQ(y.Sum(), 21);
}

TEST_P(SparseOperations, WrongShapesAndOverlapsChangeNothing) {
  CuSparseMatrix<float> s(SparseMatrix<float>(Scattered<float>(2, 3, 1)));
  CuMatrix<float> y(Scattered<float>(3, 3, 1)), x(4, 3);
  CuVector<float> v(5);
  const std::string before = Written(y) + Written(s);
  const CuArray<int32> bad(std::vector<int32>{0, 2});
  const GeneralMatrix general(Matrix<float>(2, 3));
  const auto fails = [](const char* name, const std::function<void()>& call) {
    return FailsWith(call, {name, "2 x 3", "3 x 3"});
  };
  EXPECT_TRUE(fails("AddSmat", [&] { y.AddSmat(1, s); }));
  EXPECT_TRUE(fails("CopyToMat", [&] { s.CopyToMat(&y); }));
  EXPECT_TRUE(fails("AddSmatMat", [&] { y.AddSmatMat(1, s, kTrans, x, 0); }));
  EXPECT_TRUE(fails("AddMatSmat", [&] { y.AddMatSmat(1, x, s, kNoTrans, 0); }));
  EXPECT_TRUE(fails("TraceMatSmat", [&] { TraceMatSmat(y, s); }));
  EXPECT_TRUE(fails("CopyFromGeneralMat", [&] { y.CopyFromGeneralMat(general); }));
  EXPECT_TRUE(fails("AddToMat", [&] { general.AddToMat(1, &y); }));
  EXPECT_TRUE(FailsWith([&] { y.AddSmatMat(1, s, kTrans, y.RowRange(1, 2), 0); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { s.CopyElementsToVec(&v); }, {"6 stored", "length 5"}));
  EXPECT_TRUE(FailsWith([&] { s.SelectRows(bad, s); }, {"offset 2 of 2"}));
  EXPECT_EQ(Written(y) + Written(s), before);
}

TEST_P(SparseOperations, EmptyObjectsWork) {
  CuSparseMatrix<float> s(CuArray<int32>(), 3, kTrans);
  CuMatrix<float> y{CompressedMatrix()};
  s.SelectRows(CuArray<int32>(), s);
  s.SetRandn(0.5);
  s.CopyToMat(&y);
  y.AddSmat(1, s);
  y.AddSmatMat(1, s, kTrans, y, 0);
  y.AddMatSmat(1, y, s, kNoTrans, 0);
  y.CopyFromGeneralMat(GeneralMatrix());
  GeneralMatrix().AddToMat(1, &y);
  EXPECT_EQ(s.Sum() + s.FrobeniusNorm() + TraceMatSmat(y, s), 0);
  EXPECT_EQ(Written(CuSparseMatrix<float>(s, kTrans)), "rows=0 \n");
}

TEST_P(SparseOperations, GeneralMatricesInEachForm) {
  // The last two take several blocks.
  for (const auto& [rows, cols] : {std::pair(9, 5), {1030, 1021}, {1, (1 << 20) + 3}}) {
    const CompressedMatrix compressed(Scattered<float>(rows, cols, 0.1), kOneByteUnsignedInteger);
    const Matrix<float> x(compressed);
    EXPECT_TRUE(ValuesOf(CuMatrix<float>(compressed)) == ValuesOf(x));
    for (const MatrixTransposeType trans : {kNoTrans, kTrans}) {
      const Matrix<float> expected(x, trans);
      std::vector<float> tripled = ValuesOf(expected);
      for (float& value : tripled) value *= 3;
      for (const GeneralMatrix& general :
           {GeneralMatrix(x), GeneralMatrix(compressed), GeneralMatrix(SparseMatrix<float>(x))}) {
        SCOPED_TRACE(testing::Message()
                     << rows << " rows, form " << general.Type() << ", " << trans);
        Framed<float> y(expected.NumRows(), expected.NumCols(),
                        kMargins[rows < 10 && cols < 10 ? 2 : 0]);
        general.CopyToMat(&y.view, trans);
        general.AddToMat(2, &y.view, trans);
        EXPECT_TRUE(y.Values() == tripled);
        if (cols > 10) continue;

        Matrix<float> on_host(expected);
        CuMatrix<double> wide(expected.NumRows(), expected.NumCols());
        general.AddToMat(2, &on_host, trans);
        wide.CopyFromGeneralMat(general, trans);
        EXPECT_EQ(ValuesOf(on_host), tripled);
        EXPECT_EQ(ValuesOf(wide), ValuesOf(Matrix<double>(expected)));
      }
    }
  }
}

TEST(SparseOperationsOnHost, DenseOperandsUnderSparseNames) {
  const Matrix<float> a = Scattered<float>(3, 5, 0.3), b = Scattered<float>(5, 4, 0.3, 2);
  const Matrix<float> old = Scattered<float>(3, 4, 1);
  Matrix<float> first(old), second(old);
  first.AddSmatMat(0.5, Matrix<float>(a, kTrans), kTrans, b, kNoTrans, 2);
  second.AddMatSmat(0.5, a, kNoTrans, Matrix<float>(b, kTrans), kTrans, 2);
  ExpectProduct(ValuesOf(first), a, b, 2, old);
  ExpectProduct(ValuesOf(second), a, b, 2, old);
}

using SparseOnCpuAndGpu = GpuTest;

TEST_F(SparseOnCpuAndGpu, OnlyCopiesCross) {
  const Matrix<float> x = Scattered<float>(3, 3, 0.5);
  const CuSparseMatrix<float> on_gpu{SparseMatrix<float>(x)};
  CuMatrix<float> gpu_y(3, 3), gpu_x(3, 3);
  const CuArray<int32> gpu_indexes(1);
  SelectCpu();
  CuSparseMatrix<float> on_cpu(on_gpu);
  CuMatrix<float> cpu_y(3, 3);
  EXPECT_FALSE(on_cpu.IsOnGpu());
  on_cpu.CopyToMat(&gpu_y);
  on_gpu.CopyToMat(&cpu_y);
  EXPECT_TRUE(FailsWith([&] { cpu_y.AddSmat(1, on_gpu); }, {"mixed devices"}));
  EXPECT_TRUE(
      FailsWith([&] { gpu_y.AddMatSmat(1, gpu_x, on_cpu, kNoTrans, 0); }, {"mixed devices"}));
  EXPECT_TRUE(FailsWith([&] { TraceMatSmat(gpu_y, on_cpu); }, {"mixed devices"}));
  EXPECT_TRUE(FailsWith([&] { on_cpu.SelectRows(gpu_indexes, on_cpu); }, {"mixed devices"}));
  EXPECT_EQ(ValuesOf(gpu_y), ValuesOf(x));
  EXPECT_EQ(ValuesOf(cpu_y), ValuesOf(x));
}

}  // namespace
}  // namespace kaldi::test
