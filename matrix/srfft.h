// Fourier transforms that are prepared once for a length.
#pragma once

#include <memory>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {
namespace internal::fft {
template <class Real>
class Plan;
}  // namespace internal::fft

/// ComplexFft for n complex points, with tables that are prepared once. Despite Kaldi's name for
/// it, n need not be a power of two. Copies share the tables. Threads may share an object if they
/// call its const members, each with its own buffer.
template <class Real>
class SplitRadixComplexFft {
 public:
  /// The type of a length.
  using Integer = MatrixIndexT;

  SplitRadixComplexFft(Integer n);

  /// Transforms in place. The real and imaginary parts are two arrays of n.
  void Compute(Real* re, Real* im, bool forward) const;
  /// Transforms in place. `x` is one array of 2n, in which the parts alternate.
  void Compute(Real* x, bool forward) { Compute(x, forward, &temp_buffer_); }
  /// The same, but it works in `temp_buffer`, which it enlarges if necessary.
  void Compute(Real* x, bool forward, std::vector<Real>* temp_buffer) const;

 protected:
  std::vector<Real> temp_buffer_;

 private:
  std::shared_ptr<const internal::fft::Plan<Real>> plan_;
};

/// RealFft for n real points, where n is even, with tables that are prepared once. It can be copied
/// and shared as SplitRadixComplexFft can.
template <class Real>
class SplitRadixRealFft {
 public:
  SplitRadixRealFft(MatrixIndexT n);

  /// Transforms the n values at `x` in place, with the layout of RealFft.
  void Compute(Real* x, bool forward) { Compute(x, forward, &temp_buffer_); }
  /// The same, but it works in `temp_buffer`, which it enlarges if necessary.
  void Compute(Real* x, bool forward, std::vector<Real>* temp_buffer) const;

 private:
  std::vector<Real> temp_buffer_;
  std::shared_ptr<const internal::fft::Plan<Real>> plan_;
};

}  // namespace kaldi
