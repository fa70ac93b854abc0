// The costs of a multi-frame assignment. There are K frames of N points. A solution has a
// permutation from each frame p to the next, and costs the sum of x_p[i, j] over its pairs and of
// y_p[i, j, k] over its triplets. Infinity forbids a pair or a triplet.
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

/// permutations[p][i] is the point of frame p + 1 that follows point i of frame p.
using Permutations = std::vector<std::vector<int32>>;

/// Copies share the costs. The solver works on their device, with sweeps in Real.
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

/// K - 1 matrices and K - 2 slices, laid out as in tensor-ops.h. They are not copied, and must stay
/// as they are. Empty pairs are zeros. Throws, naming it, for a cost that is NaN, minus infinity,
/// or finite and larger in size than 1e32 in float or 1e303 in double.
template <class Real>
MultiframeCosts<Real> StoredCosts(const CuMatrixBase<Real>& pairs,
                                  const CuMatrixBase<Real>& triplets);

/// The matrices of pairs and the slices of triplets that one rank holds. Either may be empty.
struct FrameShare {
  Stripe pairs, triplets;
};
FrameShare FrameShareOf(const Communicator& ranks, int32 num_frames);

/// The same over ranks, each of which gives only its FrameShareOf. Every rank must then make each
/// call that takes these costs, and gets what one process would.
template <class Real>
MultiframeCosts<Real> StoredCosts(const Communicator& ranks, int32 num_frames, int32 num_points,
                                  const CuMatrixBase<Real>& own_pairs,
                                  const CuMatrixBase<Real>& own_triplets);

/// x = 0, and y is the length of the second difference. `positions` has one to three columns, and
/// the rows of each frame in turn. They are copied to the selected device.
template <class Real>
MultiframeCosts<Real> PointCosts(const MatrixBase<double>& positions, int32 points_per_frame);

/// A solution's cost, summed in double.
template <class Real>
double PriceSolution(const MultiframeCosts<Real>& costs, const Permutations& permutations);

/// The lower bound that any K x N multipliers prove: their sum, plus N times the least cost of a
/// single track less its points' multipliers. It is found in double, less a margin for rounding.
template <class Real>
double CheckCertificate(const MultiframeCosts<Real>& costs, const MatrixBase<double>& multipliers);

}  // namespace kaldi
