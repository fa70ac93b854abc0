#include <array>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/repeatable.h"
#include "kernels/ops/running-sums.h"
#include "matrix/cpu/reduce.h"
#include "matrix/sequences.h"

namespace kaldi::internal {
namespace {

constexpr int64 kStripCols = 256;

/// Calls sum(left, width) on each strip of columns.
template <class Sum>
void ForEachStrip(Extent extent, const Sum& sum) {
  cpu::ForEachRow(
      {DivideRoundingUp(extent.cols, kStripCols), std::min(kStripCols, extent.cols) * extent.rows},
      [&](int64 n) { sum(n * kStripCols, std::min(kStripCols, extent.cols - n * kStripCols)); });
}

/// The running sums of bands' totals, for up to kWidth lists. They are in bands themselves.
template <int32 kBand, int64 kWidth, int64 kBandsToCome = INT32_MAX / kBand>
struct BandStarts {
  using Sums = std::array<double, kWidth>;

  /// Takes the totals of a band, and leaves in their place what the next one starts from.
  void Pass(Sums& carried, int64 width) {
    for (int64 i = 0; i < width; ++i) {
      totals[i] += carried[i];
      carried[i] = sums[i] += carried[i];
    }
    if constexpr (kBandsToCome >= kBand) {
      if (++count < kBand) return;
      above.Pass(totals, width);
      sums = std::exchange(totals, {});
      count = 0;
    }
  }

  Sums sums{}, totals{};
  int32 count = 0;
  std::conditional_t<kBandsToCome >= kBand, BandStarts<kBand, kWidth, kBandsToCome / kBand>,
                     std::monostate>
      above{};
};

/// The nth term of list i is from[n * from_step + i].
template <int32 kBand, int64 kWidth, class Real>
void SumListsInBands(int64 length, int64 width, Real* to, int64 to_step, const Real* from,
                     int64 from_step) {
  BandStarts<kBand, kWidth> starts;
  std::array<double, kWidth> sums{}, totals{};
  const auto add = [&](int64 n) {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = 0; i < width; ++i) {
      const double term = from[n * from_step + i];
      totals[i] += term;
      to[n * to_step + i] = static_cast<Real>(sums[i] += term);
    }
  };
  int64 n = 0;
  for (; n + kBand < length; n += kBand) {
    for (int64 k = 0; k < kBand; ++k) add(n + k);
    starts.Pass(totals, width);
    sums = std::exchange(totals, {});
  }
  for (; n < length; ++n) add(n);
}

}  // namespace

template <class Real>
void SumAlongRows(Cpu /*backend*/, const Span<Real>& y, const Span<Real>& x) {
  if (CuRepeatable::IsOn()) {
    return cpu::ForEachRow(x.Shape(), [&](int64 row) {
      SumListsInBands<ordered::kRowBand, 1>(x.cols, 1, y.Row(row), 1, x.Row(row), 1);
    });
  }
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
  if (CuRepeatable::IsOn()) {
    return ForEachStrip(x.Shape(), [&](int64 left, int64 width) {
      SumListsInBands<ordered::kColumnBand, kStripCols>(x.rows, width, y.data + left, y.stride,
                                                        x.data + left, x.stride);
    });
  }
  ForEachStrip(x.Shape(), [&](int64 left, int64 width) {
    std::array<double, kStripCols> sums{};
    for (int64 row = 0; row < x.rows; ++row) {
      const Real* const from = x.Row(row) + left;
      Real* const to = y.Row(row) + left;
      CUMATRIX_INDEPENDENT_ITERATIONS
      for (int64 i = 0; i < width; ++i) to[i] = static_cast<Real>(sums[i] += from[i]);
    }
  });
}

CUMATRIX_COMPILE_RUNNING_SUMS(Cpu, float)
CUMATRIX_COMPILE_RUNNING_SUMS(Cpu, double)

}  // namespace kaldi::internal
