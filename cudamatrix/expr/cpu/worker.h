// What one thread does for one tile.
#pragma once

#include "cudamatrix/expr/arrays.h"
#include "cudamatrix/expr/cpu/tiles.h"
#include "cudamatrix/expr/cpu/totals.h"
#include "kernels/random/source.h"

namespace kaldi::internal::fusion::cpu {

/// Joined passes take turns on about this many positions, or on one row if that is longer.
constexpr int64 kJoinedElements = 4 * kTile;
/// A task has at most this many lanes, or columns, of a total.
constexpr int64 kTaskLanes = 8 * kTile;

/// The memory of an evaluation, which all its threads share.
template <class Real>
struct Memory {
  Memory(const Plan& plan, const Graph& graph);

  /// Those of held temporaries point nowhere.
  Arrays arrays;
  /// A block of each.
  std::vector<Real> numbers;
  const RandomSource* sources = nullptr;
};

/// An array that passes go through from end to end, and the bytes of its elements.
struct Stream {
  Access access;
  int64 bytes;
};

template <class Real>
class Worker {
 public:
  Worker(const Plan& plan, const Memory<Real>& memory);

  /// Runs the steps and the stores.
  void Run(const Pass& pass, const Tile& tile);
  /// The values of a step in the last tile.
  const Real* ValuesOf(int32 step);

  /// The positions that it will run next. It fetches their memory while it works on others.
  void Expect(std::span<const Stream> streams, int64 cols, int64 begin, int64 end);
  /// Held temporaries now start at this row.
  void HoldFrom(int64 row) { first_held_row_ = row; }
  /// kTaskLanes doubles for that total of a pass.
  double* Scratch(size_t total) const { return scratch_ + total * kTaskLanes; }
  /// Stores finished totals of `count` values each, and may change them.
  void Deliver(const Total& total, int64 count, const Tile& tile, double* totals) const;

 private:
  Access AccessTo(const Place& place) const;
  const char* TakeWanted(int64 bytes);

  const Memory<Real>& memory_;
  const FunctionLoops<Real>& functions_ = LoopsOfFunctions<Real>();
  Buffer buffer_;
  Real* slots_;
  Real* spare_slot_;
  double* scratch_;
  Values<Real>* values_;
  /// For each temporary, where this thread holds it.
  Real** held_;
  int64 first_held_row_ = 0, count_ = 0;
  std::array<std::pair<const char*, const char*>, 8> wanted_;
  size_t wanted_count_ = 0;
};

}  // namespace kaldi::internal::fusion::cpu
