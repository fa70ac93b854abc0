// Each step adds a column times a row to all of A. Steps wait until they can be added together, as
// a product of matrices, and meanwhile only the pivots' rows and columns are brought up to date.
// Every element still gets the same operations in the same order.
#include "matrix/cpu/elimination.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "matrix/cpu/quad.h"

namespace kaldi::internal::cpu {
namespace {

// An odd number of cache lines, so that a column spreads over all the sets of the cache.
int32 StrideFor(int64 side) { return static_cast<int32>(side < 64 ? side : RoundUp(side, 8) | 8); }

// More steps make the product quicker, and the pivots' rows and columns slower.
int64 DepthFor(int64 side) {
  return side <= 32 ? 4 : side <= 96 ? 8 : side <= 400 ? 16 : side <= 1500 ? 32 : 48;
}

// sums[r][q] += weight r of each step, times its quad q.
template <class Isa, int kRows, int kQuads>
void AddSteps(Quad<Isa> (&sums)[kRows][kQuads], const double* weights, const double* quads,
              int64 depth, int64 steps) {
  for (int64 step = 0; step < steps; ++step) {
    Quad<Isa> parts[kQuads];
    for (int q = 0; q < kQuads; ++q) parts[q] = Quad<Isa>(quads + (q * depth + step) * kQuad);
    for (int r = 0; r < kRows; ++r) {
      const Quad<Isa> weight(weights[step * kQuad + r]);
      for (int q = 0; q < kQuads; ++q) sums[r][q].AddProduct(weight, parts[q]);
    }
  }
}

template <class Isa, int kRows, int kQuads>
void AddStepsToTile(double* tile, int64 stride, const double* weights, const double* quads,
                    int64 depth, int64 steps) {
  Quad<Isa> sums[kRows][kQuads];
  for (int r = 0; r < kRows; ++r) {
    for (int q = 0; q < kQuads; ++q) sums[r][q] = Quad<Isa>(tile + r * stride + q * kQuad);
  }
  AddSteps(sums, weights, quads, depth, steps);
  for (int r = 0; r < kRows; ++r) {
    for (int q = 0; q < kQuads; ++q) sums[r][q].Store(tile + r * stride + q * kQuad);
  }
}

}  // namespace

Elimination::Elimination(const char* call, int32 rows)
    : side_(RoundUp(rows, kQuad)),
      depth_(DepthFor(side_)),
      a_{nullptr, rows, rows, StrideFor(side_), &CpuDevice()},
      scratch_(call, {side_ + 2 * depth_ + 2, a_.stride}) {
  a_.data = scratch_.Data();
  left_ = a_.Row(side_);
  right_ = a_.Row(side_ + depth_);
  pivots_ = a_.Row(side_ + 2 * depth_);
  order_ = reinterpret_cast<int32*>(pivots_ + a_.stride);
  std::fill(a_.data, pivots_, 0);
}

int Elimination::Invert() {
  return WithQuads([this]<class Isa>(Isa /*isa*/) { return Eliminate<Isa, false>(); });
}

int Elimination::InvertLower() {
  return WithQuads([this]<class Isa>(Isa /*isa*/) { return Eliminate<Isa, true>(); });
}

template <class Isa, bool kIsLower>
int Elimination::Eliminate() {
  std::iota(order_, order_ + a_.rows, 0);
  int sign = 1;
  for (int64 first = 0; first < a_.rows; first += depth_) {
    const int64 steps = std::min(depth_, a_.rows - first);
    for (int64 step = 0; step < steps; ++step) {
      if (!TakeStep<Isa, kIsLower>(first + step, step, &sign)) return 0;
    }
    CatchUp(kIsLower ? first : 0, kIsLower ? RoundUp(first + steps, kQuad) : side_, steps);
  }
  if (!kIsLower) UndoExchanges();
  return sign;
}

// A triangle's pivots are on its diagonal, and its steps reach only below and to the left of them.
template <class Isa, bool kIsLower>
bool Elimination::TakeStep(int64 row, int64 waiting, int* sign) {
  const int64 stride = a_.stride, depth = depth_, side = side_;
  const int64 top = kIsLower ? (row - waiting) / kQuad : 0;
  const int64 width = kIsLower ? row / kQuad + 1 : side / kQuad;
  double *const a = a_.data, *const left = left_, *const right = right_;
  const auto steps_of = [depth](double* factor, int64 line) {
    return factor + (line & -kQuad) * depth + (line & (kQuad - 1));
  };

  double* const pivot_row = a + row * stride;
  double* const of_row = steps_of(left, row);
  ForEachBlock<8>(0, width, [&](int64 q, auto quads) {
    AddStepsToTile<Isa, 1, quads>(pivot_row + q * kQuad, 0, of_row, right + q * depth * kQuad,
                                  depth, waiting);
  });

  if (!kIsLower) {
    int64 best = row;
    double largest = std::abs(pivot_row[order_[row]]);
    for (int64 i = row + 1; i < a_.rows; ++i) {
      const double size = std::abs(pivot_row[order_[i]]);
      best = size > largest ? i : best;
      largest = std::max(largest, size);
    }
    std::swap(order_[row], order_[best]);
    *sign = best == row ? *sign : -*sign;
  }
  const int64 col = order_[row];
  const double pivot = pivots_[row] = pivot_row[col];
  if (pivot == 0 || !std::isfinite(pivot)) return false;

  // The row and the column move into the step. What waited for them has now been added.
  double* const of_col = steps_of(right, col);
  ForEachBlock<8>(top, side / kQuad, [&](int64 first, auto quads) {
    Quad<Isa> sums[1][quads];
    double* x = a + first * kQuad * stride + col;
    for (int q = 0; q < quads; ++q) {
      sums[0][q] = Quad<Isa>(x, stride);
      for (int i = 0; i < kQuad; ++i, x += stride) *x = 0;
    }
    double* const steps = left + first * depth * kQuad;
    if (!kIsLower) AddSteps(sums, of_col, steps, depth, waiting);
    for (int q = 0; q < quads; ++q) sums[0][q].Store(steps + (q * depth + waiting) * kQuad);
  });
  for (int64 q = 0; q < width; ++q) {
    Quad<Isa> part(pivot_row + q * kQuad);
    part.at /= -pivot;
    part.Store(right + (q * depth + waiting) * kQuad);
    Quad<Isa>().Store(pivot_row + q * kQuad);
  }
  for (int64 step = 0; step < waiting; ++step) of_row[step * kQuad] = of_col[step * kQuad] = 0;
  of_row[waiting * kQuad] = 1;
  of_col[waiting * kQuad] = 1 / pivot;
  return true;
}

[[gnu::noinline]] void Elimination::CatchUp(int64 first_row, int64 cols, int64 waiting) {
  // A task's strip of right stays in the cache while its rows go by.
  constexpr int64 kBandRows = 64, kStripCols = 768;
  constexpr int64 kMinParallelProducts = int64{1} << 21;
  const int64 rows = side_ - first_row;
  if (cols <= kStripCols && rows * cols * waiting < kMinParallelProducts) {
    return CatchUpBlock({first_row, 0}, {rows, cols}, waiting);
  }
  const int64 bands = DivideRoundingUp(rows, kBandRows);
  ParallelFor(bands * DivideRoundingUp(cols, kStripCols), [&](int64 index) {
    const Position corner{first_row + index % bands * kBandRows, index / bands * kStripCols};
    CatchUpBlock(corner,
                 {std::min(kBandRows, side_ - corner.row), std::min(kStripCols, cols - corner.col)},
                 waiting);
  });
}

void Elimination::CatchUpBlock(Position corner, Extent block, int64 waiting) {
  WithQuads([&]<class Isa>(Isa /*isa*/) {
    const int64 stride = a_.stride, depth = depth_, steps = waiting, width = block.cols / kQuad;
    const double* const right = right_ + corner.col * depth;
    for (int64 row = corner.row; row < corner.row + block.rows; row += kQuad) {
      double* const tiles = a_.Row(row) + corner.col;
      const double* const left = left_ + row * depth;
      // The next rows are fetched meanwhile, since a tile must be loaded before its work starts.
      const double* const next = row + kQuad < side_ ? tiles + kQuad * stride : tiles;
      ForEachBlock<3>(0, width, [&](int64 q, auto quads) {
        for (int r = 0; r < kQuad; ++r) {
          __builtin_prefetch(next + r * stride + q * kQuad, 1, 2);
          __builtin_prefetch(next + r * stride + (q + 2) * kQuad, 1, 2);
        }
        AddStepsToTile<Isa, kQuad, quads>(tiles + q * kQuad, stride, left,
                                          right + q * depth * kQuad, depth, steps);
      });
    }
  });
}

// Element (r, order[c]) belongs at (order[r], c).
void Elimination::UndoExchanges() {
  double* const spare = left_;
  for (int64 r = 0; r < a_.rows; ++r) {
    double* const row = a_.Row(r);
    std::copy_n(row, a_.cols, spare);
    for (int64 c = 0; c < a_.cols; ++c) row[c] = spare[order_[c]];
  }
  for (int64 r = 0; r < a_.rows; ++r) {
    for (int32& place = order_[r]; place != r; std::swap(place, order_[place])) {
      std::swap_ranges(a_.Row(r), a_.Row(r) + side_, a_.Row(place));
    }
  }
}

}  // namespace kaldi::internal::cpu
