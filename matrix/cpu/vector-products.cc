#include "matrix/cpu/vector-products.h"

#include <algorithm>
#include <cstring>

#include "matrix/cpu/quad.h"
#include "matrix/cpu/reduce.h"

namespace kaldi::internal {
namespace cpu {
namespace {

/// This many products take about as long as one element of a Map, which decides when threads pay.
constexpr int64 kProductsPerElement = 4;

// The next three make totals[r] = row r times v, and all rows share the loads of v.

template <int kRows, class Real, class Other>
void DotRowsInOneLane(const Real* rows, int64 stride, const Other* v, int64 length,
                      double* totals) {
  double sums[kRows] = {};
  for (int64 c = 0; c < length; ++c) {
    for (int r = 0; r < kRows; ++r) sums[r] = op::Dot::Add(sums[r], rows[r * stride + c], v[c]);
  }
  for (int r = 0; r < kRows; ++r) totals[r] = sums[r];
}

// For one segment of a repeatable total, whose lanes are kSums quads.
template <class Isa, int kRows, int kSums, class Real, class Other>
void DotRowsInOrder(const Real* rows, int64 stride, const Other* v, int64 length, double* totals) {
  Quad<Isa> sums[kSums][kRows];
  const auto add_quad = [&](int sum, const auto& quad_of) {
    const Quad<Isa> part = quad_of(v, 0.0);
    for (int r = 0; r < kRows; ++r) sums[sum][r].AddProduct(quad_of(rows + r * stride, -0.0), part);
  };
  const auto whole = [](int64 c) {
    return [c](const auto* run, double /*padding*/) { return Quad<Isa>(run + c); };
  };
  int64 c = 0;
  for (; c + kSums * kQuad <= length; c += kSums * kQuad) {
    for (int sum = 0; sum < kSums; ++sum) add_quad(sum, whole(c + sum * kQuad));
  }
  CUMATRIX_UNROLL
  for (int sum = 0; sum < kSums; ++sum, c += kQuad) {
    if (c + kQuad <= length) {
      add_quad(sum, whole(c));
    } else if (c < length) {  // The padding's product is -0, which changes no total.
      add_quad(sum, [&](const auto* run, double padding) {
        return Quad<Isa>::Padded(run + c, length - c, padding);
      });
    }
  }
  CUMATRIX_UNROLL
  for (int r = 0; r < kRows; ++r) {
    CUMATRIX_UNROLL
    for (int half = kSums / 2; half > 0; half /= 2) {
      for (int sum = 0; sum < half; ++sum) sums[sum][r].Add(sums[sum + half][r]);
    }
    totals[r] = sums[0][r].Total();
  }
}

// Each row is summed in kSums quads, so that no addition waits for another.
template <class Isa, int kRows, int kSums, class Real, class Other>
void DotRows(const Real* rows, int64 stride, const Other* v, int64 length, double* totals) {
  if (length < kQuad) return DotRowsInOneLane<kRows>(rows, stride, v, length, totals);
  Quad<Isa> sums[kSums][kRows];
  const auto add_quad = [&](int sum, int64 c) {
    const Quad<Isa> part(v + c);
    for (int r = 0; r < kRows; ++r) sums[sum][r].AddProduct(Quad<Isa>(rows + r * stride + c), part);
  };
  int64 c = 0;
  if (length >= kSums * kQuad) {
    for (; c + kSums * kQuad <= length; c += kSums * kQuad) {
      for (int sum = 0; sum < kSums; ++sum) add_quad(sum, c + sum * kQuad);
    }
    for (int r = 0; r < kRows; ++r) {
      for (int sum = 1; sum < kSums; ++sum) sums[0][r].Add(sums[sum][r]);
    }
  }
  for (int i = 1; i < kSums && c + kQuad <= length; ++i, c += kQuad) add_quad(0, c);
  if (c < length) {
    const auto part = Quad<Isa>::Remainder(v, length);
    for (int r = 0; r < kRows; ++r) {
      sums[0][r].AddProduct(Quad<Isa>::Remainder(rows + r * stride, length), part);
    }
  }
  for (int r = 0; r < kRows; ++r) totals[r] = sums[0][r].Total();
}

template <class Isa, class Real, class Other>
void DotBatch(const Real* top, int64 stride, Extent batch, const Other* v, double* totals) {
  const auto dot_rows = [&]<int kSums>() {
    ForEachBlock<8 / kSums>(0, batch.rows, [&](int64 r, auto rows) {
      DotRows<Isa, rows, kSums>(top + r * stride, stride, v, batch.cols, totals + r);
    });
  };
  // The choice is by length alone, so that equal rows get equal totals.
  batch.cols <= 512 ? dot_rows.template operator()<1>() : dot_rows.template operator()<2>();
}

template <class Isa, class Real, class Other>
void DotBatchInOrder(const Real* top, int64 stride, Extent batch, const Other* v, double* totals) {
  const auto dot_rows = [&]<int kLanes>() {
    ForEachBlock<std::min(8, ordered::kMostLanes / kLanes)>(0, batch.rows, [&](int64 r, auto rows) {
      if constexpr (kLanes == 1) {
        DotRowsInOneLane<rows>(top + r * stride, stride, v, batch.cols, totals + r);
      } else {
        DotRowsInOrder<Isa, rows, kLanes / kQuad>(top + r * stride, stride, v, batch.cols,
                                                  totals + r);
      }
    });
  };
  constexpr int64 kSegment = ordered::kSegment<In<Real>>;
  if (batch.cols <= kSegment) return WithLanesOf(batch.cols, dot_rows);
  ForEachBlock<4>(0, batch.rows, [&](int64 r, auto rows) {
    double room[kMostPairLevels * rows];
    const auto dot_segment = [&](int64 n, double* sums) {
      const int64 first = n * kSegment;
      DotRowsInOrder<Isa, rows, ordered::kMostLanes / kQuad>(
          top + r * stride + first, stride, v + first, std::min(kSegment, batch.cols - first),
          sums);
    };
    MergeInPairs(DivideRoundingUp(batch.cols, kSegment), rows, room, op::Dot{}, dot_segment);
    for (int i = 0; i < rows; ++i) totals[r + i] = op::Dot::Merge(room[i], op::Dot::Start());
  });
}

template <bool kInOrder, class Real, class Other>
[[gnu::noinline]] void MultiplyRows(const Span<Real>& m, int64 begin, int64 end, const Other* v,
                                    const op::BlendTotal<Real>& sink) {
  WithQuads([&]<class Isa>(Isa /*isa*/) {
    constexpr int64 kBatch = 64;
    for (int64 first = begin; first < end; first += kBatch) {
      const Extent batch{std::min(kBatch, end - first), m.cols};
      double totals[kBatch];
      if constexpr (kInOrder) {
        DotBatchInOrder<Isa>(m.Row(first), m.stride, batch, v, totals);
      } else {
        DotBatch<Isa>(m.Row(first), m.stride, batch, v, totals);
      }
      SinkTotals(sink, first, batch.rows, totals);
    }
  });
}

template <class Real, class Other>
void MultiplyRowsInTasks(const Span<Real>& m, const Other* v, const op::BlendTotal<Real>& sink) {
  const auto multiply =
      CuRepeatable::IsOn() ? MultiplyRows<true, Real, Other> : MultiplyRows<false, Real, Other>;
  if (m.Size() < kProductsPerElement * kMinParallelElements) return multiply(m, 0, m.rows, v, sink);
  const int64 step = RoundUp(DivideRoundingUp(kChunkElements, m.cols), 4);
  ParallelFor(DivideRoundingUp(m.rows, step), [&](int64 index) {
    multiply(m, index * step, std::min<int64>(m.rows, (index + 1) * step), v, sink);
  });
}

template <class Real>
void MultiplyEachRow(const Span<Real>& m, const Span<Real>& v, const op::BlendTotal<Real>& sink) {
  // Rows that are few and long are shared out within, and not between them.
  if (m.cols >= kProductsPerElement * kMinParallelElements && m.rows < 16) {
    for (int64 r = 0; r < m.rows; ++r) {
      sink(r, DotProduct(Cpu{}, Span<Real>{m.Row(r), 1, m.cols, m.cols}, v));
    }
    return;
  }
  if constexpr (std::is_same_v<Real, float>) {
    // Conversions are what limits floats, so those of v are done once where that pays.
    constexpr int64 kMostWidened = 2048;
    if (m.rows >= 32 && m.cols <= kMostWidened) {
      alignas(64) double wide[kMostWidened];
      RunSerially([&] { std::copy_n(v.data, v.cols, wide); });
      return MultiplyRowsInTasks(m, wide, sink);
    }
  }
  MultiplyRowsInTasks(m, v.data, sink);
}

// totals[c] += column c times the weights, for kQuads quads. The last may overlap the one before.
template <class Isa, int kQuads, class Real>
void DotQuadsDown(const Real* row, int64 stride, Extent block, const double* weights,
                  double* totals) {
  const auto place = [&](int q) { return q + 1 < kQuads ? q * kQuad : block.cols - kQuad; };
  Quad<Isa> sums[kQuads];
  for (int q = 0; q < kQuads; ++q) sums[q] = Quad<Isa>(totals + place(q));
  for (int64 r = 0; r < block.rows; ++r, row += stride) {
    const Quad<Isa> weight(weights[r]);
    for (int q = 0; q < kQuads; ++q) sums[q].AddProduct(Quad<Isa>(row + place(q)), weight);
  }
  for (int q = 0; q < kQuads; ++q) sums[q].Store(totals + place(q));
}

// The same for any width. Each column is summed from the top down.
template <class Isa, class Real>
void DotColumns(const Real* top, int64 stride, Extent block, const Real* v, double* totals) {
  const int64 cols = block.cols;
  if (cols < kQuad) {
    return WithConstant<kQuad - 1>(cols, [&](auto count) {
      double sums[count];
      for (int c = 0; c < count; ++c) sums[c] = totals[c];
      for (int64 r = 0; r < block.rows; ++r) {
        for (int c = 0; c < count; ++c) sums[c] = op::Dot::Add(sums[c], top[r * stride + c], v[r]);
      }
      for (int c = 0; c < count; ++c) totals[c] = sums[c];
    });
  }
  // The CPU fetches ahead along only a few rows at once, which matters if they are long.
  constexpr int64 kMostRows = 64, kQuadsAtOnce = 8, kMostQuads = 12;
  const int64 band_rows = stride * sizeof(Real) <= 512 ? kMostRows : 8;
  for (int64 first = 0; first < block.rows; first += band_rows) {
    const int64 rows = std::min(band_rows, block.rows - first);
    const Real* const band = top + first * stride;
    double weights[kMostRows];
    for (int64 r = 0; r < rows; ++r) weights[r] = v[first + r];
    int64 c = 0;
    for (; cols - c > kMostQuads * kQuad; c += kQuadsAtOnce * kQuad) {
      DotQuadsDown<Isa, kQuadsAtOnce>(band + c, stride, {rows, kQuadsAtOnce * kQuad}, weights,
                                      totals + c);
    }
    WithConstant<kMostQuads>(DivideRoundingUp(cols - c, kQuad), [&](auto quads) {
      DotQuadsDown<Isa, quads>(band + c, stride, {rows, cols - c}, weights, totals + c);
    });
  }
}

template <class Real>
[[gnu::noinline]] void AddColumns(const Span<Real>& m, Position corner, Extent block, const Real* v,
                                  double* totals) {
  WithQuads([&]<class Isa>(Isa /*isa*/) {
    DotColumns<Isa>(m.Row(corner.row) + corner.col, m.stride, block, v + corner.row, totals);
  });
}

template <class Real>
void MultiplyEachColumn(const Span<Real>& m, const Real* v, const op::BlendTotal<Real>& sink) {
  constexpr int64 kStripCols = 4096;
  const int64 cost = m.Size() / kProductsPerElement;
  if (m.cols <= kStripCols && cost < kMinParallelElements) {  // Tasks would only cost time.
    alignas(64) double totals[kStripCols];
    std::memset(totals, 0, m.cols * sizeof(double));
    return WithQuads([&]<class Isa>(Isa /*isa*/) {
      DotColumns<Isa>(m.data, m.stride, m.Shape(), v, totals);
      SinkTotals(sink, 0, m.cols, totals);
    });
  }
  ReduceStrips<kStripCols>(m.Shape(), cost, op::Dot{}, sink,
                           [&](Position corner, Extent block, double* totals) {
                             AddColumns(m, corner, block, v, totals);
                           });
}

}  // namespace
}  // namespace cpu

template <class Real, class Other>
double DotProduct(Cpu /*backend*/, const Span<Real>& a, const Span<Other>& b) {
  if (CuRepeatable::IsOn()) [[unlikely]]
    return cpu::ReduceAllInOrder(a.Shape(), op::Dot{}, In<Real>(a), In<Other>(b));
  if (a.cols > cpu::kChunkElements) {
    return cpu::ReduceInTasks({1, a.cols}, op::Dot{}, In<Real>(a), In<Other>(b));
  }
  const auto dot = []<class Isa>(Isa /*isa*/, const Real* x, const Other* y, int64 length) {
    double total = 0;
    cpu::DotRows<Isa, 1, 4>(x, 0, y, length, &total);
    return total;
  };
  return cpu::WithQuads(dot, a.data, b.data, int64{a.cols});
}

template <class Real>
void TimesVector(Cpu /*backend*/, const Span<Real>& m, MatrixTransposeType trans,
                 const Span<Real>& v, const op::BlendTotal<Real>& sink) {
  if (trans == kNoTrans) return cpu::MultiplyEachRow(m, v, sink);
  if (CuRepeatable::IsOn()) [[unlikely]]
    return cpu::ReduceColumnsInOrder(m.Shape(), op::Dot{}, sink, In<Real>(m), PerRow<Real>(v));
  cpu::MultiplyEachColumn(m, v.data, sink);
}

#define CUMATRIX_COMPILE(Real)                                                              \
  template double DotProduct(Cpu, const Span<Real>&, const Span<float>&);                   \
  template double DotProduct(Cpu, const Span<Real>&, const Span<double>&);                  \
  template void TimesVector(Cpu, const Span<Real>&, MatrixTransposeType, const Span<Real>&, \
                            const op::BlendTotal<Real>&);

CUMATRIX_COMPILE(float)
CUMATRIX_COMPILE(double)

}  // namespace kaldi::internal
