// Functions of host matrices: Fourier and cosine transforms, principal components and complex
// scalars.
#pragma once

#include <cmath>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// v(k) = the sum of v(j) * exp(-2 pi i j k / n) over j, for any number n of complex points, whose
/// real and imaginary parts alternate. Unless `forward` the exponent is positive, and the two
/// directions together multiply by n. `tmp_work` is not used.
template <class Real>
void ComplexFft(VectorBase<Real>* v, bool forward, Vector<Real>* tmp_work = nullptr);

/// out = the ComplexFft of `in`
template <class Real>
void ComplexFt(const VectorBase<Real>& in, VectorBase<Real>* out, bool forward);

/// The same transform of n real points, where n is even. Their spectrum X is stored as X(0) and
/// X(n / 2), which are real, and then the two parts of each of X(1) to X(n / 2 - 1).
template <class Real>
void RealFft(VectorBase<Real>* v, bool forward);

/// The same as RealFft, and as fast.
template <class Real>
void RealFftInefficient(VectorBase<Real>* v, bool forward) {
  RealFft(v, forward);
}

/// M(k, n) = sqrt((k == 0 ? 1 : 2) / N) * cos(pi * k * (n + 1/2) / N), where M has N columns
template <class Real>
void ComputeDctMatrix(MatrixBase<Real>* m);

/// The rows of U = the leading principal directions of the rows of X, whose mean is not removed.
/// Unless null, A = X * U'. If not `exact`, SpMatrix::TopEigs finds them.
template <class Real>
void ComputePca(const MatrixBase<Real>& x, MatrixBase<Real>* u, MatrixBase<Real>* a,
                bool print_eigs = false, bool exact = true);

/// plus += max(0, alpha * a * b') and minus += max(0, -alpha * a * b'), by element
template <class Real>
void AddOuterProductPlusMinus(Real alpha, const VectorBase<Real>& a, const VectorBase<Real>& b,
                              MatrixBase<Real>* plus, MatrixBase<Real>* minus);

/// Throws unless the shapes are equal.
template <class Real, class OtherReal>
void AssertSameDim(const MatrixBase<Real>& a, const MatrixBase<OtherReal>& b) {
  internal::CheckSameShape("AssertSameDim", SpanOf(a), SpanOf(b));
}

/// c += a * b
template <class Real>
void ComplexAddProduct(const Real& a_re, const Real& a_im, const Real& b_re, const Real& b_im,
                       Real* c_re, Real* c_im) {
  const Real re = a_re * b_re - a_im * b_im, im = a_re * b_im + a_im * b_re;
  *c_re += re;
  *c_im += im;
}

/// b *= a
template <class Real>
void ComplexMul(const Real& a_re, const Real& a_im, Real* b_re, Real* b_im) {
  const Real re = a_re * *b_re - a_im * *b_im, im = a_re * *b_im + a_im * *b_re;
  *b_re = re;
  *b_im = im;
}

/// a = exp(i * x)
template <class Real>
void ComplexImExp(Real x, Real* a_re, Real* a_im) {
  *a_re = std::cos(x);
  *a_im = std::sin(x);
}

}  // namespace kaldi
