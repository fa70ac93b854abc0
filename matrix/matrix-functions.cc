#include "matrix/matrix-functions.h"

#include <algorithm>
#include <numbers>

#include "matrix/host-math.h"
#include "matrix/sp-matrix.h"

namespace kaldi {

template <class Real>
void ComputeDctMatrix(MatrixBase<Real>* m) {
  const double length = m->NumCols();
  for (int32 k = 0; k < m->NumRows(); ++k) {
    const double scale = std::sqrt((k == 0 ? 1 : 2) / length);
    for (int32 n = 0; n < m->NumCols(); ++n) {
      (*m)(k, n) =
          static_cast<Real>(scale * internal::host::Cos(std::numbers::pi / length * (n + 0.5) * k));
    }
  }
}

template <class Real>
void ComputePca(const MatrixBase<Real>& x, MatrixBase<Real>* u, MatrixBase<Real>* a,
                bool print_eigs, bool exact) {
  using internal::Layout;
  const int32 kept = u->NumRows(), side = std::min(x.NumRows(), x.NumCols());
  if (kept > side || u->NumCols() != x.NumCols()) {
    CUMATRIX_THROW << "ComputePca: " << Layout(SpanOf(*u)) << " cannot hold directions of "
                   << Layout(SpanOf(x));
  }
  if (a != nullptr) {
    internal::CheckChain("ComputePca", {SpanOf(x), {SpanOf(*u), kTrans}}, SpanOf(*a));
    internal::CheckSeparate("ComputePca", SpanOf(*a), SpanOf(x));
    internal::CheckSeparate("ComputePca", SpanOf(*a), SpanOf(*u));
  }
  internal::CheckSeparate("ComputePca", SpanOf(*u), SpanOf(x));

  // X' * X and X * X' have the same leading eigenvalues, so the smaller one is decomposed.
  const bool tall = x.NumCols() < x.NumRows();
  SpMatrix<Real> products(side, kUndefined);
  products.AddMat2(1, x, tall ? kTrans : kNoTrans, 0);
  Vector<Real> values(exact ? side : kept);
  Matrix<Real> vectors(side, values.Dim());
  internal::WithContext("ComputePca", [&] {
    exact ? products.Eig(&values, &vectors) : products.TopEigs(&values, &vectors);
  });
  if (print_eigs) KALDI_LOG << "the eigenvalues kept are " << values.Range(0, kept);
  if (tall) {
    u->CopyFromMat(vectors.ColRange(0, kept), kTrans);
  } else {
    u->AddMatMat(1, vectors.ColRange(0, kept), kTrans, x, kNoTrans, 0);
    u->OrthogonalizeRows();
  }
  if (a != nullptr) a->AddMatMat(1, x, kNoTrans, *u, kTrans, 0);
}

template <class Real>
void AddOuterProductPlusMinus(Real alpha, const VectorBase<Real>& a, const VectorBase<Real>& b,
                              MatrixBase<Real>* plus, MatrixBase<Real>* minus) {
  for (const MatrixBase<Real>* y : {plus, minus}) {
    CheckOnePer(internal::Axis::kRows, "AddOuterProductPlusMinus", SpanOf(*y), SpanOf(a));
    CheckOnePer(internal::Axis::kCols, "AddOuterProductPlusMinus", SpanOf(*y), SpanOf(b));
  }
  for (int32 r = 0; r < a.Dim(); ++r) {
    for (int32 c = 0; c < b.Dim(); ++c) {
      const Real product = alpha * a(r) * b(c);
      (*(product > 0 ? plus : minus))(r, c) += std::abs(product);
    }
  }
}

#define CUMATRIX_COMPILE(Real)                                                                   \
  template void ComputeDctMatrix(MatrixBase<Real>*);                                             \
  template void ComputePca(const MatrixBase<Real>&, MatrixBase<Real>*, MatrixBase<Real>*, bool,  \
                           bool);                                                                \
  template void AddOuterProductPlusMinus(Real, const VectorBase<Real>&, const VectorBase<Real>&, \
                                         MatrixBase<Real>*, MatrixBase<Real>*);

CUMATRIX_COMPILE(float)
CUMATRIX_COMPILE(double)

}  // namespace kaldi
