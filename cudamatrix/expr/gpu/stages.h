// Shares out a plan's passes among kernels, and chooses how each goes through its positions.
#pragma once

#include "cudamatrix/expr/plan.h"
#include "cudamatrix/gpu/loaded-kernel.h"

namespace kaldi::internal::fusion {

enum class Walk : uint8 {
  kApart,  ///< No generated kernel: it is a fill.
  // These follow a Course.
  kOnce,
  kStates,
  kEverything,
  kLongRows,
  kColumns,
  // These take Patches.
  kTiles,
  kHeldRows
};

/// An array that a kernel reads or writes.
struct Operand {
  enum Reach : uint8 { kEach, kPerRow, kSingle };

  Place place;
  Type type;
  Reach reach;
  /// Whether it takes totals of columns, and so has one row.
  bool takes_columns = false;
  bool is_written = false;
};

/// A stage has a few kernels, which are compiled together, so that no later shape has to wait.
struct Variant {
  /// Whether all accesses are whole packs.
  bool is_packed;
  /// Of held rows: whether each has whole warps.
  bool is_wide = false;

  static Variant Numbered(int32 index) { return {index % 2 == 1, index >= 2}; }
  int32 Number() const { return (is_packed ? 1 : 0) + (is_wide ? 2 : 0); }
};

struct Stage {
  Walk walk;
  std::span<const Pass> passes;
  /// Its passes have this shape, or one column.
  Extent extent;

  // The kernel's arguments, which writing its source decides.
  std::vector<Operand> operands{};
  /// Indexes in Graph::numbers, and in Plan::draws.
  std::vector<int32> numbers{}, draws{};
  /// Of a Course: the packs that a thread has on each trip.
  int32 packs = 1;
  /// At each position, of arrays that are not broadcast.
  int32 bytes_loaded = 0;
  /// Shared memory that a warp needs if it stores anything but whole packs.
  int32 room_bytes = 0;

  /// One for each Variant.
  std::vector<const gpu::LoadedKernel*> kernels{};

  /// The other walks gain nothing from packed kernels of their own.
  int32 CountVariants() const {
    if (walk == Walk::kHeldRows) return 4;
    return walk == Walk::kOnce || walk == Walk::kStates || walk == Walk::kEverything ? 2 : 1;
  }
  bool HasPatches() const { return walk >= Walk::kTiles; }
  /// Whether the totals of its lanes go to memory, for folds to finish.
  bool HasPartials() const { return walk >= Walk::kEverything && walk <= Walk::kColumns; }
};

struct Staging {
  std::vector<Stage> stages;
  /// For each temporary. The others stay in the registers of one kernel.
  std::vector<bool> needs_memory;
};

Staging StagingOf(const Plan& plan, const Graph& graph);

bool ReadsTurnedMatrix(const Pass& pass, const Plan& plan, const Graph& graph);

constexpr int32 kMostBlocksInRow = 16;
inline int32 PackLength(bool is_double) { return is_double ? 2 : 4; }
/// A warp of a kHeldRows kernel takes kSegment columns, and a block has at most this many.
inline int32 MostWarpsInBlock(bool is_double) { return is_double ? 8 : 16; }

}  // namespace kaldi::internal::fusion
