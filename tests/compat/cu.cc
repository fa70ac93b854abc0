// The calls that only Cu objects have, and namespace cu.
#include "calls.h"

namespace kaldi::compat {
namespace {

template <class To>
const To& Implicitly(const To& converted) {
  return converted;
}

template <class Real>
void Conversions() {
  using M = CuMatrix<Real>;
  using V = CuVector<Real>;
  INPUTS(M, V);
  const Matrix<Real> host(thin);
  const Vector<Real> host_v(v);
  const Matrix<Other<Real>> host_other(thin);
  const Vector<Other<Real>> host_other_v(v);
  const CuMatrix<Other<Real>> other(thin);
  const CuVector<Other<Real>> other_v(v);
  ASK(M(host, kTrans), M(host_other), M(other, kTrans), Matrix<Real>(other, kTrans));
  ASK(V(host_v), V(host_other_v), V(other_v), Vector<Real>(other_v), VecVec(u, other_v));
  ASK(Implicitly<V>(host_v), Implicitly<V>(u.Range(1, 2)), Implicitly<V>(2), Implicitly<M>({1, 2}));
  ASK(CuSubMatrix<Real>(a, 1, 2, 0, 3), CuSubMatrix<Real>(twelve.Data(), 2, 3, 5));
  ASK(CuSubVector<Real>(a, 1), CuSubVector<Real>(u, 1, 2), CuSubVector<Real>(u.Data() + 1, 3));
  ASK(a.Dim().rows, a.Dim().cols, a.Dim().stride == a.Stride(), SameDimAndStride(a, tall));
  // Mat and Vec are valid only without a GPU.
  ASK(UsingGpu() ? a(1, 2) : a.Mat()(1, 2), UsingGpu() ? u(1) : u.Vec()(1));
  ON(a, y = host);
  ON(u, y = host_v);
  ON2(a, host, y.Swap(&z));
  ON2(host, a, y.Swap(&z));
  ON2(w, host_v, y.Swap(&z));
  ON(M(3, 2), y.CopyFromMat(host));
  ON(M(2, 3), y.CopyFromMat(host_other, kTrans));
  ON(M(2, 3), y.CopyFromMat(other, kTrans));
  ON(Matrix<Real>(2, 3), other.CopyToMat(&y, kTrans));
  ON(Matrix<Real>(3, 2), y.CopyFromMat(thin));
  ON(Matrix<Real>(2, 2), y.CopyRowsFromVec(u));
  ON(M(2, 2), y.CopyRowsFromVec(host_v));
  ON(V(6), y.CopyRowsFromMat(host));
  ON(Vector<Real>(6), y.CopyRowsFromMat(thin));
  ON(u, y.CopyFromVec(host_v));
  ON(u, y.CopyFromVec(host_other_v));
  ON(u, y.CopyFromVec(other_v));
  ON(host_v, u.CopyToVec(&y));
  ON(host_other_v, y.CopyFromVec(u));
  ON(w, y.CopyColFromMat(other, 1));
  ON(u, y.AddVec(2, v, 0.5));
  ON(u, y.AddVec(2, other_v, 0.5));
  ON(u, Note(y(0) * y(1) + 1, -y(2), y(3) > 0, Printed(y(0)), Implicitly<Real>(y(1))));
  ON(u, y(0) = y(1) = 3, Note(y(2) += 1), CuValue<Real>(y.Data() + 3) = 5);
}

void ArrayCalls() {
  using A = CuArray<int32>;
  const std::vector<int32> list = {4, -1, 7, 2};
  const A a(list), b = Array({5, 6});
  ASK(A(), A(2), A(a), a.Dim(), a.Min(), a.Max(), Printed(a));
  ASK(CuSubArray<int32>(a, 1, 2), CuSubArray<int32>(a.Data() + 1, 3));
  ON(a, y.SetZero());
  ON(a, y.Set(3));
  ON(a, y.Add(3));
  ON(a, y.Sequence(3));
  ON(a, y.Resize(2));
  ON(a, y.Destroy());
  ON(a, y = b);
  ON(b, y = list);
  ON(b, y.CopyFromVec(list));
  ON(b, y.CopyFromArray(a));
  ON(a, CuSubArray<int32>(y, 1, 2).CopyFromArray(b));
  ON(a, CuSubArray<int32>(y, 2, 2).CopyFromVec({8, 9}));
  ON(list, b.CopyToHost(y.data()));
  ON2(a, b, y.Swap(&z));
  ON(b, Pass(a, true, &y));
  ON(b, Pass(a, false, &y));
}

template <class Real>
void IndexedCalls() {
  using M = CuMatrix<Real>;
  INPUTS(M, CuVector<Real>);
  const CuArray<int32> rows = Array({2, -1, 0}), cols = Array({1, -1, 0, 1});
  const CuArray<int32> labels = Array({2, 0, 1});
  const auto sources = Array<const Real*>({b.RowData(2), nullptr, b.RowData(0)});
  const auto targets = [](M& y) { return Array<Real*>({y.RowData(2), nullptr, y.RowData(0)}); };
  const std::vector<Int32Pair> pairs = {{0, 3}, {1, 1}, {2, 3}};
  const CuArray<Int32Pair> cu_pairs(pairs);
  const std::vector<MatrixElement<Real>> elements = {{0, 3, 0.5}, {1, 1, 2}, {2, 0, -1}};
  const std::vector<Real> values = {1, 2, 3};
  Real objective = 0, weight = 0;
  ON(a, y.CopyRows(b, rows));
  ON(a, y.AddRows(2, b, rows));
  ON(a, y.MulRows(b, rows));
  ON(a, b.AddToRows(2, rows, &y));
  ON(a, y.CopyCols(thin, cols));
  ON(a, y.AddCols(thin, cols));
  ON(a, y.CopyRows(sources));
  ON(a, y.AddRows(2, sources));
  ON(a, b.CopyToRows(targets(y)));
  ON(a, b.AddToRows(2, targets(y)));
  ON(square, y.SumColumnRanges(a, cu_pairs));
  ON(a, y.AddRowRanges(b, cu_pairs));
  ON(a, y.CopyRangeFromMatClamped(flat, -1, 2, 0, 1));
  ON(a, y.AddToElements(2, rows));
  ON(a, y.AddElements(2, elements));
  ON(a, y.AddElements(2, cu_pairs, values.data()));
  ON(values, a.Lookup(pairs, y.data()));
  ON(values, a.Lookup(cu_pairs, y.data()));
  ON(w, y.CopyElements(a, kNoTrans, labels));
  ON(w, y.CopyElements(tall, kTrans, labels));
  ON(cols, a.FindRowMaxId(&y));
  ON2(pos, u, y.DiffXent(labels, &z));
  ON(a, y.CompObjfAndDeriv(elements, pos, &objective, &weight), Note(objective, weight));
  ON(a, cu::Randomize(b, labels, &y));
  ON(a, cu::Splice(thin, Array({-1, 2}), &y));
  ON(thin, cu::Copy(a, Array({3, 1}), &y));
}

template <class Real>
void MatrixCalls() {
  using M = CuMatrix<Real>;
  INPUTS(M, CuVector<Real>);
  ON(tall, y.SetZeroAboveDiag());  // Kaldi skips the last row of a wide matrix.
  ON(M(3, 3), y.AddToDiag(1), y(0, 1) = 0.03125, Note(y.IsUnit(), y.IsUnit(1e-4)));
  ON(a, y.DivRowsVec(w));
  ON(a, y.AddVecToRows(2, u, 0.5));
  ON(a, y.AddVecToCols(2, w, 0));
  ON(thin, y.AddMatBlocks(2, a));
  ON(thin, y.AddMatBlocks(2, tall, kTrans));
  ON(a, y.AddMatBlocks(2, thin));
  ON2(a, thin, y(1, 1) = b(1, 1), y.EqualElementMask(b, &z));
  ON(b, y.SoftMaxPerRow(a));
  ON(b, y.LogSoftMaxPerRow(a));
  ON(thin, y.ApplyLogSoftMaxPerRow());
  ON(a, y.DiffSoftmaxPerRow(pos, b));
  ON(b, y.DiffSoftmaxPerRow(pos, y));
  ON(a, y.DiffLogSoftmaxPerRow(pos, b));
  ON(b, y.DiffLogSoftmaxPerRow(pos, y));
  ON(b, y.ParametricRelu(a, u, v));
  ON(b, y.DiffParametricRelu(a, pos, u, v));
  ON2(b, thin, z.GroupPnorm(a, 2), y.DiffGroupPnorm(a, z, thin, 2));
  ON2(b, thin, z.GroupPnorm(a, INFINITY), y.DiffGroupPnorm(a, z, thin, INFINITY));
  ON(definite, y.Cholesky());
  ON2(definite, square, y.Cholesky(&z));
  ON(definite, y.SymInvertPosDef());
  Run("AddMatMatBatched", [&] {
    COPY(y, a);
    CuSubMatrix<Real> c0(y.ColRange(0, 2)), c1(y.ColRange(2, 2));
    CuSubMatrix<Real> a0(b.ColRange(0, 2)), a1(b.ColRange(2, 2));
    CuSubMatrix<Real> b0(flat.ColRange(0, 2)), b1(flat.ColRange(2, 2));
    std::vector<CuSubMatrix<Real>*> c = {&c0, &c1};
    AddMatMatBatched<Real>(2, c, {&a0, &a1}, kNoTrans, {&b0, &b1}, kTrans, 0.5);
    Note(y);
  });
  ON2(a, b, y(0, 0) = 0, cu::RegularizeL1<Real>(&y, &z, 0.3125, 0.5));
  ON2(b, a, z(0, 0) = 0, cu::EnsureNonzero<Real>(z, 0.75, &y));
  ON(u, cu::EnsureNonzero<Real>(v, 1.25, &y));
}

template <class Real>
void NormalizeCalls() {
  CuMatrix<Real> x(Mixed<Real>(3, 3, 1));
  x.Row(1).SetZero();
  const CuMatrix<Real> same(Mixed<Real>(3, 3, 2)), wider(Mixed<Real>(3, 4, 3));
  ON(same, cu::NormalizePerRow<Real>(x, 0.5, false, &y));
  ON(x, cu::NormalizePerRow<Real>(y, 2, false, &y));
  ON(wider, cu::NormalizePerRow<Real>(x, 0.5, true, &y));
  ON(x, cu::DiffNormalizePerRow<Real>(x, same, 0.5, false, &y));
  ON(same, cu::DiffNormalizePerRow<Real>(x, y, 0.5, false, &y));
  ON(same, cu::DiffNormalizePerRow<Real>(x, wider, 0.5, true, &y));
  Run("DiffNormalizePerRow, in place, with log stddev", [&] {
    COPY(y, wider);
    y.ColRange(3, 1).SetZero();  // In place, Kaldi scales this column's term by mistake.
    CuSubMatrix<Real> part(y.ColRange(0, 3));
    cu::DiffNormalizePerRow<Real>(x, y, 0.5, true, &part);
    Note(y);
  });
}

template <class Real, class M, class V, class Sums, class Forward, class Backward>
void LstmCalls(const char* topic, int masks, Forward forward, Backward backward) {
  Topic(topic);
  const M input(Mixed<Real>(3, 10 + masks, 1)), params(Mixed<Real>(3, 2, 2));
  const M output_deriv(Mixed<Real>(3, 4, 3));
  const Sums slopes(Positive<double>(5, 2, 4));
  // With a count of 3, some units are repaired only if their slopes are divided by count + 1.
  V config(10);
  for (int i = 0; i < 5; ++i) config(i) = 0.265625, config(5 + i) = 0.125 * (i + 1);
  ON(output_deriv, forward(input, params, &y));
  for (const int count : {0, 3}) {
    Run(count == 0 ? "backward, count 0" : "backward, count 3", [&] {
      M input_deriv(3, 10 + masks), params_deriv(params), repairs(Mixed<Real>(5, 2, 5));
      Sums values(slopes), new_slopes(slopes);
      backward(input, params, output_deriv, slopes, config, count, &input_deriv, &params_deriv,
               &values, &new_slopes, &repairs);
      Note(input_deriv, params_deriv, values, new_slopes, repairs);
    });
  }
  ON(input, backward(input, params, output_deriv, slopes, config, 3, &y, nullptr, nullptr, nullptr,
                     nullptr));
}

template <class Real>
void BlockCalls() {
  using M = CuMatrix<Real>;
  using V = CuVector<Real>;
  INPUTS(M, V);
  const CuBlockMatrix<Real> blocks(
      std::vector<M>{M(Mixed<Real>(1, 3, 14)), M(Mixed<Real>(2, 1, 15))});
  const auto after = [&](const auto& change) {
    CuBlockMatrix<Real> copy(blocks);
    change(copy);
    return M(copy);
  };
  ASK(blocks.NumRows(), blocks.NumCols(), blocks.NumBlocks(), blocks.MaxBlockRows(),
      blocks.MaxBlockCols());
  ASK(blocks.Block(1), M(blocks), M(blocks, kTrans), Printed(blocks));
  ON(tall, y.CopyFromBlock(blocks, kTrans));
  ON(a, y.AddMatBlock(2, square, kNoTrans, blocks, kNoTrans, 0.5));
  ON(square, y.AddMatBlock(2, tall, kTrans, blocks, kTrans, 0.5));
  ASK(after([&](auto& y) { y.AddMatMat(2, thin, kNoTrans, flat, kNoTrans, 0.5); }));
  ASK(after([&](auto& y) { y.AddMatMat(2, square, kTrans, tall, kTrans, 0); }));
  ASK(after([&](auto& y) { y.CopyFromMat(b); }));
  ASK(after([&](auto& y) { y = CuBlockMatrix<Real>(), Pass(blocks, true, &y); }));
}

}  // namespace

template <class Real>
void CuCalls() {
  Topic("array");
  ArrayCalls();
  Topic("cu");
  Conversions<Real>();
  IndexedCalls<Real>();
  MatrixCalls<Real>();
  NormalizeCalls<Real>();
  BlockCalls<Real>();
  for (const int masks : {0, 3}) {
    LstmCalls<Real, CuMatrix<Real>, CuVector<Real>, CuMatrix<double>>(
        masks == 0 ? "lstm" : "masked-lstm", masks, cu::ComputeLstmNonlinearity<Real>,
        cu::BackpropLstmNonlinearity<Real>);
  }
  LstmCalls<Real, Matrix<Real>, Vector<Real>, Matrix<double>>(
      "host-lstm", 3, cu::CpuComputeLstmNonlinearity<Real>, cu::CpuBackpropLstmNonlinearity<Real>);
}

template void CuCalls<float>();
template void CuCalls<double>();

}  // namespace kaldi::compat
