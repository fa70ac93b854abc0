#pragma once

#include "base/portable-std.h"

/// # Element positions
///
/// As in Kaldi, these are outside the namespace `kaldi`.

/// A row and a column, or the ends of a half-open range, in `first` and `second`.
struct Int32Pair {
  std::int32_t first, second;
};

/// Orders pairs by `first`, and then by `second`.
inline bool operator<(const Int32Pair& a, const Int32Pair& b) {
  return a.first != b.first ? a.first < b.first : a.second < b.second;
}

/// A `weight` for the element at `row` and `column`.
template <class Real>
struct MatrixElement {
  std::int32_t row, column;
  Real weight;
};
