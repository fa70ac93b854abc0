// The calls that only host matrices and vectors have.
#include "calls.h"

namespace kaldi::compat {
namespace {

template <class Real>
void MatrixCalls() {
  using M = Matrix<Real>;
  INPUTS(M, Vector<Real>);
  const Matrix<Other<Real>> other(b);
  const Vector<Other<Real>> other_u(u), other_w(w), other_twelve(twelve);
  ASK(M(other), M(other, kTrans));
  ASK(SubMatrix<Real>(a, 1, 2, 0, 3), SubVector<Real>(a, 1), SubVector<Real>(u, 1, 2));
  ON(twelve, Note(SubMatrix<Real>(y.Data(), 2, 3, 5), SubVector<Real>(y.Data() + 1, 2)));
  ASK(a.LargestAbsElem(), a.LogSumExp(), a.LogSumExp(1), TraceMat(square), a.Equal(a), a.Equal(b));
  ASK(square.IsSymmetric(), definite.IsSymmetric(), square.IsDiagonal(), a.IsZero(), a.IsZero(2));
  ASK(TraceMatMatMat(thin, kNoTrans, flat, kNoTrans, a, kTrans));
  ASK(TraceMatMatMatMat(square, kTrans, thin, kNoTrans, flat, kNoTrans, a, kTrans));
  ON(a, y.SetUnit(), Note(y.IsUnit(), y.IsDiagonal()));
  ON(a, y.Index(1, 2) = 9, y.TestUninitialized(), AssertSameDim(y, other));
  ON(a, y.Resize(4, 2, kCopyData));
  ON(a, y.RemoveRow(1));
  ON(a, Pass(b, true, &y, true));
  ON(a, Pass(other, true, Base(&y)));
  ON(a, Parse("[ 1 2\n 3 4 ]", &y));
  ON(a, Parse(Printed(b), Base(&y)));
  ON(a, y.CopyFromMat(other));
  ON(a, y.CopyRowsFromVec(other_twelve));
  ON(a, y.CopyRowFromVec(u, 1));
  ON(a, y.CopyDiagFromVec(w));
  ON(a, y.AddVecToRows(2, other_u), y.AddVecToCols(3, other_w), y.AddVecVec(4, other_w, other_u));
  ON(square, Base(&y)->Transpose());
  ON(square, y.AddMat(2, y, kTrans));
  ON(a, Note(y.ApplySoftMax()));
  ON2(b, thin, z.GroupPnorm(a, 3), y.GroupPnormDeriv(a, z, 3));
  ON(a, y.AddMatSmat(2, thin, kNoTrans, flat, kNoTrans, 0.5));
  ON(a, y.AddSmatMat(2, square, kTrans, tall, kTrans, 0.5));
  ON(a, y.AddMatMatMat(2, square, kTrans, thin, kNoTrans, flat, kNoTrans, 0.5));
  ON2(a, b, AddOuterProductPlusMinus<Real>(2, w, u, &y, &z));
  ON(a, ComputeDctMatrix(&y));

  const MatrixIndexT rows[] = {2, -1, 0}, cols[] = {1, -1, 0, 1};
  const Real* const sources[] = {b.RowData(2), nullptr, b.RowData(0)};
  ON(a, y.CopyRows(b, rows));
  ON(a, y.AddRows(2, b, rows));
  ON(a, b.AddToRows(2, rows, &y));
  ON(a, y.CopyCols(thin, cols));
  ON(a, y.AddCols(thin, cols));
  ON(a, y.CopyRows(sources));
  ON(a, y.AddRows(2, sources));
  const auto targets = [](M& y) { return std::vector<Real*>{y.RowData(2), nullptr, y.RowData(0)}; };
  ON(a, b.CopyToRows(targets(y).data()));
  ON(a, b.AddToRows(2, targets(y).data()));
}

// The signs and order of factors are arbitrary, so the answers are what does not depend on them.
template <class Real>
void AlgebraCalls() {
  using M = Matrix<Real>;
  using V = Vector<Real>;
  INPUTS(M, V);
  Real log_det = 0, sign = 0, re = 1, im = 2;
  M left(4, 3), right(3, 3);
  V s(3), imaginary(3);
  ON(square, log_det = y.LogDet(&sign), Note(log_det, sign, y.Cond(), y.MinSingularValue()));
  ON(square, y.Invert(&log_det, &sign), Note(log_det, sign));
  ON(definite, y.InvertDouble());
  ON(definite, Note(y.Power(0.5)));
  ON(a, y.OrthogonalizeRows());
  ON(w, tall.Svd(&y), std::sort(y.Data(), y.Data() + 3));
  ON(tall, y.Svd(&s, &left, &right), SortSvd(&s, &left, &right), Note(s), left.MulColsVec(s),
     y.AddMatMat(1, left, kNoTrans, right, kNoTrans, 0));
  ON(tall, y.DestructiveSvd(&s, &left, &right), left.MulColsVec(s),
     y.AddMatMat(1, left, kNoTrans, right, kNoTrans, 0));
  ON(definite, y.SymPosSemiDefEig(&s, &right), SortSvd(&s, &right), Note(s), right.ApplyPow(2),
     y = right);
  ON2(square, square, square.Eig(&right, &s, &imaginary), CreateEigenvalueMatrix(s, imaginary, &z),
      y.AddMatMat(1, right, kNoTrans, z, kNoTrans, 0),
      y.AddMatMat(-1, square, kNoTrans, right, kNoTrans, 1), z.Set(z.Trace()));
  ON2(w, a, SortSvd<Real>(&y, nullptr, &z, false));
  ON2(M(2, 3), M(4, 2), ComputePca(tall, &y, &z), y.ApplyPowAbs(1), z.ApplyPowAbs(1));
  ON(w, y(0) = AttemptComplexPower<Real>(&re, &im, 0.5), y(1) = re, y(2) = im);
  ON(u, ComplexMul(v(0), v(1), &y(0), &y(1)), ComplexImExp(v(0), &y(2), &y(3)));
  ON(u, ComplexAddProduct(v(0), v(1), v(2), v(3), &y(0), &y(1)));
}

template <class Real>
void VectorCalls() {
  using V = Vector<Real>;
  INPUTS(Matrix<Real>, V);
  const Matrix<Other<Real>> other(b);
  const Vector<Other<Real>> other_v(v);
  MatrixIndexT index = 0;
  ASK(V(other_v), VecVec(u, other_v), u.SizeInBytes() == 4 * sizeof(Real), u.IsZero(), u.IsZero(2));
  ASK(u.Norm(0), u.Norm(3), u.Norm(INFINITY), p.SumLog(), u.LogSumExp(), twelve.LogSumExp(1));
  ON(twelve, Note(y.Max(&index)), Note(index), Note(y.Min(&index)), Note(index));
  ON(V(3), y(1) = 1, Note(y.RandCategorical()));
  ON(u, y.Resize(6, kCopyData));
  ON(u, y.RemoveElement(1));
  ON(u, Pass(v, true, &y, true));
  ON(u, Pass(other_v, true, Base(&y)));
  ON(u, Parse("[ 1 2 ]", &y));
  ON(u, Parse(Printed(v), Base(&y)));
  ON(u, y.CopyFromVec(other_v));
  ON(twelve, y.CopyRowsFromMat(other));
  ON(twelve, y.CopyColsFromMat(a));
  ON(u, y.CopyRowFromMat(a, 1));
  ON(u, y.CopyRowFromMat(other, 1));
  ON(w, y.CopyColFromMat(other, 1));
  ON(u, y.ApplyLogAndCopy(p));
  ON(u, y.ApplyAbs());
  ON(u, y.ApplyPowAbs(1.5, true));
  ON(u, Note(y.ApplyFloor(v)));
  ON(u, Note(y.ApplySoftMax()));
  ON(u, Note(y.ApplyLogSoftMax()));
  ON(u, y.Tanh(v));
  ON(u, y.Sigmoid(v));
  ON(u, y.AddVec(2, other_v));
  ON(u, y.AddVec2(2, p), y.AddVec2(3, other_v));
  ON(u, y.MulElements(other_v));
  ON(u, y.DivElements(other_v));
  ON(u, y.AddVecDivVec(2, v, p, 0.5));
  ON(w, y.AddMatSvec(2, a, kNoTrans, u, 0.5));
  ON(w, y.AddDiagMat2(2, a));
}

}  // namespace

template <class Real>
void HostCalls() {
  Topic("host");
  MatrixCalls<Real>();
  AlgebraCalls<Real>();
  VectorCalls<Real>();
}

template void HostCalls<float>();
template void HostCalls<double>();

}  // namespace kaldi::compat
