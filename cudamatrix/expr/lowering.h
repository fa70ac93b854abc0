// From the terms of a graph to values whose shapes are all known. Transposes move down to what is
// in memory, and what is written twice is kept once.
#pragma once

#include "cudamatrix/expr/graph.h"

namespace kaldi::internal::fusion {

inline bool operator==(Extent a, Extent b) { return a.rows == b.rows && a.cols == b.cols; }
inline int64 SizeOf(Extent extent) { return extent.rows * extent.cols; }

/// An operation in a list, whose arguments come earlier in that list.
struct Instruction : Operation {
  std::array<int32, kMostArguments> arguments{};
  int32 source = 0;

  std::span<const int32> Arguments() const { return {arguments.data(), arity}; }
};

/// Its op is never kSetRank, and kTranspose only of an array, a total or a draw.
struct Value : Instruction {
  Extent extent{1, 1};
};

/// A value, and how its target lies.
struct Output {
  int32 value;
  Extent extent;
  bool is_turned;
};

struct Lowered {
  std::vector<Value> values;
  std::vector<Output> results;
  /// The value of each fill.
  std::vector<int32> fills;
};

Lowered Lower(const Structure& structure);

}  // namespace kaldi::internal::fusion
