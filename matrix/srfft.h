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

/// # Speed of the transforms
///
/// These are the microseconds for a forward transform, with those of Kaldi 5.5.1172 in parentheses.
/// The inverse is within 5% of each.
///
/// | Call | Points | Float | Double |
/// | --- | --- | --- | --- |
/// | `SplitRadixRealFft` | 256 | 0.34 (1.46) | 0.57 (1.50) |
/// | | 512 | 0.61 (3.08) | 1.08 (3.11) |
/// | | 1,024 | 1.20 (6.51) | 2.28 (6.61) |
/// | | 2,048 | 2.48 (13.7) | 5.09 (14.8) |
/// | `SplitRadixComplexFft` | 256 | 0.49 (2.37) | 0.89 (2.63) |
/// | | 512 | 1.02 (5.11) | 1.91 (5.71) |
/// | | 1,024 | 2.04 (10.8) | 4.27 (12.6) |
/// | | 2,048 | 4.71 (22.8) | 10.2 (28.8) |
/// | `RealFft` | 400 | 0.54 (8.64) | 0.93 (8.35) |
/// | | 1,200 | 1.62 (29.0) | 2.95 (28.5) |
/// | `ComplexFft` | 400 | 0.84 (18.4) | 1.54 (18.3) |
/// | | 1,200 | 2.61 (64.1) | 5.62 (62.7) |
///
/// They come from `cumatrix-bench --benchmark_filter=^fft/` (`bench/fft-bench.cc`), built with g++
/// 12 against each library. Kaldi is conda-forge's build. Each figure is the thread's CPU time in
/// the best of 150 rounds, over six runs, and includes a copy of the input. The CPU was one core of
/// a shared AMD EPYC (family 25, model 1), with AVX2.

}  // namespace kaldi
