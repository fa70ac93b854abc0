// Complex numbers whose real and imaginary parts lie in separate arrays, so that a loop over them
// vectorises without shuffles.
#pragma once

#include <type_traits>
#include <vector>

#include "base/integer-math.h"
#include "base/portable-math.h"

namespace kaldi::internal::fft {

/// Not std::complex, whose product calls a function to repair infinities.
template <class Real>
struct Complex {
  Real re, im;

  Complex operator+(Complex z) const { return {re + z.re, im + z.im}; }
  Complex operator-(Complex z) const { return {re - z.re, im - z.im}; }
  Complex operator*(Complex z) const { return {re * z.re - im * z.im, re * z.im + im * z.re}; }
  Complex operator*(Real x) const { return {re * x, im * x}; }
  Complex Conjugate() const { return {re, -im}; }
  Complex TimesMinusI() const { return {im, -re}; }
};

/// A view of an array. T is Real or const Real.
template <class T>
struct Parts {
  using Value = Complex<std::remove_const_t<T>>;

  T *re, *im;

  Value operator[](int64 i) const { return {re[i], im[i]}; }
  void Set(int64 i, Value z) const {
    re[i] = z.re;
    im[i] = z.im;
  }
  /// A forward transform, seen through this, is an inverse one.
  Parts Exchanged() const { return {im, re}; }
};

/// An array that a plan computes once.
template <class Real>
class Table {
 public:
  Table() = default;
  explicit Table(int64 size) : re_(size), im_(size) {}

  Parts<Real> View() { return {re_.data(), im_.data()}; }
  Parts<const Real> View() const { return {re_.data(), im_.data()}; }

 private:
  std::vector<Real> re_, im_;
};

/// exp(-2 pi i k / n) for k >= 0, with the same bits on any machine. Whole quarter turns are exact.
template <class Real>
Complex<Real> RootOfUnity(int64 k, int64 n) {
  const int64 quarters = (4 * k + n / 2) / n;
  const auto [sine, cosine] = portable::SinCosOfQuarterTurns(
      static_cast<double>(4 * k - quarters * n) / static_cast<double>(n));
  Complex<Real> root{static_cast<Real>(cosine), static_cast<Real>(-sine)};
  if (quarters % 2 == 1) root = root.TimesMinusI();
  return quarters % 4 < 2 ? root : root * Real{-1};
}

}  // namespace kaldi::internal::fft
