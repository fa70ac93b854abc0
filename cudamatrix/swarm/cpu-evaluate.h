// Evaluating an objective functor on the CPU.
#pragma once

#include <array>

#include "cudamatrix/swarm/ops/terms.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::swarm {

/// In the order that terms.h gives. It overwrites them.
template <class Total>
Total SumOfSlots(Total* slots, int lanes) {
  for (int lane = 0; lane < lanes; ++lane) slots[lane] = SumOfQuad(&slots[kQuad * lane]);
  for (int half = lanes / 2; half > 0; half /= 2) {
    for (int lane = 0; lane < half; ++lane) slots[lane] = slots[lane] + slots[lane + half];
  }
  return slots[0];
}

/// values[r] for the rows [begin, end), on this thread.
template <class Real, class Functor>
void EvaluateRows(const Functor& functor, const Span<Real>& points, int64 begin, int64 end,
                  Real* values) {
  using Total = TotalOf<Real, Functor>;
  cpu::RunSerially([&] {
    const Terms<Real, Functor> terms(functor, points.cols);
    const int32 width = kQuad * terms.Lanes();
    std::array<Total, kQuad * kMaxLanes> slots;
    for (int64 row = begin; row < end; ++row) {
      const Real* x = points.Row(row);
      std::fill_n(slots.begin(), width, Total{});
      for (int64 start = 0; start < terms.Count(); start += width) {
        const auto first = static_cast<int32>(start),
                   count = std::min(width, terms.Count() - first);
        CUMATRIX_INDEPENDENT_ITERATIONS
        for (int32 j = 0; j < count; ++j) slots[j] = slots[j] + terms.Of(x, first + j);
      }
      values[row] = terms.Finish(SumOfSlots(slots.data(), terms.Lanes()));
    }
  });
}

}  // namespace kaldi::internal::swarm
