// A vector in stripes over the ranks of a communicator. It is in the library cumatrix::mpi.
#pragma once

#include <vector>

#include "cudamatrix/comm/mpi/mpi-communicator.h"
#include "cudamatrix/cu-rand-class.h"
#include "cudamatrix/dot/exact-dot.h"
#include "cudamatrix/dot/over-ranks.h"

namespace kaldi {

/// A vector that is split over the ranks of an MPI communicator. Include
/// `cudamatrix/dot/mpi/striped-vector.h`, and link `cumatrix::mpi`.
///
/// ```cpp
/// #include "cudamatrix/dot/mpi/striped-vector.h"
///
/// MPI_Init(nullptr, nullptr);
/// SelectGpuByLocalRank(MPI_COMM_WORLD, "optional");
/// StripedVector<double> a(MPI_COMM_WORLD, 1000000), b(MPI_COMM_WORLD, 1000000);
/// CuRand<double> rand(/*seed=*/1, RandEngine::kPhilox);
/// a.SetRandn(&rand);
/// b.SetRandn(&rand);
/// const double dot = ExactDot(a, b);  // The same on every rank, and for any number of them.
/// MPI_Finalize();
/// ```
///
/// Each rank holds a contiguous part, its stripe, on its selected device. Stripes differ in length
/// by at most 1, as StripeOf says, and may be empty. Ranks may mix CPUs and GPUs.
///
/// Every rank must call the constructor, the fills and the sums. If one of those fails on any rank,
/// it [throws on all](docs/api/ranks.md).
template <class Real>
class StripedVector {
 public:
  /// A function that fills part of the vector.
  using Draw = std::function<void(CuRand<Real>* rand, CuVectorBase<Real>* part)>;

  /// A vector of zeros. The ranks must agree on the length, and `comm` must outlive the vector. A
  /// stripe is held in pieces of `max_piece` elements, because a CuVector's length is an `int32`.
  StripedVector(MPI_Comm comm, int64 length, int32 max_piece = INT32_MAX);

  /// The communicator that it was made with.
  MPI_Comm Communicator() const { return comm_; }
  /// The length of the whole vector.
  int64 Length() const { return length_; }
  /// Where this rank's stripe starts, and how long it is.
  Stripe OwnStripe() const { return stripe_; }

  /// This rank's elements. It throws if they are in more than one piece.
  CuSubVector<Real> Local() const;
  /// The pieces of this rank's stripe, for one that has more than 2^31 - 1 elements.
  int32 NumPieces() const { return static_cast<int32>(pieces_.size()); }
  CuSubVector<Real> Piece(int32 piece) const;

  /// Calls `draw(rand, part)`, which makes fills such as `rand->RandGamma(part, 2)`. If every rank
  /// has a Philox generator in the same state, the stripes together are the fill of one process,
  /// bit for bit.
  void Fill(CuRand<Real>* rand, const Draw& draw);
  /// Fills in that way with uniform or standard normal values.
  void SetRandUniform(CuRand<Real>* rand);
  void SetRandn(CuRand<Real>* rand);

 private:
  MPI_Comm comm_;
  int64 length_;
  Stripe stripe_{};
  std::vector<CuVector<Real>> pieces_;
};

/// # Sums over ranks
///
/// Every rank gets the result.

/// The exact dot product or sum of whole vectors, before it is rounded.
template <class Real>
ExactAccumulator AccumulateDot(const StripedVector<Real>& a, const StripedVector<Real>& b);
template <class Real>
ExactAccumulator AccumulateSum(const StripedVector<Real>& a);

/// The exact sums, rounded to `Real`. They do not depend on the number of ranks.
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

/// An ordinary dot product. Each stripe is summed in double, so the last bits depend on the stripes
/// and their devices. In a repeatable scope it is exact.
template <class Real>
Real VecVec(const StripedVector<Real>& a, const StripedVector<Real>& b);

}  // namespace kaldi
