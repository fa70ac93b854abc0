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

/// The host defines it, in matrix/checks.cc.
[[noreturn]] void ThrowRowsShared(int32 cols, int32 stride);
/// No element is in two rows, as can happen in a view of a pointer.
template <class T>
const Span<T>& WithOwnRows(const Span<T>& span) {
  if (span.rows > 1 && span.stride < span.cols && span.data != nullptr)
    ThrowRowsShared(span.cols, span.stride);
  return span;
}

}  // namespace kaldi::internal
