#include "matrix/fft/plan.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "matrix/cpu/tasks.h"

namespace kaldi::internal::fft {
namespace {

/// Calls body(i) for i in [begin, end), vectorised.
template <class Body>
void ForEachPoint(int64 begin, int64 end, const Body& body) {
  cpu::RunSerially([&] {
    const Body local = body;  // So that no store seems to change what it captured.
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = begin; i < end; ++i) local(i);
  });
}

template <class Real>
void CopyPoints(Parts<Real> from, int64 count, Parts<Real> to) {
  std::copy_n(from.re, count, to.re);
  std::copy_n(from.im, count, to.im);
}

/// `points` if Stockham's FFT takes it, or else a quick length that holds the convolution.
int64 StockhamLength(int64 points) {
  if (HasOnlySmallFactors(points)) return points;
  constexpr int64 kFactor = 16;
  int64 multiple = DivideRoundingUp(2 * points - 1, kFactor);
  while (!HasOnlySmallFactors(multiple)) ++multiple;
  return multiple * kFactor;
}

}  // namespace

template <class Real>
Plan<Real>::Plan(int64 points, bool is_real)
    : points_(points), is_real_(is_real), stockham_(StockhamLength(points)) {
  if (stockham_.Length() != points) PrepareConvolution();
  if (!is_real) return;
  odd_twiddles_ = Table<Real>(points);
  cpu::RunSerially([&] {
    for (int64 k = 0; k < points; ++k) {
      odd_twiddles_.View().Set(k, RootOfUnity<Real>(k, 2 * points).TimesMinusI());
    }
  });
}

template <class Real>
void Plan<Real>::Transform(Real* x, bool forward, std::vector<Real>* scratch) const {
  Arrays arrays = ArraysIn(scratch);
  ForEachPoint(0, points_, [x, to = arrays.data](int64 i) { to.Set(i, {x[2 * i], x[2 * i + 1]}); });
  if (is_real_ && !forward) Untangle(forward, &arrays);
  TransformComplex(forward, &arrays);
  if (is_real_ && forward) Untangle(forward, &arrays);
  ForEachPoint(0, points_, [x, from = arrays.data](int64 i) {
    x[2 * i] = from.re[i];
    x[2 * i + 1] = from.im[i];
  });
}

template <class Real>
void Plan<Real>::Transform(Parts<Real> x, bool forward, std::vector<Real>* scratch) const {
  Arrays arrays = ArraysIn(scratch);
  CopyPoints(x, points_, arrays.data);
  TransformComplex(forward, &arrays);
  CopyPoints(arrays.data, points_, x);
}

template <class Real>
auto Plan<Real>::ArraysIn(std::vector<Real>* scratch) const -> Arrays {
  // Each array starts a cache line. The gap keeps them from competing for the same few lines when
  // the length is a power of two.
  constexpr int64 kLineBytes = 64, kLine = kLineBytes / sizeof(Real), kGapLines = 5;
  const int64 step = (DivideRoundingUp(stockham_.Length(), kLine) + kGapLines) * kLine;
  if (std::ssize(*scratch) < 4 * step) scratch->resize(4 * step);
  void* start = scratch->data();
  size_t room = scratch->size() * sizeof(Real);
  Real* first = static_cast<Real*>(std::align(kLineBytes, sizeof(Real), start, room));
  return {{first, first + step}, {first + 2 * step, first + 3 * step}};
}

template <class Real>
void Plan<Real>::TransformComplex(bool forward, Arrays* arrays) const {
  if (!forward) arrays->data = arrays->data.Exchanged();
  if (stockham_.Length() == points_) {
    stockham_.Forward(&arrays->data, &arrays->spare);
  } else {
    ForwardByConvolution(arrays);
  }
  if (!forward) arrays->data = arrays->data.Exchanged();
}

// Bluestein's method. With the chirp c(k) = exp(-pi i k^2 / n), the transform of x is c times the
// convolution of c * x with the conjugate of c, and a convolution may be padded to any length.
template <class Real>
void Plan<Real>::PrepareConvolution() {
  const int64 length = stockham_.Length();
  chirp_ = Table<Real>(points_);
  std::vector<Real> zeros;
  auto [filter, spare] = ArraysIn(&zeros);
  for (int64 k = 0; k < points_; ++k) {
    const Complex<Real> chirp = RootOfUnity<Real>(k * k % (2 * points_), 2 * points_);
    chirp_.View().Set(k, chirp);
    const Complex<Real> tap = chirp.Conjugate() * (1 / static_cast<Real>(length));
    filter.Set(k, tap);
    if (k > 0) filter.Set(length - k, tap);
  }
  stockham_.Forward(&filter, &spare);
  filter_spectrum_ = Table<Real>(length);
  CopyPoints(filter, length, filter_spectrum_.View());
}

template <class Real>
void Plan<Real>::ForwardByConvolution(Arrays* arrays) const {
  Parts<Real>& data = arrays->data;
  const auto multiply = [&data](const Table<Real>& table, int64 count) {
    ForEachPoint(0, count, [z = data, by = table.View()](int64 k) { z.Set(k, z[k] * by[k]); });
  };
  multiply(chirp_, points_);
  for (Real* part : {data.re, data.im}) std::fill(part + points_, part + stockham_.Length(), 0);
  stockham_.Forward(&data, &arrays->spare);
  multiply(filter_spectrum_, stockham_.Length());
  data = data.Exchanged();
  stockham_.Forward(&data, &arrays->spare);
  data = data.Exchanged();
  multiply(chirp_, points_);
}

// A real signal is transformed as z = its even samples + i * its odd ones. The spectra of the two
// are the symmetric and antisymmetric parts of z's, and one more butterfly joins them. The way back
// has the same form.
template <class Real>
void Plan<Real>::Untangle(bool forward, Arrays* arrays) const {
  const Parts<Real> from = arrays->data, to = arrays->spare;
  const Real scale = forward ? 0.5 : 1, sign = forward ? 1 : -1;
  to.Set(0, {from.re[0] + from.im[0], from.re[0] - from.im[0]});
  ForEachPoint(1, points_, [=, n = points_, twiddles = odd_twiddles_.View()](int64 k) {
    const Complex<Real> z = from[k], mirrored = from[n - k].Conjugate();
    const Complex<Real> twiddle{twiddles.re[k], sign * twiddles.im[k]};
    to.Set(k, (z + mirrored + (z - mirrored) * twiddle) * scale);
  });
  std::swap(arrays->data, arrays->spare);
}

template class Plan<float>;
template class Plan<double>;

}  // namespace kaldi::internal::fft
