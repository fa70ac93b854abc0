#pragma once

#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// A sparse matrix as a list of entries in any order. Entries at the same position add up. Unlike
/// SparseMatrix, it keeps the zeros that it is given.
struct SparseEntries {
  /// The `value` at a `row` and a `col`, which count from 0.
  struct Entry {
    int32 row, col;
    double value;
  };

  int32 rows = 0, cols = 0;    ///< The shape of the matrix.
  std::vector<Entry> entries;  ///< The stored entries.
};

namespace internal {

/// Of a SparseMatrix.
template <class Sparse>
SparseEntries EntriesOf(const Sparse& matrix) {
  SparseEntries list{matrix.NumRows(), matrix.NumCols(), {}};
  list.entries.reserve(matrix.NumElements());
  for (int32 row = 0; row < list.rows; ++row) {
    const auto& pairs = matrix.Row(row);
    for (int32 n = 0; n < pairs.NumElements(); ++n)
      list.entries.push_back({row, pairs.Data()[n].first, pairs.Data()[n].second});
  }
  return list;
}

}  // namespace internal
}  // namespace kaldi
