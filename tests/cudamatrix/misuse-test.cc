// Every call with empty operands, and with one of the wrong shape.
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Misuse);

using M = CuMatrix<float>;
using V = CuVector<float>;

/// Each call uses one of `x`, `v`, `list` and `pairs`, which can be given a size that fits nothing.
struct Operands {
  M y, x;
  V w, v;
  CuArray<int32> list;
  CuArray<Int32Pair> pairs;
};

#define CUMATRIX_CALL(name, ...)             \
  {                                          \
#name, [](Operands & o) { __VA_ARGS__; } \
  }
#define CUMATRIX_MEMBER(object, name, ...) CUMATRIX_CALL(name, o.object.name(__VA_ARGS__))

const std::pair<const char*, void (*)(Operands&)> kCalls[] = {
    CUMATRIX_MEMBER(y, CopyFromMat, o.x, kTrans),
    CUMATRIX_MEMBER(y, MulElements, o.x),
    CUMATRIX_MEMBER(y, DivElements, o.x),
    CUMATRIX_MEMBER(y, Max, o.x),
    CUMATRIX_MEMBER(y, Floor, o.x, 0),
    CUMATRIX_MEMBER(y, Sigmoid, o.x),
    CUMATRIX_MEMBER(y, Pow, o.x, 2),
    CUMATRIX_MEMBER(y, BinarizeProbs, o.x),
    CUMATRIX_MEMBER(y, ApproxEqual, o.x),
    CUMATRIX_MEMBER(y, CopyRowsFromVec, o.v),
    CUMATRIX_MEMBER(y, CopyColsFromVec, o.v),
    CUMATRIX_MEMBER(y, CopyDiagFromVec, o.v),
    CUMATRIX_MEMBER(y, AddMat, 1, o.x, kTrans),
    CUMATRIX_MEMBER(y, AddMatBlocks, 1, o.x),
    CUMATRIX_MEMBER(y, AddMatMatElements, 1, o.y, o.x, 1),
    CUMATRIX_MEMBER(y, SetMatMatDivMat, o.y, o.y, o.x),
    CUMATRIX_MEMBER(y, EqualElementMask, o.x, &o.y),
    CUMATRIX_MEMBER(y, AddVecToRows, 1, o.v),
    CUMATRIX_MEMBER(y, AddVecToCols, 1, o.v),
    CUMATRIX_MEMBER(y, AddVecVec, 1, o.w, o.v),
    CUMATRIX_MEMBER(y, MulRowsVec, o.v),
    CUMATRIX_MEMBER(y, MulColsVec, o.v),
    CUMATRIX_MEMBER(y, DivRowsVec, o.v),
    CUMATRIX_MEMBER(y, AddDiagVecMat, 1, o.v, o.y, kNoTrans),
    CUMATRIX_MEMBER(y, AddMatDiagVec, 1, o.y, kNoTrans, o.v),
    CUMATRIX_MEMBER(y, AddMatMat, 1, o.x, kNoTrans, o.x, kTrans, 0),
    CUMATRIX_MEMBER(y, SymAddMat2, 1, o.x, kNoTrans, 0),
    CUMATRIX_MEMBER(y, AddMatMatMat, 1, o.x, kNoTrans, o.x, kTrans, o.x, kNoTrans, 0),
    CUMATRIX_MEMBER(y, DiffTanh, o.y, o.x),
    CUMATRIX_MEMBER(y, SoftMaxPerRow, o.x),
    CUMATRIX_MEMBER(y, DiffSoftmaxPerRow, o.y, o.x),
    CUMATRIX_MEMBER(y, ParametricRelu, o.y, o.w, o.v),
    CUMATRIX_MEMBER(y, GroupPnorm, o.x, 2),
    CUMATRIX_MEMBER(y, GroupMax, o.x),
    CUMATRIX_MEMBER(y, GroupMaxDeriv, o.y, o.x),
    CUMATRIX_MEMBER(y, DiffGroupPnorm, o.y, o.x, o.x, 2),
    CUMATRIX_MEMBER(y, MulRowsGroupMat, o.x),
    CUMATRIX_MEMBER(y, CopyRows, o.x, CuArray<int32>(o.y.NumRows())),
    CUMATRIX_MEMBER(y, AddRows, 1, M(o.y), o.list),
    CUMATRIX_MEMBER(y, AddToRows, 1, CuArray<int32>(o.y.NumRows()), &o.x),
    CUMATRIX_MEMBER(y, CopyCols, o.x, CuArray<int32>(o.y.NumCols())),
    CUMATRIX_MEMBER(y, AddCols, M(o.y), o.list),
    CUMATRIX_MEMBER(y, SumColumnRanges, M(o.y), o.pairs),
    CUMATRIX_MEMBER(y, AddRowRanges, M(o.y), o.pairs),
    CUMATRIX_MEMBER(y, AddToElements, 1, o.list),
    CUMATRIX_MEMBER(y, CopyRangeFromMatClamped, o.x, 0, 0, 0, 0),
    CUMATRIX_MEMBER(y, DiffXent, o.list, &o.w),
    CUMATRIX_MEMBER(w, AddVec, 1, o.v),
    CUMATRIX_MEMBER(w, AddVecVec, 1, o.w, o.v, 1),
    CUMATRIX_MEMBER(w, ApplyFloor, o.v),
    CUMATRIX_MEMBER(w, AddRowSumMat, 1, o.x),
    CUMATRIX_MEMBER(w, AddColSumMat, 1, o.x),
    CUMATRIX_MEMBER(w, AddMatVec, 1, o.y, kNoTrans, o.v, 1),
    CUMATRIX_MEMBER(w, AddDiagMat2, 1, o.x, kTrans, 1),
    CUMATRIX_MEMBER(w, AddDiagMatMat, 1, o.y, kNoTrans, o.x, kTrans, 1),
    CUMATRIX_MEMBER(w, CopyRowsFromMat, o.x),
    CUMATRIX_MEMBER(w, CopyDiagFromMat, o.x),
    CUMATRIX_MEMBER(w, CopyElements, o.y, kNoTrans, o.list),
    CUMATRIX_CALL(VecVec, VecVec(o.w, o.v)),
    CUMATRIX_CALL(VecMatVec, VecMatVec(o.w, o.y, o.v)),
    CUMATRIX_CALL(TraceMatMat, TraceMatMat(o.y, o.x)),
    CUMATRIX_CALL(RegularizeL1, cu::RegularizeL1(&o.y, &o.x, 1, 1)),
    CUMATRIX_CALL(Randomize, cu::Randomize(o.x, o.list, &o.y)),
    CUMATRIX_CALL(Splice, cu::Splice(o.x, o.list, &o.y)),
    CUMATRIX_CALL(EnsureNonzero, cu::EnsureNonzero(o.v, 1, &o.w)),
    CUMATRIX_CALL(NormalizePerRow, cu::NormalizePerRow(o.x, 1, true, &o.y)),
    CUMATRIX_CALL(DiffNormalizePerRow, cu::DiffNormalizePerRow(o.y, o.x, 1, false, &o.y)),
};

TEST_P(Misuse, AWrongShapeNamesTheCallAndBothShapesAndChangesNothing) {
  Operands operands{M(2, 2), M(5, 7), V(2), V(5), CuArray<int32>(5), CuArray<Int32Pair>(5)};
  operands.y.Set(1);
  operands.w.Set(1);
  for (const auto& [name, call] : kCalls) {
    SCOPED_TRACE(name);
    const auto run = [&, call = call] { call(operands); };
    EXPECT_TRUE(FailsWith(run, {name, "5 x 7"}) || FailsWith(run, {name, "length 5"}));
    EXPECT_TRUE(FailsWith(run, {"2 x 2"}) || FailsWith(run, {"length 2"}));
    EXPECT_EQ(ValuesOf(operands.y), std::vector<float>(4, 1));
    EXPECT_EQ(ValuesOf(operands.w), std::vector<float>(2, 1));
  }
}

TEST_P(Misuse, EmptyObjectsAreAccepted) {
  Operands empty;
  for (const auto& [name, call] : kCalls) EXPECT_NO_THROW(call(empty)) << name;
  empty.y.Transpose();
  empty.y.FindRowMaxId(&empty.list);
  empty.w.ApplySoftMax();
  EXPECT_EQ(empty.list.Dim(), 0);
  EXPECT_EQ(empty.y.Sum() + empty.y.Trace() + empty.y.FrobeniusNorm() + VecVec(empty.w, empty.v),
            0);
  EXPECT_EQ(empty.y.Max(), -INFINITY);
  EXPECT_EQ(empty.w.Min(), INFINITY);
}

TEST_P(Misuse, BadArgumentsNameTheirCause) {
  M y(2, 3), x(2, 3);
  int32 index = 0;
  EXPECT_TRUE(FailsWith([&] { y.Trace(); }, {"Trace", "2 x 3", "not square"}));
  EXPECT_TRUE(FailsWith([&] { y.CopyLowerToUpper(); }, {"CopyLowerToUpper", "not square"}));
  EXPECT_TRUE(FailsWith([&] { y.CopyColFromVec(V(2), 3); }, {"CopyColFromVec", "offset 3"}));
  EXPECT_TRUE(
      FailsWith([&] { y.CopyRangeFromMatClamped(x, 1, 3, 0, 2); }, {"not all in", "2 x 3"}));
  EXPECT_TRUE(FailsWith([&] { y.ApplyExpLimited(2, 1); }, {"not in order"}));
  EXPECT_TRUE(FailsWith([&] { y.Row(0).Norm(-1); }, {"Norm", "negative"}));
  EXPECT_TRUE(FailsWith([&] { V().Max(&index); }, {"empty"}));
  EXPECT_TRUE(FailsWith([&] { cu::EnsureNonzero(x, 0, &y); }, {"epsilon"}));
  EXPECT_TRUE(FailsWith([&] { cu::NormalizePerRow(x, 0, false, &y); }, {"target_rms"}));
}

}  // namespace
}  // namespace kaldi::test
