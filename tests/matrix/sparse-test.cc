// The host classes. cudamatrix/sparse-operations-test.cc has their arithmetic on many shapes.
#include "kernels/ops/sparse.h"
#include "tests/support/sparse.h"

namespace kaldi::test {
namespace {

using namespace std::string_literals;
using Svec = SparseVector<float>;
using Smat = SparseMatrix<float>;

constexpr const char* kText = "rows=2 dim=3 [ 0 3 2 -4 ] dim=3 [ 1 12 ] \n";

Matrix<float> Dense(const char* text) { return Parsed<Matrix<float>>(text); }

TEST(SparseVector, SortsSumsAndDropsZeros) {
  const Svec x(6, {{3, 1}, {1, 0}, {3, 2}, {4, 1}, {4, -1}, {0, 5}});
  EXPECT_EQ(Written(x), "dim=6 [ 0 5 3 3 ] ");
  EXPECT_EQ(x.GetElement(1), std::pair(3, 3.0F));
  EXPECT_EQ(x.Sum(), 8);
  EXPECT_EQ(Written(Svec(Parsed<Vector<float>>("[ 0 nan -0 2 ]"))), "dim=4 [ 1 nan 3 2 ] ");
  EXPECT_EQ(Svec(3).Data(), nullptr);
  EXPECT_TRUE(FailsWith([] { Svec(2, {{2, 1}}); }, {"index 2", "length 2"}));
  EXPECT_TRUE(FailsWith([] { Svec(2, {{-1, 1}}); }, {"index -1"}));
  EXPECT_TRUE(FailsWith([&] { x.GetElement(2); }, {"index 2"}));
}

TEST(SparseVector, MaxCountsUnstoredZeros) {
  const auto max = [](const char* text) {
    int32 index = -1;
    const float value = Parsed<Svec>(text).Max(&index);
    return std::pair(index, value);
  };
  EXPECT_EQ(max("dim=3 [ ]"), std::pair(0, 0.0F));
  EXPECT_EQ(max("dim=3 [ 0 -1 2 -1 ]"), std::pair(1, 0.0F));
  EXPECT_EQ(max("dim=3 [ 0 -3 1 -2 2 -2 ]"), std::pair(1, -2.0F));
  EXPECT_EQ(max("dim=4 [ 0 nan 2 2 3 2 ]"), std::pair(2, 2.0F));
  EXPECT_TRUE(FailsWith([&] { max("dim=0 [ ]"); }, {"empty"}));
}

TEST(SparseVector, MeetsDenseVectors) {
  Svec x(3, {{0, 2}, {2, 3}});
  auto y = Parsed<Vector<double>>("[ 1 1 1 ]");
  x.AddToVec(2, &y);
  EXPECT_EQ(ValuesOf(y), (std::vector<double>{5, 1, 7}));
  SparseVector<double> wide;
  wide.CopyFromSvec(x);
  EXPECT_EQ(VecSvec(y, wide), 31);
  x.Scale(-1);
  x.CopyElementsToVec(&y);
  EXPECT_EQ(ValuesOf(y), (std::vector<double>{-2, 0, -3}));

  x.Data()[1].first = 3;
  EXPECT_TRUE(FailsWith([&] { x.AddToVec(1, &y); }, {"AddToVec", "index 3"}));
  x.Resize(2, kCopyData);
  EXPECT_EQ(Written(x), "dim=2 [ 0 -2 ] ");
  EXPECT_TRUE(FailsWith([&] { x.CopyElementsToVec(&y); }, {"length 3", "length 2"}));
  EXPECT_EQ(ValuesOf(y), (std::vector<double>{-2, 0, -3}));
  x.Resize(2, kUndefined);
  EXPECT_EQ(x.NumElements(), 0);
}

TEST(SparseMatrix, Constructors) {
  EXPECT_EQ(Written(Smat(Dense("[ 3 0 -4 ; 0 12 0 ]"))), kText);
  EXPECT_EQ(Written(Smat(3, {{{2, -4}, {0, 3}}, {{1, 12}}})), kText);
  EXPECT_EQ(Written(Smat(Parsed<Smat>(kText), kTrans)),
            "rows=3 dim=2 [ 0 3 ] dim=2 [ 1 12 ] dim=2 [ 0 -4 ] \n");
  const std::vector<int32> indexes{1, -1, 1};
  EXPECT_EQ(Written(Smat(indexes, 2)), "rows=3 dim=2 [ 1 1 ] dim=2 [ ] dim=2 [ 1 1 ] \n");
  EXPECT_EQ(Written(Smat(indexes, Parsed<Vector<float>>("[ 5 6 7 ]"), 2, kTrans)),
            "rows=2 dim=3 [ ] dim=3 [ 0 5 2 7 ] \n");
  EXPECT_EQ(Smat(0, 4).NumCols(), 0);
  EXPECT_TRUE(FailsWith([&] { Smat(indexes, 1); }, {"index 1"}));
  EXPECT_TRUE(FailsWith([&] { Smat(indexes, Vector<float>(2), 2); }, {"3 indexes", "2 weights"}));
}

TEST(SparseMatrix, ChangesRows) {
  auto x = Parsed<Smat>(kText);
  EXPECT_EQ(std::tuple(x.NumElements(), x.Sum(), x.FrobeniusNorm()), std::tuple(3, 11, 13));
  std::vector<Smat> parts{Smat(), x, Smat(1, 4)};
  EXPECT_TRUE(FailsWith([&] { x.AppendSparseMatrixRows(&parts); }, {"1 x 4", "2 x 3"}));
  EXPECT_TRUE(FailsWith([&] { x.SelectRows({0, 2}, x); }, {"SelectRows", "offset 2"}));
  EXPECT_TRUE(FailsWith([&] { x.SetRow(0, Svec(4)); }, {"2 x 3", "length 4"}));
  EXPECT_EQ(Written(x), kText);

  parts[2].Resize(1, 3);
  x.AppendSparseMatrixRows(&parts);
  EXPECT_TRUE(parts.empty());
  x.SetRow(2, x.Row(0));
  x.SelectRows({2, 1, 1}, x);
  x.Scale(2);
  x.Resize(4, 2, kCopyData);
  EXPECT_EQ(Written(x), "rows=4 dim=2 [ 0 6 ] dim=2 [ 1 24 ] dim=2 [ 1 24 ] dim=2 [ ] \n");

  x.Data()[3].Resize(9);
  Matrix<double> y(4, 2);
  EXPECT_TRUE(FailsWith([&] { x.CopyToMat(&y); }, {"lengths 2 and 9"}));
}

TEST(SparseMatrix, SetRandnRepeatsAndHasItsDensity) {
  Smat a(100, 100), b(100, 100);
  for (Smat* x : {&a, &b}) {
    std::srand(1);
    x->SetRandn(0.75);
  }
  EXPECT_EQ(Written(a), Written(b));
  EXPECT_NEAR(a.NumElements(), 2500, 175);
  EXPECT_NEAR(a.FrobeniusNorm(), 50, 4);
}

TEST(SparseMatrix, AGpusPiecesFindTheirRows) {
  std::vector<int32> starts{0, 0, 2, 2, 2, 3, 6, 6};
  const internal::op::SparseRows<float> rows{7, starts.data(), nullptr, nullptr, false};
  std::vector<int64> found(6);
  for (int64 piece = 0; piece < 6; ++piece) {
    rows.VisitPiece(piece, [&](int64 row, int64 element) { found[element] = row; });
  }
  EXPECT_EQ(found, (std::vector<int64>{1, 1, 4, 5, 5, 5}));
}

TEST(SparseFiles, HaveKaldisBytesAndReadBackExactly) {
  const std::string bytes = "SM \4\1\0\0\0SV \4\3\0\0\0\4\1\0\0\0\4\2\0\0\0\4\0\0\0\x40"s;
  EXPECT_EQ(Written(Smat(Dense("[ 0 0 2 ]")), true), bytes);
  EXPECT_EQ(Written(Parsed<SparseMatrix<double>>(bytes, true)), "rows=1 dim=3 [ 2 2 ] \n");
  EXPECT_EQ(Written(Parsed<Smat>("\r\nrows=2\r\ndim=3[0 +3\t2 -4]\ndim=3 [ 1 1.2e1]")), kText);
  for (const bool binary : {false, true}) {
    for (const auto& x :
         {SparseMatrix<double>(Scattered<double>(9, 40, 0.1)), SparseMatrix<double>()}) {
      EXPECT_EQ(Written(Parsed<SparseMatrix<double>>(Written(x, binary), binary), true),
                Written(x, true));
    }
  }
}

TEST(SparseFiles, DamagedInputIsRefused) {
  const auto good = Parsed<Smat>(kText);
  for (const bool binary : {false, true}) {
    const std::string bytes = Written(good, binary);
    for (size_t length = 0; length < bytes.size() - (binary ? 0 : 2); ++length) {
      EXPECT_TRUE(Refuses(good, bytes.substr(0, length), binary, {})) << length;
    }
  }
  const std::string most = "\4\xff\xff\xff\x7f";
  EXPECT_TRUE(Refuses(good, "SM " + most + "SV " + most + most, true, {"row 1", "cut off"}));
  EXPECT_TRUE(Refuses(good, "SM " + most + "SV \4\1\0\0\0"s + most, true, {"bad header"}));
  EXPECT_TRUE(Refuses(good, Written(Matrix<float>(), true), true, {"SM", "'FM'"}));
  EXPECT_TRUE(
      Refuses(Svec(), Written(SparseVector<double>(1, {{0, 1e300}}), true), true, {"too large"}));
  EXPECT_TRUE(Refuses(good, "rows=-1", false, {"bad header"}));
  EXPECT_TRUE(Refuses(good, "rows=1 dim=2 [ 2 1 ]", false, {"row 1", "index 2"}));
  EXPECT_TRUE(Refuses(good, "rows=1 dim=2 [ 1 1 1 1 ]", false, {"must rise"}));
  EXPECT_TRUE(Refuses(good, "rows=1 dim=2 [ 1 ]", false, {"no value"}));
  EXPECT_TRUE(Refuses(good, "rows=2 dim=2 [ ] dim=3 [ ]", false, {"row 2 has length 3"}));
}

/// The same whole numbers in the order of GeneralMatrixType.
std::vector<GeneralMatrix> InEachForm(const char* text) {
  const Matrix<float> x = Dense(text);
  return {GeneralMatrix(x), GeneralMatrix(CompressedMatrix(x, kOneByteUnsignedInteger)),
          GeneralMatrix(Smat(x))};
}

void ExpectHolds(const GeneralMatrix& x, int type, const char* text) {
  Matrix<float> full(1, 1);
  x.GetMatrix(&full);
  EXPECT_EQ(x.Type(), type);
  EXPECT_EQ(Written(full), Written(Dense(text)));
}

TEST(GeneralMatrix, KeepsItsForm) {
  for (GeneralMatrix& x : InEachForm("[ 1 0 ; 0 2 ]")) {
    const GeneralMatrixType type = x.Type(), plain = type == kSparseMatrix ? type : kFullMatrix;
    x.Scale(3);
    ExpectHolds(Parsed<GeneralMatrix>(Written(x, true), true), type, "[ 3 0 ; 0 6 ]");
    ExpectHolds(Parsed<GeneralMatrix>(" " + Written(x)), plain, "[ 3 0 ; 0 6 ]");
    EXPECT_TRUE(Refuses(x, Written(x, true).substr(0, 21), true, {"cut off"}));
    x.Uncompress();
    ExpectHolds(x, plain, "[ 3 0 ; 0 6 ]");
    x.Compress();
    EXPECT_EQ(x.Type(), type == kSparseMatrix ? type : kCompressedMatrix);
    x.Clear();
    ExpectHolds(x, kFullMatrix, "[ ]");
  }
}

TEST(GeneralMatrix, SwapsOnlyItsOwnForm) {
  GeneralMatrix x;
  Smat sparse(2, 3);
  Matrix<float> full;
  CompressedMatrix compressed(Dense("[ 1 ]"));
  x.SwapSparseMatrix(&sparse);
  EXPECT_EQ(std::pair(x.GetSparseMatrix().NumCols(), sparse.NumCols()), std::pair(3, 0));
  EXPECT_TRUE(FailsWith([&] { x.SwapFullMatrix(&full); }, {"sparse, not full"}));
  EXPECT_TRUE(FailsWith([&] { x.GetCompressedMatrix(); }, {"sparse, not compressed"}));
  x = full;
  x.SwapCompressedMatrix(&compressed);
  ExpectHolds(x, kCompressedMatrix, "[ 1 ]");
  x = Dense("[ 4 5 ]");
  x = x.GetFullMatrix().ColRange(1, 1);
  ExpectHolds(x, kFullMatrix, "[ 5 ]");
}

TEST(GeneralMatrix, FiltersPadsAndAppendsRows) {
  const GeneralMatrix empty;
  for (const GeneralMatrix& in : InEachForm("[ 1 0 ; 0 2 ; 3 4 ; 5 0 ]")) {
    const GeneralMatrixType plain = in.Type() == kSparseMatrix ? kSparseMatrix : kFullMatrix;
    GeneralMatrix x = in;
    ExtractRowRangeWithPadding(x, -1, 6, &x);
    ExpectHolds(x, in.Type(), "[ 1 0 ; 1 0 ; 0 2 ; 3 4 ; 5 0 ; 5 0 ]");
    FilterGeneralMatrixRows(in, {true, true, true, true}, &x);
    EXPECT_EQ(Written(x, true), Written(in, true));
    FilterGeneralMatrixRows(x, {true, false, true, true}, &x);
    AppendGeneralMatrixRows({&x, &empty, &in}, &x);
    ExpectHolds(x, plain, "[ 1 0 ; 3 4 ; 5 0 ; 1 0 ; 0 2 ; 3 4 ; 5 0 ]");

    const GeneralMatrix wide(Smat(1, 3));
    EXPECT_TRUE(FailsWith([&] { AppendGeneralMatrixRows({&in, &wide}, &x); }, {"1 x 3", "4 x 2"}));
    EXPECT_TRUE(FailsWith([&] { FilterGeneralMatrixRows(in, {true}, &x); }, {"4 x 2", "not 1"}));
    EXPECT_TRUE(
        FailsWith([&] { FilterGeneralMatrixRows(in, std::vector<bool>(4), &x); }, {"no row"}));
    EXPECT_TRUE(FailsWith([&] { ExtractRowRangeWithPadding(empty, 0, 1, &x); }, {"0 x 0"}));
    EXPECT_EQ(x.NumRows(), 7);
  }

  const std::vector<GeneralMatrix> forms = InEachForm("[ 1 0 ; 0 2 ]");
  Matrix<float> first, second;
  Smat sparse;
  FilterMatrixRows(forms[kFullMatrix].GetFullMatrix(), {true, false}, &first);
  FilterCompressedMatrixRows(forms[kCompressedMatrix].GetCompressedMatrix(), {false, true},
                             &second);
  FilterSparseMatrixRows(forms[kSparseMatrix].GetSparseMatrix(), {false, true}, &sparse);
  EXPECT_EQ(Written(first) + Written(second) + Written(sparse),
            " [\n  1 0 ]\n [\n  0 2 ]\nrows=1 dim=2 [ 1 2 ] \n");
}

}  // namespace
}  // namespace kaldi::test
