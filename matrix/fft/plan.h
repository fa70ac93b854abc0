// What stands behind every Fourier transform of the library.
#pragma once

#include <vector>

#include "matrix/fft/stockham.h"

namespace kaldi::internal::fft {

/// The tables for one length. It never changes, so threads may share it, each with its own scratch.
template <class Real>
class Plan {
 public:
  /// For `points` complex numbers, or for twice as many real ones. `points` is positive.
  Plan(int64 points, bool is_real);

  int64 Points() const { return points_; }
  bool IsReal() const { return is_real_; }

  /// Transforms 2 * Points() numbers in place, in the layout of ComplexFft or RealFft.
  void Transform(Real* x, bool forward, std::vector<Real>* scratch) const;
  /// The same for a complex plan, with the parts in two arrays.
  void Transform(Parts<Real> x, bool forward, std::vector<Real>* scratch) const;

 private:
  /// Each step leaves its result in `data`.
  struct Arrays {
    Parts<Real> data, spare;
  };

  Arrays ArraysIn(std::vector<Real>* scratch) const;
  void PrepareConvolution();
  void TransformComplex(bool forward, Arrays* arrays) const;
  void ForwardByConvolution(Arrays* arrays) const;
  void Untangle(bool forward, Arrays* arrays) const;

  int64 points_;
  bool is_real_;
  Stockham<Real> stockham_;              ///< Longer than points_ if that has a large prime factor.
  Table<Real> chirp_, filter_spectrum_;  ///< For such a length.
  Table<Real> odd_twiddles_;             ///< For a real plan.
};

}  // namespace kaldi::internal::fft
