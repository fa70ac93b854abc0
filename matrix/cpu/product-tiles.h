// The inner loops of the repeatable product: panels are packed, and tiles are summed in registers.
// Each lane is one element's sum, so the instruction set and the cuts change no bit.
#pragma once

#include <algorithm>
#include <cstring>

#include "kernels/ops/ordered-product.h"
#include "matrix/cpu/quad.h"

namespace kaldi::internal::cpu {

template <class Real>
struct Register {
  static constexpr int kLanes = sizeof(QuadLanes) / sizeof(Real), kHalf = kLanes / 2;
  using Lanes [[gnu::vector_size(sizeof(QuadLanes))]] = Real;
  using Half [[gnu::vector_size(sizeof(QuadLanes) / 2)]] = Real;
};

/// The sums of a tile take twelve of the sixteen registers.
constexpr int kTileRows = 6;
template <class Real>
constexpr int kTileCols = 2 * Register<Real>::kLanes;

/// The rows of a left factor, or the columns of a right one. One of the steps is 1.
template <class Real>
struct FactorLines {
  const Real* data;
  int64 line_step, inner_step;

  FactorLines From(int64 line, int64 inner) const {
    return {data + line * line_step + inner * inner_step, line_step, inner_step};
  }
};

template <class Real>
void AddScaledLanes(AnyCpu /*isa*/, typename Register<Real>::Lanes& y, const Real* weight,
                    const typename Register<Real>::Lanes& x) {
  for (int i = 0; i < Register<Real>::kLanes; ++i) y[i] = portable::Fma(*weight, x[i], y[i]);
}

/// The other lanes get 0, and their memory is not read.
template <class Real>
void CopyFirstLanes(AnyCpu /*isa*/, Real* to, const Real* from, int64 count) {
  for (int i = 0; i < Register<Real>::kLanes; ++i) to[i] = i < count ? from[i] : 0;
}

#ifdef __x86_64__
template <class Real>
[[CUMATRIX_TARGET_AVX2]] void CopyFirstLanes(Avx2 /*isa*/, Real* to, const Real* from,
                                             int64 count) {
  const __m256i words = _mm256_set1_epi32(static_cast<int>(count * sizeof(Real) / sizeof(float)));
  const __m256i mask = _mm256_cmpgt_epi32(words, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  _mm256_storeu_ps(reinterpret_cast<float*>(to),
                   _mm256_maskload_ps(reinterpret_cast<const float*>(from), mask));
}

[[CUMATRIX_TARGET_AVX2]] inline void AddScaledLanes(Avx2 /*isa*/, Register<float>::Lanes& y,
                                                    const float* weight,
                                                    const Register<float>::Lanes& x) {
  y = _mm256_fmadd_ps(_mm256_set1_ps(*weight), x, y);
}
[[CUMATRIX_TARGET_AVX2]] inline void AddScaledLanes(Avx2 /*isa*/, Register<double>::Lanes& y,
                                                    const double* weight,
                                                    const Register<double>::Lanes& x) {
  y = _mm256_fmadd_pd(_mm256_set1_pd(*weight), x, y);
}
#endif

/// Transposes a register's worth of lines by half as many steps. Line `last` stands in for any
/// after it.
template <class Real, int kPanelCols = kTileCols<Real>>
void PackTransposed(const Real* lines, int64 line_step, int64 last, Real* panel) {
  constexpr int kHalf = Register<Real>::kHalf;
  typename Register<Real>::Lanes x[kHalf];
  for (int i = 0; i < kHalf; ++i) {
    typename Register<Real>::Half low, high;
    std::memcpy(&low, lines + std::min<int64>(i, last) * line_step, sizeof low);
    std::memcpy(&high, lines + std::min<int64>(i + kHalf, last) * line_step, sizeof high);
    if constexpr (portable::kIsFloat<Real>) {
      x[i] = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
    } else {
      x[i] = __builtin_shufflevector(low, high, 0, 1, 2, 3);
    }
  }
  const auto store = [panel](int step, const auto& lanes) {
    std::memcpy(panel + step * kPanelCols, &lanes, sizeof lanes);
  };
  if constexpr (portable::kIsFloat<Real>) {
    const auto a = __builtin_shufflevector(x[0], x[1], 0, 8, 1, 9, 4, 12, 5, 13);
    const auto b = __builtin_shufflevector(x[2], x[3], 0, 8, 1, 9, 4, 12, 5, 13);
    const auto c = __builtin_shufflevector(x[0], x[1], 2, 10, 3, 11, 6, 14, 7, 15);
    const auto d = __builtin_shufflevector(x[2], x[3], 2, 10, 3, 11, 6, 14, 7, 15);
    store(0, __builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13));
    store(1, __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15));
    store(2, __builtin_shufflevector(c, d, 0, 1, 8, 9, 4, 5, 12, 13));
    store(3, __builtin_shufflevector(c, d, 2, 3, 10, 11, 6, 7, 14, 15));
  } else {
    store(0, __builtin_shufflevector(x[0], x[1], 0, 4, 2, 6));
    store(1, __builtin_shufflevector(x[0], x[1], 1, 5, 3, 7));
  }
}

// In these, element `step` of line l goes to (l / kWidth * depth + step) * kWidth + l % kWidth.

/// For lines that lie side by side in memory. copy_rest(to, from, count) serves the last panel.
template <int kWidth, class Real, class CopyRest>
void PackAdjacentLines(FactorLines<Real> x, int64 lines, int64 depth, Real* panels,
                       const CopyRest& copy_rest) {
  // A few rows of memory at a time, so that both reads and writes come in runs.
  constexpr int64 kSteps = 8;
  const int64 whole = lines / kWidth * kWidth;
  for (int64 first = 0; first < depth && whole > 0; first += kSteps) {
    const int64 last = std::min(depth, first + kSteps);
    for (int64 line = 0; line < whole; line += kWidth) {
      for (int64 step = first; step < last; ++step) {
        const Real* const from = x.data + step * x.inner_step + line;
        __builtin_prefetch(from + kSteps * x.inner_step);
        std::memcpy(panels + line * depth + step * kWidth, from, kWidth * sizeof(Real));
      }
    }
  }
  for (int64 step = 0; step < depth && whole < lines; ++step)
    copy_rest(panels + whole * depth + step * kWidth, x.From(whole, step).data, lines - whole);
}

template <class Real>
void PackRows(FactorLines<Real> a, int64 rows, int64 depth, Real* panels) {
  PackAdjacentLines<kTileRows>(a, rows, depth, panels, [](Real* to, const Real* from, int64 count) {
    for (int i = 0; i < kTileRows - 1; ++i) to[i] = from[std::min<int64>(i, count - 1)];
  });
}

/// A register that has any of the columns is filled up.
template <class Isa, class Real>
void PackCols(FactorLines<Real> b, int64 cols, int64 depth, Real* panels) {
  constexpr int kLanes = Register<Real>::kLanes, kHalf = Register<Real>::kHalf;
  constexpr int kWidth = kTileCols<Real>;
  if (b.inner_step != 1) {
    const auto copy_rest = [](Real* to, const Real* from, int64 count) {
      CopyFirstLanes(Isa{}, to, from, count);
      if (count > kLanes) CopyFirstLanes(Isa{}, to + kLanes, from + kLanes, count - kLanes);
    };
    return PackAdjacentLines<kWidth>(b, cols, depth, panels, copy_rest);
  }
  for (int64 col = 0; col < cols; col += kLanes) {
    const Real* const from = b.From(col, 0).data;
    Real* const to = panels + (col - col % kWidth) * depth + col % kWidth;
    const int64 last = cols - 1 - col;
    int64 step = 0;
    for (; step + kHalf <= depth; step += kHalf)
      PackTransposed(from + step, b.line_step, last, to + step * kWidth);
    for (; step < depth; ++step) {
      for (int64 i = 0; i < kLanes; ++i)
        to[step * kWidth + i] = from[std::min(i, last) * b.line_step + step];
    }
  }
}

/// The sums over one block, for kRows lines of `a` and the first kRegisters of a panel.
template <class Isa, int kRows, int kRegisters, class Real>
void SumTile(FactorLines<Real> a, const Real* panel, int64 depth,
             Real (&sums)[kTileRows][kTileCols<Real>]) {
  using Lanes = typename Register<Real>::Lanes;
  constexpr int kLanes = Register<Real>::kLanes;
  Lanes held[kRows][kRegisters] = {};
#pragma GCC unroll 4
  for (int64 step = 0; step < depth; ++step, panel += kTileCols<Real>, a.data += a.inner_step) {
    Lanes b[kRegisters];
#pragma GCC unroll 2
    for (int i = 0; i < kRegisters; ++i) b[i] = reinterpret_cast<const Lanes*>(panel)[i];
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 2
      for (int i = 0; i < kRegisters; ++i)
        AddScaledLanes(Isa{}, held[r][i], a.data + r * a.line_step, b[i]);
    }
  }
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 2
    for (int i = 0; i < kRegisters; ++i)
      *reinterpret_cast<Lanes*>(&sums[r][i * kLanes]) = held[r][i];
  }
}

}  // namespace kaldi::internal::cpu
