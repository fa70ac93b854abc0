// Copies between devices, precisions and orientations.
#pragma once

#include <algorithm>
#include <type_traits>

#include "matrix/dense-members.h"
#include "matrix/ops/elementwise.h"
#include "matrix/ops/run.h"

namespace kaldi::internal {

template <class T>
Storage<T> CopyOnDevice(const char* call, const Device& device, const Span<T>& source) {
  Storage<T> copy(call, device, source.rows, source.cols);
  copy.span.is_vector = source.is_vector;
  CopyBytes(copy.span, source);
  return copy;
}

/// Calls use(a block of y, the matching block of x) with the second copied to y's device. Blocks
/// keep the temporary small.
template <class Real, class Other, class Use>
void ForEachStagedBlock(const char* call, const Span<Real>& y, const Span<Other>& x,
                        MatrixTransposeType trans, const Use& use) {
  constexpr int32 kBlockElements = 1 << 20;
  for (int32 row = 0, rows = 0; row < x.rows && !x.Empty(); row += rows) {
    rows = std::clamp(kBlockElements / x.cols, 1, x.rows - row);
    for (int32 col = 0, cols = 0; col < x.cols; col += cols) {
      cols = std::min(kBlockElements, x.cols - col);
      use(trans == kTrans ? BlockOf(y, col, cols, row, rows) : BlockOf(y, row, rows, col, cols),
          CopyOnDevice(call, *y.device, BlockOf(x, row, rows, col, cols)).span);
    }
  }
}

template <class Family, class Real, class Other>
void CopyElements(const char* call, const Span<Real>& y, const Span<Other>& x,
                  MatrixTransposeType trans) {
  CheckSameShape(call, y, {x, trans});
  if (y.Empty() || AreSameElements(y, {x, trans})) return;
  const auto convert = [&](const Span<Real>& to, const Span<Other>& from) {
    trans == kTrans
        ? MapOver<Family>({to, call}, op::Copy{}, Out<Real>(to), Transposed<Other>(from))
        : MapOver<Family>({to, call}, op::Copy{}, Out<Real>(to), In<Other>(from));
  };
  if (y.device->IsGpu() == x.device->IsGpu()) {
    CheckSeparate(call, y, {x, trans});
    return convert(y, x);
  }
  if constexpr (std::is_same_v<Real, Other>) {
    if (trans == kNoTrans) return CopyBytes(y, x);
  }
  ForEachStagedBlock(call, y, x, trans, convert);
}

template <class Family, class Real>
void CopyEither(const char* call, const Span<Real>& y, const EitherSpan& x,
                MatrixTransposeType trans) {
  std::visit([&](const auto& span) { CopyElements<Family>(call, y, span, trans); }, x);
}

}  // namespace kaldi::internal
