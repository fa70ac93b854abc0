// A fused multiply-add by 0 changes nothing, and one by 1 is an addition. So the repeatable product
// only needs to add the rows of b that a's ones choose, in rising order.
#include "cudamatrix/rbm/binary-product.h"

#include <array>
#include <atomic>
#include <vector>

#include "matrix/cpu/product-tiles.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::cpu {
namespace {

// A line fills half of the registers, and a word's lines half of the first-level cache.
constexpr int32 kWordBits = 64, kPanelCols = 64, kBlockWords = kProductBlock / kWordBits;
constexpr int32 kHalfBits = kWordBits / 2, kFewestRows = 8, kMostBlockRows = 400;

struct alignas(64) Line : std::array<float, kPanelCols> {};
using Panel = std::array<Line, kWordBits>;

/// A matrix as the product sees it.
struct Oriented {
  Oriented(const Span<float>& span, MatrixTransposeType trans)
      : data(span.data),
        stride(span.stride),
        is_transposed(trans == kTrans),
        rows(is_transposed ? span.cols : span.rows),
        cols(is_transposed ? span.rows : span.cols) {}

  /// Calls visit(r, c, element) on a block in the order of memory, counting from its corner.
  template <class Visit>
  void ForEach(int32 top, int32 height, int32 left, int32 width, const Visit& visit) const {
    const auto walk = [&](int64 first, int32 lines, int32 offset, int32 length, const auto& at) {
      for (int32 line = 0; line < lines; ++line) {
        float* elements = data + (first + line) * stride + offset;
        __builtin_prefetch(elements + 8 * stride);
        __builtin_prefetch(elements + 8 * stride + 16);
        CUMATRIX_INDEPENDENT_ITERATIONS
        for (int32 i = 0; i < length; ++i) at(line, i, elements[i]);
      }
    };
    if (!is_transposed) return walk(top, height, left, width, visit);
    walk(left, width, top, height, [&](int32 c, int32 r, float& element) { visit(r, c, element); });
  }

  float* data;
  int64 stride;
  bool is_transposed;
  int32 rows, cols;
};

/// Writes half a word for each row, since that fills a vector's lanes as floats do. Returns false
/// if an element is not 0 or 1.
bool PackHalfWords(const Oriented& a, int32 first_col, uint32* halves) {
  std::fill_n(halves, a.rows, 0);
  uint32 others = 0;
  if (first_col >= a.cols) return true;
  a.ForEach(0, a.rows, first_col, std::min(kHalfBits, a.cols - first_col),
            [&](int32 row, int32 bit, float x) {
              halves[row] |= uint32{x == 1} << bit;
              others |= uint32{x != 0} & uint32{x != 1};
            });
  return others == 0;
}

void FillPanel(const Oriented& b, int32 top, int32 left, Panel& panel) {
  constexpr int32 kLines = Register<float>::kLanes, kSteps = Register<float>::kHalf;
  const int32 height = std::min(kWordBits, b.rows - top);
  const int32 width = std::min(kPanelCols, b.cols - left);
  const int32 quick = b.is_transposed ? height / kSteps * kSteps : 0;
  for (int32 col = 0; col < width; col += kLines) {
    for (int32 r = 0; r < quick; r += kSteps) {
      PackTransposed<float, kPanelCols>(b.data + (left + col) * b.stride + top + r, b.stride,
                                        width - col - 1, &panel[r][col]);
    }
  }
  b.ForEach(top + quick, height - quick, left, width,
            [&](int32 r, int32 col, float x) { panel[quick + r][col] = x; });
}

void AddChosenLines(const Panel& panel, uint64 word, Line* sums) {
  using Lanes = float __attribute__((vector_size(32), may_alias));
  constexpr int kVectors = sizeof(Line) / sizeof(Lanes);
  auto* const stored = reinterpret_cast<Lanes*>(sums);
  Lanes held[kVectors];
#pragma GCC unroll 8
  for (int i = 0; i < kVectors; ++i) held[i] = stored[i];
  for (; word != 0; word &= word - 1) {
    const auto* line = reinterpret_cast<const Lanes*>(&panel[__builtin_ctzll(word)]);
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) held[i] += line[i];
  }
#pragma GCC unroll 8
  for (int i = 0; i < kVectors; ++i) stored[i] = held[i];
}

}  // namespace

bool TryBinaryProduct(const Product<float>& product, MatrixTransposeType c_trans) {
  const Oriented a(product.a, product.a_trans), b(product.b, product.b_trans),
      c(product.c, c_trans);
  if (a.rows < kFewestRows) return false;

  thread_local std::vector<uint32> kept_halves;
  const int64 words_across = DivideRoundingUp(a.cols, kWordBits);
  kept_halves.resize(std::max<size_t>(kept_halves.size(), 2 * words_across * a.rows));
  uint32* const halves = kept_halves.data();
  std::atomic<bool> is_binary = true;
  ForEachTask(product.a.Size(), 2 * words_across, [&](int64 n) {
    if (is_binary && !PackHalfWords(a, static_cast<int32>(n * kHalfBits), halves + n * a.rows))
      is_binary = false;
  });
  if (!is_binary) return false;

  const int64 blocks = DivideRoundingUp(c.rows, kMostBlockRows);
  const int64 panels = DivideRoundingUp(c.cols, kPanelCols);
  ForEachTask(product.a.Size() * panels, blocks * panels, [&](int64 task) {
    const int64 block = task % blocks;
    const auto top = static_cast<int32>(c.rows * block / blocks);
    const auto height = static_cast<int32>(c.rows * (block + 1) / blocks - top);
    const auto left = static_cast<int32>(task / blocks * kPanelCols);
    const int32 width = std::min(kPanelCols, c.cols - left);
    Panel panel{};
    std::array<Line, kMostBlockRows> sums;
    for (int32 first = 0; first < words_across; first += kBlockWords) {
      std::fill_n(sums.begin(), height, Line{});
      for (int32 word = first; word < std::min<int64>(words_across, first + kBlockWords); ++word) {
        FillPanel(b, word * kWordBits, left, panel);
        const uint32 *low = halves + int64{word} * 2 * a.rows + top, *high = low + a.rows;
        for (int32 r = 0; r < height; ++r)
          AddChosenLines(panel, uint64{high[r]} << kHalfBits | low[r], &sums[r]);
      }
      const float alpha = product.alpha, beta = first == 0 ? product.beta : 1;
      c.ForEach(top, height, left, width, [&](int32 r, int32 col, float& element) {
        element = AddBlockOfProduct(StartOfProduct(beta, element), alpha, sums[r][col]);
      });
    }
  });
  return true;
}

}  // namespace kaldi::internal::cpu
