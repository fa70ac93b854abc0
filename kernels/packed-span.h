#pragma once

#include "kernels/span.h"

namespace kaldi {

/// Which triangle of a full matrix a symmetric one takes.
enum SpCopyType { kTakeLower, kTakeUpper, kTakeMean, kTakeMeanAndCheck };

namespace internal {

/// The square matrix that a stored lower triangle stands for. kUpper is the transpose of kLower.
enum class PackedForm { kSymmetric, kLower, kUpper };

/// It owns nothing.
template <class T>
struct PackedSpan {
  Span<T> elements;  ///< The lower triangle by rows, as a vector.
  int32 rows;
  PackedForm form;

  /// The shape and device of the whole square. It has no data.
  Span<T> Square() const { return {nullptr, rows, rows, rows, elements.device}; }
};

}  // namespace internal
}  // namespace kaldi
