#pragma once

#include <functional>
#include <limits>

#include "cudamatrix/assignment/multiframe-costs.h"

namespace kaldi {

/// # Multi-frame assignment
///
/// There are K frames of N points. A solution has a permutation from each frame p to the next. Its
/// cost is the sum of `x_p[i, j]` over its pairs, and of `y_p[i, j, k]` over its triplets. A cost
/// of infinity forbids a pair or a triplet. The solver uses dual ascent, which gives a solution and
/// a proof of how near the optimum it is.
///
/// ```cpp
/// #include "cudamatrix/assignment/assignment-lib.h"
///
/// Matrix<double> positions(5 * 20, 2);  // Five frames, one below the other.
/// positions.SetRandn();
/// const auto costs = PointCosts<float>(positions, /*points_per_frame=*/20);
/// const MultiframeSolution found = SolveMultiframe(costs);
/// KALDI_ASSERT(CheckCertificate(costs, found.certificate) >= found.lower_bound);
/// ```

/// The kind of dual ascent.
enum class MultiframeMethod {
  kBlockAscent,  ///< It only reads the costs, and holds three N x N matrices for each frame.
  kClassic       ///< It rewrites a copy of all the triplets, and leaves wider gaps.
};

/// Why the solver stopped: at the gap, the passes or the time limit, on proving the problem
/// infeasible, or because both bounds had stopped moving.
enum class MultiframeStop { kGap, kPasses, kTime, kInfeasible, kStall };

/// The bounds on the optimal cost.
struct MultiframeBounds {
  /// The bound that the certificate proves. It is infinity if the problem is proved infeasible, and
  /// minus infinity if there was no time for a proof.
  double lower_bound = -std::numeric_limits<double>::infinity();
  /// The cost of the permutations. It is infinity while they use a forbidden pair or triplet, so
  /// while no solution has been found.
  double upper_bound = std::numeric_limits<double>::infinity();
  int32 passes = 0;  ///< The passes over the costs so far.

  /// The relative gap, `(upper - lower) / |upper|`, or 0 if the bounds are equal.
  double Gap() const;
};

/// The options of SolveMultiframe.
struct MultiframeOptions {
  MultiframeMethod method = MultiframeMethod::kBlockAscent;  ///< The kind of dual ascent.
  double gap = 1e-6;                                         ///< It stops at this relative gap.
  int32 max_passes = 100;  ///< The most passes. A sweep over all the links counts as two.
  /// The most seconds. Work that is under way then is abandoned. The result has the best
  /// permutations so far, with their true cost, and the last lower bound that was proved.
  double time_limit = std::numeric_limits<double>::infinity();
  /// It is called in your thread after each sweep, and about once a second within a long one.
  std::function<void(const MultiframeBounds&)> progress = {};

  /// Throws if a field is out of range.
  void Check() const;
};

/// A solution, with its bounds.
struct MultiframeSolution : MultiframeBounds {
  MultiframeStop stopped_by = MultiframeStop::kGap;  ///< Why the solver stopped.
  Permutations permutations;   ///< The best found. None if the problem is infeasible.
  Matrix<double> certificate;  ///< For CheckCertificate. Empty if the problem is infeasible.
};

/// Solves a multi-frame assignment. Without a time limit, both devices give the same bits. If its
/// matrices do not fit on the device, it throws OutOfMemoryError before it starts.
template <class Real>
MultiframeSolution SolveMultiframe(const MultiframeCosts<Real>& costs,
                                   const MultiframeOptions& options = {});

}  // namespace kaldi
