// The calls that host and Cu objects share.
#include "calls.h"

namespace kaldi::compat {
namespace {

template <class Real, class M, class V>
void MatrixBasics() {
  INPUTS(M, V);
  ASK(a.NumRows(), a.NumCols(), a.Stride() >= 4, a.SizeInBytes() >= 12 * sizeof(Real), a(1, 2));
  ASK(a.RowData(2) == a.Data() + 2 * a.Stride(), SameDim(a, b), SameDim(a, tall));
  ASK(a.Range(1, 2, 1, 3), a.RowRange(1, 1), a.ColRange(2, 2), a.Row(2), a.Range(1, 0, 1, 0));
  ASK(M(), M(2, 3), M(1, 3, kUndefined, kStrideEqualNumCols).Stride());
  ASK(M(a, kTrans), M(a.ColRange(1, 2)));
  ASK(Printed(flat.ColRange(0, 2)), Printed(M()));
  ASK(a.Sum(), a.Max(), a.Min(), a.FrobeniusNorm(), square.Trace(), a.Trace(false));
  ASK(a.ApproxEqual(a), a.ApproxEqual(b), a.ApproxEqual(b, 9), ApproxEqual(a, b), square.IsUnit());
  ASK(TraceMatMat(a, tall), TraceMatMat(a, b, kTrans));
  ON(a, AssertEqual(y, a));
  ON(a, y(1, 2) = 7, y(0, 1) += 2, y(2, 0) -= 1, y(2, 3) = y(0, 0));
  ON(a, y.Range(1, 2, 1, 2).Scale(2), y.Row(0).Add(1));
  ON(a, y = thin);
  ON(a, y = b.ColRange(1, 2));
  ON(a, y.Resize(2, 3));
  ON(a, y.Transpose());
  ON(square, y.Transpose());
  ON2(a, thin, y.Swap(&z));
  ON(a, Pass(thin, true, &y));
  ON(a, Pass(thin, false, &y));
  ON(a, y.SetRandn(), y.SetRandUniform(), Note(y.Min() >= 0, y.Max() <= 1), y.SetZero());
  ON(a, y.Set(2));
  ON(a, y.CopyFromMat(b));
  ON(a, y.CopyFromMat(tall, kTrans));
  ON(a, y.CopyRowsFromVec(twelve));
  ON(a, y.CopyRowsFromVec(u));
  ON(a, y.CopyColsFromVec(twelve));
  ON(a, y.CopyColsFromVec(w));
  ON(a, y.CopyColFromVec(w, 2));
  ON(square, y.CopyLowerToUpper());
  ON(square, y.CopyUpperToLower());
}

template <class Real, class M, class V>
void MatrixArithmetic() {
  INPUTS(M, V);
  ON(a, y.Add(0.5));
  ON(a, y.AddToDiag(2));
  ON(a, y.Scale(-2));
  ON(a, y.MulElements(b));
  ON(a, y.DivElements(b));
  ON(a, y.InvertElements());
  ON(a, y.Max(b));
  ON(a, y.Min(b));
  ON(a, y.MulColsVec(u));
  ON(a, y.MulRowsVec(w));
  ON(a, y.MulRowsGroupMat(thin));
  ON(a, y.AddMat(2, b));
  ON(a, y.AddMat(2, y));
  ON(a, y.AddMat(2, tall, kTrans));
  ON(a, y.AddVecToRows(2, u));
  ON(a, y.AddVecToCols(2, w));
  ON(a, y.AddVecVec(2, w, u));
  ON(a, y.AddMatMatElements(2, b, pos, 0.5));
  // Kaldi divides in float here, so the divisors are ones that keep the ratio exact.
  ON2(a, pos, z.Set(4), z(0, 2) = -0.5, z(1, 1) = 0, y.SetMatMatDivMat(a, b, z));
  ON(a, y.AddDiagVecMat(2, w, b, kNoTrans));
  ON(a, y.AddDiagVecMat(2, w, tall, kTrans, 0.5));
  ON2(a, u, y.AddMatDiagVec(2, b, kNoTrans, z));
  ON2(a, u, y.AddMatDiagVec(2, tall, kTrans, z, 0.5));
  ON(a, y.AddMatMat(2, thin, kNoTrans, flat, kNoTrans, 0.5));
  ON(a, y.AddMatMat(2, square, kTrans, b, kNoTrans, 0));
  ON(thin, y.AddMatMat(2, a, kNoTrans, flat, kTrans, 1));
  ON(thin, y.AddMatMat(2, tall, kTrans, flat, kTrans, -1));
  // Kaldi leaves the upper triangle unspecified.
  ON(square, y.SymAddMat2(2, a, kNoTrans, 0.5), y.CopyLowerToUpper());
  ON(square, y.SymAddMat2(2, tall, kTrans, 0), y.CopyLowerToUpper());
}

template <class Real, class M, class V>
void MatrixFunctions() {
  INPUTS(M, V);
  ON(b, y.Sigmoid(a));
  ON(b, y.Tanh(a));
  ON(b, y.SoftHinge(a));
  ON(b, y.Heaviside(a));
  ON(b, y.Exp(a));
  ON(b, y.ExpSpecial(a));
  ON(b, y.ExpLimited(a, -0.5, 1));
  ON(b, y.Log(pos));
  ON(b, y.Pow(pos, 1.5));
  ON(b, y.PowAbs(a, 0.5));
  ON(b, y.Floor(a, 0.25));
  ON(b, y.Ceiling(a, 0.25));
  ON(a, y.ApplyHeaviside());
  ON(thin, y.ApplyExp());
  ON(thin, y.ApplyExpSpecial());
  ON(thin, y.ApplyExpLimited(-0.5, 1));
  ON(pos, y.ApplyLog());
  ON(a, y.ApplyPow(3));
  ON(thin, y.ApplyPowAbs(1.5, true));
  ON(a, y.ApplyFloor(0));
  ON(a, y.ApplyCeiling(0));
  ON(a, y.ApplySoftMaxPerRow());
  ON(a, y.DiffSigmoid(pos, b));
  ON(a, y.DiffTanh(pos, b));
  ON(thin, y.GroupPnorm(a, 1));
  ON(thin, y.GroupPnorm(a, 2));
  ON(thin, y.GroupPnorm(a, 3));
  ON2(b, thin, z.GroupMax(a), y.GroupMaxDeriv(a, z));
}

template <class Real, class M, class V>
void VectorCalls() {
  INPUTS(M, V);
  MatrixIndexT count = 0;
  ASK(u.Dim(), u(2), u.Range(1, 2), u.Range(4, 0), u.Range(1, 2).Data() == u.Data() + 1);
  ASK(V(), V(2), V(u.Range(1, 3)), Printed(w), Printed(V()));
  ASK(u.Sum(), u.Max(), u.Min(), VecVec(u, v), VecMatVec(w, a, u));
  ASK(u.ApproxEqual(u), u.ApproxEqual(v), u.ApproxEqual(v, 9), ApproxEqual(u, v));
  ON2(u, u, AssertEqual(y, z), Note(y.Norm(1), y.Norm(2)));
  ON(u, y(1) = 7, y(2) += 2, y(3) -= 1, y.Range(0, 2).Scale(2));
  ON(u, y = w);
  ON(u, y = a.Row(1));
  ON(u, y.Resize(2));
  ON2(u, w, y.Swap(&z));
  ON(u, Pass(w, true, &y));
  ON(u, Pass(w, false, &y));
  ON(u, y.SetRandn(), y.SetRandUniform(), Note(y.Min() >= 0, y.Max() <= 1), y.SetZero());
  ON(u, y.Set(2));
  ON(u, y.CopyFromVec(v));
  ON(twelve, y.CopyRowsFromMat(a));
  ON(w, y.CopyColFromMat(a, 2));
  ON(w, y.CopyDiagFromMat(square));
  ON(u, y.Add(0.5));
  ON(u, y.Scale(-2));
  ON(u, y.MulElements(v));
  ON(u, y.DivElements(v));
  ON(u, y.InvertElements());
  ON(u, y.ReplaceValue(u(1), 9));
  ON(u, y.AddVec(2, v));
  ON(u, y.AddVecVec(2, v, p, 0.5));
  ON(u, y.AddRowSumMat(2, a));
  ON(u, y.AddRowSumMat(2, a, 0.5));
  ON(w, y.AddColSumMat(2, a));
  ON(w, y.AddColSumMat(2, a, 0));
  ON(w, y.AddMatVec(2, a, kNoTrans, u, 0.5));
  ON(u, y.AddMatVec(2, a, kTrans, w, 0));
  ON(w, y.AddDiagMat2(2, a, kNoTrans, 0.5));
  ON(u, y.AddDiagMat2(2, a, kTrans, 0.5));
  ON(w, y.AddDiagMatMat(2, a, kNoTrans, tall, kNoTrans));
  ON(w, y.AddDiagMatMat(2, a, kNoTrans, b, kTrans, 0.5));
  ON(u, y.AddDiagMatMat(2, a, kTrans, b, kNoTrans, 0.5));
  ON(u, y.AddDiagMatMat(2, a, kTrans, tall, kTrans, 0));
  ON(u, y.Floor(v, 0.25, &count), Note(count));
  ON(u, y.Ceiling(v, 0.25, &count), Note(count));
  ON(twelve, y.ApplyFloor(-1, &count), Note(count), y.ApplyCeiling(1));
  ON(twelve, y.ApplyCeiling(1, &count), Note(count), y.ApplyFloor(-1));
  ON(u, y.Pow(p, 1.5));
  ON(p, y.ApplyPow(-0.5));
  ON(u, y.ApplyExp());
  ON(p, y.ApplyLog());
  ON(u, y.ApplySoftMax());
  ON(u, y.ApplyLogSoftMax());
}

template <class Real, class M, class V>
void SharedCalls(const char* topic) {
  Topic(topic);
  MatrixBasics<Real, M, V>();
  MatrixArithmetic<Real, M, V>();
  MatrixFunctions<Real, M, V>();
  VectorCalls<Real, M, V>();
}

}  // namespace

template <class Real>
void DenseCalls() {
  SharedCalls<Real, Matrix<Real>, Vector<Real>>("host");
  SharedCalls<Real, CuMatrix<Real>, CuVector<Real>>("cu");
}

template void DenseCalls<float>();
template void DenseCalls<double>();

}  // namespace kaldi::compat
