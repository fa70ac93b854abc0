// Ways to name elements of a matrix. As in Kaldi, these are outside its namespace.
#pragma once

#include "base/portable-std.h"

/// A row and a column, or the ends of a half-open range.
struct Int32Pair {
  std::int32_t first, second;
};

inline bool operator<(const Int32Pair& a, const Int32Pair& b) {
  return a.first != b.first ? a.first < b.first : a.second < b.second;
}

template <class Real>
struct MatrixElement {
  std::int32_t row, column;
  Real weight;
};
