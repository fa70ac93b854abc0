// Fourier transforms that are prepared once for a length. The names are Kaldi's, but the length
// need not be a power of two. matrix-functions.h gives the formulas and the layouts.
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

/// ComplexFft for n complex points. Threads may share the const members, and copies share tables.
template <class Real>
class SplitRadixComplexFft {
 public:
  using Integer = MatrixIndexT;

  SplitRadixComplexFft(Integer n);

  /// The real and imaginary parts are two arrays of n.
  void Compute(Real* re, Real* im, bool forward) const;
  /// x is one array of 2 * n, in which the parts alternate.
  void Compute(Real* x, bool forward) { Compute(x, forward, &temp_buffer_); }
  /// The same, working in the caller's buffer, which it enlarges if it must.
  void Compute(Real* x, bool forward, std::vector<Real>* temp_buffer) const;

 protected:
  std::vector<Real> temp_buffer_;

 private:
  std::shared_ptr<const internal::fft::Plan<Real>> plan_;
};

/// RealFft for n real points, where n is even. Sharing and copying are as above.
template <class Real>
class SplitRadixRealFft {
 public:
  SplitRadixRealFft(MatrixIndexT n);

  void Compute(Real* x, bool forward) { Compute(x, forward, &temp_buffer_); }
  /// The same, working in the caller's buffer, which it enlarges if it must.
  void Compute(Real* x, bool forward, std::vector<Real>* temp_buffer) const;

 private:
  std::vector<Real> temp_buffer_;
  std::shared_ptr<const internal::fft::Plan<Real>> plan_;
};

}  // namespace kaldi
