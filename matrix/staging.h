// Moving data to another device: whole, or a block at a time so that no temporary is large.
#pragma once

#include <algorithm>

#include "matrix/views.h"

namespace kaldi::internal {

template <class T>
Storage<T> CopyOnDevice(const char* call, const Device& device, const Span<T>& source) {
  Storage<T> copy(call, device, source.rows, source.cols);
  copy.span.is_vector = source.is_vector;
  if (!source.Empty()) CopyBytes(device, *source.device, BytesToCopy(copy.span, source));
  return copy;
}

/// `source`, or a copy of it if it is not on the device of `target`. Neither is empty.
template <class T>
Storage<T> Beside(const char* call, const Layout& target, const Span<T>& source) {
  if (!AreSameDevice(target.device, source.device))
    return CopyOnDevice(call, *target.device, source);
  CheckSeparate(call, target, source);
  Storage<T> borrowed;
  borrowed.span = source;
  return borrowed;
}

/// Calls use(row, rows, col, cols) on blocks that cover `span`, in the order of its elements.
template <class T, class Use>
void ForEachSmallBlock(const Span<T>& span, const Use& use) {
  constexpr int32 kBlockElements = 1 << 20;
  for (int32 row = 0, rows = 0; row < span.rows && !span.Empty(); row += rows) {
    rows = std::clamp(kBlockElements / span.cols, 1, span.rows - row);
    for (int32 col = 0, cols = 0; col < span.cols; col += cols) {
      cols = std::min(kBlockElements, span.cols - col);
      use(row, rows, col, cols);
    }
  }
}

/// Calls use(a block of y, the matching block of x), with the second copied to y's device.
template <class Real, class Other, class Use>
void ForEachStagedBlock(const char* call, const Span<Real>& y, const Span<Other>& x,
                        MatrixTransposeType trans, const Use& use) {
  ForEachSmallBlock(x, [&](int32 row, int32 rows, int32 col, int32 cols) {
    use(trans == kTrans ? BlockOf(y, col, cols, row, rows) : BlockOf(y, row, rows, col, cols),
        CopyOnDevice(call, *y.device, BlockOf(x, row, rows, col, cols)).span);
  });
}

}  // namespace kaldi::internal
