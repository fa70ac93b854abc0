#include <array>

#include "matrix/cpu/reduce.h"
#include "matrix/sequences.h"

namespace kaldi::internal {

template <class Real>
void SumAlongRows(Cpu /*backend*/, const Span<Real>& y, const Span<Real>& x) {
  cpu::ForEachRow(x.Shape(), [&](int64 row) {
    const Real* const from = x.Row(row);
    Real* const to = y.Row(row);
    double sum = 0;
    int64 col = 0;
    // Pairs halve the additions that must wait for each other.
    for (const int64 last = x.cols - 1; col < last; col += 2) {
      const double first = from[col], pair = first + from[col + 1];
      to[col] = static_cast<Real>(sum + first);
      to[col + 1] = static_cast<Real>(sum += pair);
    }
    if (col < x.cols) to[col] = static_cast<Real>(sum + from[col]);
  });
}

template <class Real>
void SumDownColumns(Cpu /*backend*/, const Span<Real>& y, const Span<Real>& x) {
  constexpr int64 kStripCols = 256;
  const auto sum_strip = [&](int64 strip) {
    const int64 left = strip * kStripCols, width = std::min(kStripCols, x.cols - left);
    std::array<double, kStripCols> sums{};
    for (int64 row = 0; row < x.rows; ++row) {
      const Real* const from = x.Row(row) + left;
      Real* const to = y.Row(row) + left;
      CUMATRIX_INDEPENDENT_ITERATIONS
      for (int64 i = 0; i < width; ++i) to[i] = static_cast<Real>(sums[i] += from[i]);
    }
  };
  const int64 widest = std::min<int64>(kStripCols, x.cols);
  cpu::ForEachRow({DivideRoundingUp(x.cols, kStripCols), widest * x.rows}, sum_strip);
}

CUMATRIX_COMPILE_RUNNING_SUMS(Cpu, float)
CUMATRIX_COMPILE_RUNNING_SUMS(Cpu, double)

}  // namespace kaldi::internal
