// The costs of a multi-frame assignment, which multiframe.h defines.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi {
namespace internal::assign {
template <class Real>
class CostSource;
}

/// # Multi-frame costs

/// `permutations[p][i]` is the point of frame p + 1 that follows point i of frame p.
using Permutations = std::vector<std::vector<int32>>;

/// The costs of a problem, as StoredCosts, PointCosts or FunctorCosts makes them. Copies share the
/// costs. The solver works on their device, and sweeps in `Real`.
template <class Real>
class MultiframeCosts {
 public:
  explicit MultiframeCosts(std::shared_ptr<const internal::assign::CostSource<Real>> source)
      : source_(std::move(source)) {}

  friend const internal::assign::CostSource<Real>& SourceOf(const MultiframeCosts& costs) {
    return *costs.source_;
  }

 private:
  std::shared_ptr<const internal::assign::CostSource<Real>> source_;
};

/// Costs in your own matrices: K - 1 matrices of pairs and K - 2 slices of triplets, laid out as
/// for the tensor operations below. They are not copied, and must stay unchanged. Empty pairs count
/// as zeros.
///
/// It throws, naming the cost, for NaN, minus infinity, or a finite magnitude above 1e32 in float
/// or 1e303 in double.
template <class Real>
MultiframeCosts<Real> StoredCosts(const CuMatrixBase<Real>& pairs,
                                  const CuMatrixBase<Real>& triplets);

/// The matrices of `pairs`, and the slices of `triplets`, that one rank holds. Either may be empty.
struct FrameShare {
  Stripe pairs, triplets;
};
/// This rank's part of a problem with that many frames.
FrameShare FrameShareOf(const Communicator& ranks, int32 num_frames);

/// The same, split over [ranks](docs/api/ranks.md). Each gives only the part that FrameShareOf
/// names. Every rank must then make each call that takes these costs, and gets what one process
/// would.
template <class Real>
MultiframeCosts<Real> StoredCosts(const Communicator& ranks, int32 num_frames, int32 num_points,
                                  const CuMatrixBase<Real>& own_pairs,
                                  const CuMatrixBase<Real>& own_triplets);

/// Costs for moving points, which are never stored. Pairs cost 0, and a triplet costs the length of
/// its second difference. `positions` has one to three columns, and the rows of each frame in turn.
/// It is copied to the selected device.
template <class Real>
MultiframeCosts<Real> PointCosts(const MatrixBase<double>& positions, int32 points_per_frame);

/// The cost of a solution, summed in double.
template <class Real>
double PriceSolution(const MultiframeCosts<Real>& costs, const Permutations& permutations);

/// The lower bound that any K x N multipliers prove. It is their sum, plus N times the least
/// reduced cost of a single track, which is its cost minus its points' multipliers. It is computed
/// in double, less a margin for rounding.
template <class Real>
double CheckCertificate(const MultiframeCosts<Real>& costs, const MatrixBase<double>& multipliers);

}  // namespace kaldi
