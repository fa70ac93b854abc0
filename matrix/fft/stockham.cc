#include "matrix/fft/stockham.h"

#include <array>
#include <utility>

#include "matrix/cpu/tasks.h"

// The loop around a butterfly vectorises only if those within it are gone.
#define CUMATRIX_UNROLLED _Pragma("GCC unroll 8")

namespace kaldi::internal::fft {
namespace {

// The even ones come first, so that later strides fill whole registers.
constexpr int kRadices[] = {4, 2, 3, 5, 7};

template <class Real, size_t kRadix>
using Points = std::array<Complex<Real>, kRadix>;

template <class Real>
Points<Real, 2> Butterfly(const Points<Real, 2>& x, const Points<Real, 2>& /*roots*/) {
  return {x[0] + x[1], x[0] - x[1]};
}

template <class Real>
Points<Real, 4> Butterfly(const Points<Real, 4>& x, const Points<Real, 4>& /*roots*/) {
  const Complex<Real> even_sum = x[0] + x[2], even_gap = x[0] - x[2];
  const Complex<Real> odd_sum = x[1] + x[3], odd_gap = (x[1] - x[3]).TimesMinusI();
  return {even_sum + odd_sum, even_gap + odd_gap, even_sum - odd_sum, even_gap - odd_gap};
}

/// For an odd radix. Outputs k and -k share their sums over cosines and over sines.
template <class Real, size_t kRadix>
Points<Real, kRadix> Butterfly(const Points<Real, kRadix>& x, const Points<Real, kRadix>& roots) {
  Points<Real, kRadix> y;
  y[0] = x[0];
  CUMATRIX_UNROLLED
  for (size_t k = 1; k <= kRadix / 2; ++k) {
    y[0] = y[0] + (x[k] + x[kRadix - k]);
    Complex<Real> cosines = x[0] + (x[1] + x[kRadix - 1]) * roots[k].re;
    Complex<Real> sines = (x[1] - x[kRadix - 1]) * roots[k].im;
    CUMATRIX_UNROLLED
    for (size_t j = 2; j <= kRadix / 2; ++j) {
      cosines = cosines + (x[j] + x[kRadix - j]) * roots[j * k % kRadix].re;
      sines = sines + (x[j] - x[kRadix - j]) * roots[j * k % kRadix].im;
    }
    y[k] = cosines - sines.TimesMinusI();
    y[kRadix - k] = cosines + sines.TimesMinusI();
  }
  return y;
}

template <int kRadix, class Real>
void RunPass(const typename Stockham<Real>::Pass& pass, Parts<Real> from, Parts<Real> to) {
  const int64 rest = pass.rest;
  const Parts<const Real> twiddles = pass.twiddles.View();
  Points<Real, kRadix> roots;
  for (int k = 0; k < kRadix; ++k) roots[k] = pass.roots.View()[k];

  const auto twiddles_of = [&](int64 p) {
    Points<Real, kRadix - 1> factors;
    CUMATRIX_UNROLLED
    for (int k = 0; k < kRadix - 1; ++k) factors[k] = twiddles[k * rest + p];
    return factors;
  };
  const auto combine = [&](int64 p, int64 q, int64 stride, const auto& factors) {
    Points<Real, kRadix> x;
    CUMATRIX_UNROLLED
    for (int j = 0; j < kRadix; ++j) x[j] = from[(j * rest + p) * stride + q];
    const Points<Real, kRadix> y = Butterfly(x, roots);
    to.Set(p * kRadix * stride + q, y[0]);
    CUMATRIX_UNROLLED
    for (int k = 1; k < kRadix; ++k) to.Set((p * kRadix + k) * stride + q, y[k] * factors[k - 1]);
  };

  // The first pass has one transform, so a register's lanes go along it. Later they go across.
  if (kRadix == 4 && pass.stride == 1) {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 p = 0; p < rest; ++p) combine(p, 0, 1, twiddles_of(p));
    return;
  }
  for (int64 p = 0, stride = pass.stride; p < rest; ++p) {
    const auto factors = twiddles_of(p);
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 q = 0; q < stride; ++q) combine(p, q, stride, factors);
  }
}

template <int kRadix, class Real>
void RunIfOfRadix(const typename Stockham<Real>::Pass& pass, Parts<Real> from, Parts<Real> to) {
  if (pass.radix == kRadix) cpu::RunSerially([&] { RunPass<kRadix>(pass, from, to); });
}

template <class Real>
typename Stockham<Real>::Pass MakePass(int radix, int64 stride, int64 rest) {
  Table<Real> roots(radix), twiddles((radix - 1) * rest);
  cpu::RunSerially([&] {
    for (int k = 0; k < radix; ++k) roots.View().Set(k, RootOfUnity<Real>(k, radix));
    for (int k = 1; k < radix; ++k) {
      for (int64 p = 0; p < rest; ++p) {
        twiddles.View().Set((k - 1) * rest + p, RootOfUnity<Real>(k * p, radix * rest));
      }
    }
  });
  return {radix, stride, rest, std::move(roots), std::move(twiddles)};
}

}  // namespace

bool HasOnlySmallFactors(int64 length) {
  for (const int radix : kRadices) {
    while (length % radix == 0) length /= radix;
  }
  return length == 1;
}

template <class Real>
Stockham<Real>::Stockham(int64 length) : length_(length) {
  int64 stride = 1;
  for (const int radix : kRadices) {
    for (; length / stride % radix == 0; stride *= radix) {
      passes_.push_back(MakePass<Real>(radix, stride, length / stride / radix));
    }
  }
}

template <class Real>
void Stockham<Real>::Forward(Parts<Real>* data, Parts<Real>* spare) const {
  for (const Pass& pass : passes_) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      (RunIfOfRadix<kRadices[kIndex]>(pass, *data, *spare), ...);
    }
    (std::make_index_sequence<std::size(kRadices)>());
    std::swap(*data, *spare);
  }
}

template class Stockham<float>;
template class Stockham<double>;

}  // namespace kaldi::internal::fft
