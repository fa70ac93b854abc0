// The method of four Russians. The 16 sums of each four rows of b go into a table, so that one
// addition does the work of four multiplications.
#include "cudamatrix/rbm/binary-product.h"

#include <array>
#include <atomic>
#include <vector>

#include "matrix/cpu/tasks.h"

namespace kaldi::internal::cpu {
namespace {

// A word's tables fill half of the L1 cache.
constexpr int32 kWordBits = 32, kGroupBits = 4, kGroups = kWordBits / kGroupBits, kPanelCols = 32;
constexpr int32 kFewestRows = 16, kMostBlockRows = 400;

struct alignas(64) Line : std::array<float, kPanelCols> {};
using Table = std::array<Line, 1 << kGroupBits>;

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

/// Writes a word for each row. Returns false if an element is not 0 or 1.
bool PackWords(const Oriented& a, int32 first_col, uint32* words) {
  std::fill_n(words, a.rows, 0);
  uint32 others = 0;
  a.ForEach(0, a.rows, first_col, std::min(kWordBits, a.cols - first_col),
            [&](int32 row, int32 bit, float x) {
              words[row] |= uint32{x == 1} << bit;
              others |= uint32{x != 0} & uint32{x != 1};
            });
  return others == 0;
}

void FillTables(const Oriented& b, int32 top, int32 left, std::array<Table, kGroups>* tables) {
  std::array<Line, kWordBits> lines{};
  b.ForEach(top, std::min(kWordBits, b.rows - top), left, std::min(kPanelCols, b.cols - left),
            [&](int32 r, int32 c, float x) { lines[r][c] = x; });
  for (int32 group = 0; group < kGroups; ++group) {
    const Line* four = &lines[size_t{kGroupBits} * group];
    Table& table = (*tables)[group];
    for (int32 c = 0; c < kPanelCols; ++c) {
      const float low[] = {0, four[0][c], four[1][c], four[0][c] + four[1][c]};
      const float high[] = {0, four[2][c], four[3][c], four[2][c] + four[3][c]};
#pragma GCC unroll 16
      for (int32 bits = 0; bits < 16; ++bits) table[bits][c] = low[bits % 4] + high[bits / 4];
    }
  }
}

void AddChosenLines(const std::array<Table, kGroups>& tables, uint32 word, Line* sums) {
  const auto chosen = [&](int32 group, int32 c) {
    return tables[group][word >> kGroupBits * group & 15][c];
  };
#pragma GCC unroll 4
  for (int32 c = 0; c < kPanelCols; ++c) {
    (*sums)[c] += ((chosen(0, c) + chosen(1, c)) + (chosen(2, c) + chosen(3, c))) +
                  ((chosen(4, c) + chosen(5, c)) + (chosen(6, c) + chosen(7, c)));
  }
}

}  // namespace

bool TryBinaryProduct(const Product<float>& product, MatrixTransposeType c_trans) {
  const Oriented a(product.a, product.a_trans), b(product.b, product.b_trans),
      c(product.c, c_trans);
  if (a.rows < kFewestRows) return false;

  thread_local std::vector<uint32> kept_words;
  const int64 words_across = DivideRoundingUp(a.cols, kWordBits);
  kept_words.resize(std::max<size_t>(kept_words.size(), words_across * a.rows));
  uint32* const words = kept_words.data();
  std::atomic<bool> is_binary = true;
  ForEachTask(product.a.Size(), words_across, [&](int64 word) {
    if (is_binary && !PackWords(a, static_cast<int32>(word * kWordBits), words + word * a.rows))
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
    std::array<Table, kGroups> tables;
    std::array<Line, kMostBlockRows> sums;
    std::fill_n(sums.begin(), height, Line{});
    for (int32 word = 0; word < words_across; ++word) {
      FillTables(b, word * kWordBits, left, &tables);
      const uint32* block_words = words + int64{word} * a.rows + top;
      for (int32 r = 0; r < height; ++r) AddChosenLines(tables, block_words[r], &sums[r]);
    }
    const float alpha = product.alpha, beta = product.beta;
    c.ForEach(top, height, left, std::min(kPanelCols, c.cols - left),
              [&](int32 r, int32 col, float& element) {
                element = alpha * sums[r][col] + (beta == 0 ? 0 : beta * element);
              });
  });
  return true;
}

}  // namespace kaldi::internal::cpu
