// Functions of host matrices: Fourier and cosine transforms, principal components and complex
// scalars.
#pragma once

#include <cmath>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// # Fourier transforms
///
/// The forward transform of n points is `X(k) = sum over j of x(j) * exp(-2 pi i j k / n)`. The
/// inverse has the opposite sign and no scaling, so the two together multiply by n. Results have
/// the same bits with and without AVX2.
///
/// All the transforms share one implementation, which takes O(n log n) time at any length. A length
/// with no prime factor above 7 uses Stockham's FFT. Any other uses Bluestein's algorithm, which
/// costs two transforms of at least twice the length.
///
/// For each thread and precision, these functions cache the tables of the last eight lengths, up to
/// 2^18 complex points or 2^19 real ones. To repeat a longer transform, use SplitRadixComplexFft or
/// SplitRadixRealFft.

/// Transforms n complex points in place. Their real and imaginary parts alternate in `v`.
/// `tmp_work` is not used.
template <class Real>
void ComplexFft(VectorBase<Real>* v, bool forward, Vector<Real>* tmp_work = nullptr);

/// The same as ComplexFft, but from `in` to `out`.
template <class Real>
void ComplexFt(const VectorBase<Real>& in, VectorBase<Real>* out, bool forward);

/// Transforms n real points in place, where n is even. The spectrum is stored as X(0) and X(n / 2),
/// which are real, and then the real and imaginary parts of X(1) to X(n / 2 - 1). The inverse takes
/// that layout.
template <class Real>
void RealFft(VectorBase<Real>* v, bool forward);

/// The same as RealFft, and as fast.
template <class Real>
void RealFftInefficient(VectorBase<Real>* v, bool forward) {
  RealFft(v, forward);
}

/// # DCT, PCA and outer products

/// M(k, n) = sqrt((k == 0 ? 1 : 2) / N) * cos(pi * k * (n + 1/2) / N)
/// This is the matrix of the discrete cosine transform. N is the number of its columns.
template <class Real>
void ComputeDctMatrix(MatrixBase<Real>* m);

/// Sets the rows of U to the leading principal directions of the rows of X, whose mean is not
/// removed. If `a` is not null, it receives `X * U'`. `X' * X` is formed in the precision of X.
/// Unless `exact`, SpMatrix::TopEigs estimates the directions.
template <class Real>
void ComputePca(const MatrixBase<Real>& x, MatrixBase<Real>* u, MatrixBase<Real>* a,
                bool print_eigs = false, bool exact = true);

/// Adds the positive elements of `alpha * a * b'` to `plus`, and the magnitudes of the negative
/// ones to `minus`.
template <class Real>
void AddOuterProductPlusMinus(Real alpha, const VectorBase<Real>& a, const VectorBase<Real>& b,
                              MatrixBase<Real>* plus, MatrixBase<Real>* minus);

/// Throws unless the shapes are equal.
template <class Real, class OtherReal>
void AssertSameDim(const MatrixBase<Real>& a, const MatrixBase<OtherReal>& b) {
  internal::CheckSameShape("AssertSameDim", SpanOf(a), SpanOf(b));
}

/// # Complex scalars
///
/// These are compiled into your program, so a repeatable scope does not affect them.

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
