#pragma once

#include "kernels/span.h"

namespace kaldi {

/// How a symmetric matrix is made from a square one, X: from one triangle, or as `(X + X') / 2`.
/// `kTakeMeanAndCheck` also throws unless `X.IsSymmetric(0.01)`.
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
