// Shortest augmenting paths over lists of pairs, on the host.
#pragma once

#include "cudamatrix/assignment/pair-lists.h"

namespace kaldi::internal::assign {

/// Searches from one side to the other. The two duals of a listed pair add up to no more than its
/// cost, and those of a matched pair to just that.
class SparsePaths {
 public:
  /// `lists` are those of `from`, none of whose duals may pass its ceiling.
  SparsePaths(const PairLists& lists, std::vector<double> ceilings, Side* from, Side* to);

  /// Matches a free `root`, or raises its dual to the ceiling. If another dual reaches its ceiling
  /// first, that one is freed to make room. False if there is neither a path nor a ceiling.
  bool Augment(int32 root);

  /// After a failure, the root and the mates of these have no partners but these.
  const std::vector<int32>& Closed() const { return closed_; }

 private:
  struct Reach {
    double distance;
    int32 index;
  };
  struct Step {
    double cost;
    int32 from;
  };

  void Relax(int32 index, double distance);
  void Flip(int32 last);

  const PairLists& lists_;
  const std::vector<double> ceilings_;
  Side &from_, &to_;
  std::vector<double> distances_;  // Minus infinity once closed.
  std::vector<Step> steps_;
  std::vector<int32> reached_, closed_;
  std::vector<double> closed_at_;
  std::vector<Reach> queue_;
  Reach end_{};  // The nearest so far: a free one of `to`, or else a ceiling of `from`.
  bool ends_at_ceiling_ = false;
};

/// Gives each row the greatest dual that its list allows, and frees it unless its mate is its best.
void FitRowDuals(const PairLists& lists, Pairing* pairing);

/// Makes a pairing with feasible duals optimal for these lists. False if a row is left free, since
/// it has no path or its dual would rise by over `reach`.
bool CompletePairing(const PairLists& lists, double reach, Pairing* pairing);

}  // namespace kaldi::internal::assign
