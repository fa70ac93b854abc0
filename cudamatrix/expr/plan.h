// How an evaluation is carried out: passes over shapes, and the temporary arrays between them.
#pragma once

#include "cudamatrix/expr/lowering.h"

namespace kaldi::internal::fusion {

/// An array as a pass sees it. It broadcasts along any axis of length 1.
struct Place {
  enum Kind : uint8 { kInput, kTarget, kTemporary };

  Kind kind = kInput;
  bool is_turned = false;
  int32 index = 0;
};

/// The work at one position. Its op is kNumber, kArray, an index, kFunction or kDraw, and its
/// source is the index of its number, or of its entry in Plan::draws.
struct Step : Instruction {
  Place place;
  /// Steps share a slot only if their values are never needed together.
  int32 slot = 0;
  /// Whether its values go to the held temporary `place`, for later passes.
  bool is_held = false;
};

struct Store {
  int32 step;
  Place place;
};

struct Total {
  int32 step;
  Reducer reducer;
  std::vector<Place> places;
};

/// Every step at every position, in any order.
struct Pass {
  Extent extent;
  Over over = Over::kNothing;
  /// Whether it has a draw from Tausworthe's states.
  bool follows_states = false;
  /// Whether each row needs only the same row of the passes before it in its run of such passes, so
  /// that all of them can be done for a few rows at a time.
  bool joins_previous = false;
  /// Whether its last step is a draw that has the pass to itself, and stores to a temporary.
  bool draws_apart = false;
  std::vector<Step> steps;
  std::vector<Store> stores;
  std::vector<Total> totals;
  int32 slots = 0;
};

struct Temporary {
  Extent extent;
  /// Whether only joined passes use it, so that it need only hold the rows in hand.
  bool is_held = false;
};

struct Fill {
  DistributionId distribution;
  Extent extent;
};

struct Script;

struct Plan {
  std::vector<Pass> passes;
  std::vector<Temporary> temporaries;
  std::vector<Fill> fills;
  /// The fill of each step that draws. Two passes may draw the same values.
  std::vector<int32> draws;
  /// The largest index or length that a Real must hold.
  int64 largest_index = 0;
  /// Its kernels, which a GPU finds at the first run.
  mutable std::shared_ptr<const Script> script;
};

/// The calling thread's recent plans are remembered.
std::shared_ptr<const Plan> PlanFor(const Structure& structure);

}  // namespace kaldi::internal::fusion
