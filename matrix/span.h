#pragma once

#include "base/kaldi-types.h"

namespace kaldi::internal {

class Device;

struct Extent {
  int64 rows = 0, cols = 0;
};

struct Position {
  int64 row = 0, col = 0;
};

/// The elements of a matrix, or of a vector as one row. It owns nothing.
template <class T>
struct Span {
  T* data = nullptr;
  int32 rows = 0, cols = 0, stride = 0;
  const Device* device = nullptr;  ///< Null when there are no elements.
  bool is_vector = false;          ///< Changes only how messages describe it.

  int64 Size() const { return int64{rows} * cols; }
  bool Empty() const { return Size() == 0; }
  Extent Shape() const { return {rows, cols}; }
  T* Row(int64 row) const { return data + row * stride; }
};

}  // namespace kaldi::internal
