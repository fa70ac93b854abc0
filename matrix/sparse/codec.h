// The three formats of compressed matrices. Their rounding is part of the format.
#pragma once

#include <vector>

#include "kernels/span.h"

namespace kaldi::internal {

enum class CodeFormat {
  kQuartiles,  ///< "CM": four 16-bit knots for each column, then bytes by column.
  kTwoBytes,   ///< "CM2": 16-bit steps, by row.
  kOneByte     ///< "CM3": 8-bit steps, by row.
};

/// As in a file. Steps and knots divide [min, min + range] equally.
struct CodeHeader {
  float min = 0, range = 0;
  int32 rows = 0, cols = 0;
};

/// A vector with this does not clear the elements that it adds.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  template <class U>
  struct rebind {  // NOLINT(readability-identifier-naming)
    using other = UnsetAllocator<U>;
  };
  template <class U>
  void construct(U* place) {
    new (place) U;
  }
};

struct Codes {
  using Bytes = std::vector<uint8, UnsetAllocator<uint8>>;

  CodeFormat format = CodeFormat::kQuartiles;
  CodeHeader header;
  Bytes bytes;
};

int64 CodeBytes(CodeFormat format, Extent shape);

/// `x` is in host memory, and has no NaN.
template <class Real>
Codes Encode(const Span<Real>& x, CodeFormat format, float min, float range);

/// Fills `y`, in host memory, from the block of its shape at `corner`.
template <class Real>
void Decode(const Codes& codes, Position corner, const Span<Real>& y);

/// The block at `corner`. Rows outside the matrix repeat its first or last.
Codes CodesOfBlock(const Codes& codes, Position corner, int32 rows, int32 cols);

}  // namespace kaldi::internal
