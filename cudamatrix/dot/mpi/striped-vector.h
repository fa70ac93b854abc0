// A vector in stripes over the ranks of a communicator. It is in the library cumatrix::mpi.
#pragma once

#include <vector>

#include "cudamatrix/comm/mpi/mpi-communicator.h"
#include "cudamatrix/cu-rand-class.h"
#include "cudamatrix/dot/exact-dot.h"
#include "cudamatrix/dot/over-ranks.h"

namespace kaldi {

/// Each rank holds StripeOf(length, rank, ranks) on its selected device. Every rank must call the
/// constructor, the fills and the totals. If one fails, all throw.
template <class Real>
class StripedVector {
 public:
  using Draw = std::function<void(CuRand<Real>* rand, CuVectorBase<Real>* part)>;

  /// Zeros. The ranks must agree on the length, and `comm` must outlive it. A stripe is held in
  /// pieces of `max_piece` elements, since a CuVector's length is an int32.
  StripedVector(MPI_Comm comm, int64 length, int32 max_piece = INT32_MAX);

  MPI_Comm Communicator() const { return comm_; }
  int64 Length() const { return length_; }
  Stripe OwnStripe() const { return stripe_; }

  /// This rank's stripe, which may be empty. Throws if that is more than one piece.
  CuSubVector<Real> Local() const;
  int32 NumPieces() const { return static_cast<int32>(pieces_.size()); }
  CuSubVector<Real> Piece(int32 piece) const;

  /// draw(rand, part) makes fills such as rand->RandGamma(part, 2). With a Philox generator in the
  /// same state on each rank, the stripes add up to what it would give one whole vector.
  void Fill(CuRand<Real>* rand, const Draw& draw);
  void SetRandUniform(CuRand<Real>* rand);
  void SetRandn(CuRand<Real>* rand);

 private:
  MPI_Comm comm_;
  int64 length_;
  Stripe stripe_{};
  std::vector<CuVector<Real>> pieces_;
};

// Every rank gets these, and they do not depend on the number of ranks.
template <class Real>
ExactAccumulator AccumulateDot(const StripedVector<Real>& a, const StripedVector<Real>& b);
template <class Real>
ExactAccumulator AccumulateSum(const StripedVector<Real>& a);

template <class Real>
Real ExactDot(const StripedVector<Real>& a, const StripedVector<Real>& b) {
  return AccumulateDot(a, b).template Round<Real>();
}
template <class Real>
Real ExactSum(const StripedVector<Real>& a) {
  return AccumulateSum(a).template Round<Real>();
}
template <class Real>
Real ExactSumOfSquares(const StripedVector<Real>& a) {
  return ExactDot(a, a);
}

/// Each stripe is summed in double, so the last bits depend on the stripes and their devices.
/// In a repeatable scope it is exact.
template <class Real>
Real VecVec(const StripedVector<Real>& a, const StripedVector<Real>& b);

}  // namespace kaldi
