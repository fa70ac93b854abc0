// Multi-frame assignment by dual ascent: a solution, and a proof of how near the optimum it is.
#pragma once

#include <functional>
#include <limits>

#include "cudamatrix/assignment/multiframe-costs.h"

namespace kaldi {

enum class MultiframeMethod {
  kBlockAscent,  ///< It only reads the costs.
  kClassic       ///< It rewrites a copy of all the triplets, and leaves wider gaps.
};

/// A stall is a time in which neither bound has moved much.
enum class MultiframeStop { kGap, kPasses, kTime, kInfeasible, kStall };

struct MultiframeBounds {
  /// The certificate proves it. It is infinite for a problem that is proved infeasible, and minus
  /// infinity if there was no time for a proof.
  double lower_bound = -std::numeric_limits<double>::infinity();
  /// The cost of the permutations. It is infinite while they have a forbidden pair or triplet.
  double upper_bound = std::numeric_limits<double>::infinity();
  int32 passes = 0;

  /// (upper - lower) / |upper|, or 0 if they are equal.
  double Gap() const;
};

struct MultiframeOptions {
  MultiframeMethod method = MultiframeMethod::kBlockAscent;
  double gap = 1e-6;       ///< It stops at this gap.
  int32 max_passes = 100;  ///< A sweep over all the links counts as two.
  /// In seconds. Work that is under way then is abandoned, and the best bounds so far are kept.
  double time_limit = std::numeric_limits<double>::infinity();
  /// Called on the caller's thread after each sweep, and about once a second within a long one.
  std::function<void(const MultiframeBounds&)> progress = {};

  /// Throws if one is out of range.
  void Check() const;
};

struct MultiframeSolution : MultiframeBounds {
  MultiframeStop stopped_by = MultiframeStop::kGap;
  Permutations permutations;   ///< None if the problem is infeasible.
  Matrix<double> certificate;  ///< For CheckCertificate. Empty if the problem is infeasible.
};

/// Without a time limit, both devices give the same bits. Throws OutOfMemoryError before it starts
/// if the device is too small.
template <class Real>
MultiframeSolution SolveMultiframe(const MultiframeCosts<Real>& costs,
                                   const MultiframeOptions& options = {});

}  // namespace kaldi
