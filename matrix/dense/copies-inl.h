// Copies between devices, precisions and orientations.
#pragma once

#include <type_traits>

#include "kernels/ops/elementwise.h"
#include "matrix/dense-members.h"
#include "matrix/run.h"
#include "matrix/staging.h"

namespace kaldi::internal {

template <class Traits, class Real, class Other>
void CopyElements(const char* call, const Span<Real>& y, const Span<Other>& x,
                  MatrixTransposeType trans) {
  CheckSameShape(call, y, {x, trans});
  if (y.Empty() || AreSameElements(y, {x, trans})) return;
  const auto convert = [&](const Span<Real>& to, const Span<Other>& from) {
    if (trans == kTrans && (from.rows == 1 || to.rows == 1)) {
      // Turning a single line moves nothing, and would leave the tiles nearly empty.
      const auto column = [](const auto& line) { return line.rows == 1 ? AsColumn(line) : line; };
      return MapOver<Traits>({column(to), call}, op::Copy{}, Out<Real>(column(to)),
                             In<Other>(column(from)));
    }
    trans == kTrans
        ? MapOver<Traits>({to, call}, op::Copy{}, Out<Real>(to), Transposed<Other>(from))
        : MapOver<Traits>({to, call}, op::Copy{}, Out<Real>(to), In<Other>(from));
  };
  if (AreSameDevice(y.device, x.device)) {
    CheckSeparate(call, y, {x, trans});
    return convert(y, x);
  }
  if constexpr (std::is_same_v<Real, Other>) {
    if (trans == kNoTrans) return CopyBytes(y, x);
  }
  ForEachStagedBlock(call, y, x, trans, convert);
}

template <class Traits, class Real>
void CopyEither(const char* call, const Span<Real>& y, const EitherSpan& x,
                MatrixTransposeType trans) {
  std::visit([&](const auto& span) { CopyElements<Traits>(call, y, span, trans); }, x);
}

}  // namespace kaldi::internal
