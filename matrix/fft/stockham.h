// Stockham's FFT, for lengths with no prime factor above 7. Each pass writes to a second array, in
// an order that leaves nothing to permute at the end.
#pragma once

#include <vector>

#include "matrix/fft/complex-parts.h"

namespace kaldi::internal::fft {

bool HasOnlySmallFactors(int64 length);

template <class Real>
class Stockham {
 public:
  explicit Stockham(int64 length);

  int64 Length() const { return length_; }
  /// *data = its forward transform. That may exchange the two views, and overwrites both arrays.
  void Forward(Parts<Real>* data, Parts<Real>* spare) const;

  /// Splits each of `stride` interleaved transforms into `radix` of length `rest`.
  struct Pass {
    int radix;
    int64 stride, rest;
    Table<Real> roots;     ///< The roots of unity of order `radix`.
    Table<Real> twiddles;  ///< Output k of butterfly p has the one at (k - 1) * rest + p.
  };

 private:
  int64 length_;
  std::vector<Pass> passes_;
};

}  // namespace kaldi::internal::fft
