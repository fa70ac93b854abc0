// The sums of steps that the CPU's draws share, inline so that each instruction set gets its own.
// They use the method of four Russians. The 16 sums of each four lines of steps go into a
// table, so that one addition serves four units.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "cudamatrix/rbm/cpu-packed.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::rbm {

/// The steps are kept as strips of units, with a line for each depth. Eight tables of such lines
/// fill half of the first-level cache.
constexpr int32 kStripUnits = 32, kWordStrips = kWordUnits / kStripUnits;

inline int32* StripOf(const CutLayer& layer, int64 strip) {
  return layer.steps + strip * layer.DepthWords() * kWordUnits * kStripUnits;
}

constexpr int32 kMostBlockRows = 25 * kBandRows;
/// Sums of steps from this many words fit in 32 bits.
constexpr int32 kWordsOfSum = INT32_MAX / kMostSteps / kWordUnits;

struct alignas(64) Line : std::array<int32, kStripUnits> {};
/// For each group of a word: the sums for the four units of one lane.
using LaneTables = std::array<std::array<Line, 16>, kWordUnits / kGroupUnits>;
using Totals = std::array<double, kWordUnits>;

/// `steps` starts at the line of the lane's first unit.
inline void FillTables(const int32* steps, LaneTables* tables) {
  for (auto& table : *tables) {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 c = 0; c < kStripUnits; ++c) {
      const auto at = [&](int64 line) { return steps[line * kStripUnits + c]; };
      const int32 low[] = {0, at(0), at(1), at(0) + at(1)};
      const int32 high[] = {0, at(2), at(3), at(2) + at(3)};
#pragma GCC unroll 16
      for (int32 bits = 0; bits < 16; ++bits) table[bits][c] = low[bits % 4] + high[bits / 4];
    }
    steps += int64{kGroupUnits} * kStripUnits;
  }
}

/// Whether tables take less time than adding a line for each unit that is on, as judged by one row.
/// A rank may have few rows.
inline bool TablesPay(const StateBits& given, int32 depth, int32 top, int32 rows) {
  constexpr int64 kLinesAsSlowAsTables = 400, kPlenty = 4 * kBandRows;
  int64 on = 0;
  for (int32 lane = 0; lane < 4 * depth && rows < kPlenty; ++lane)
    on += std::popcount(given.Lane(top, lane / 4, lane % 4) >> StateBits::ShiftOf(top) &
                        kFirstChainBits);
  return rows >= kPlenty || on * rows > kLinesAsSlowAsTables * depth;
}

/// Adds what one word of the given layer gives a strip, for the rows from `top` on.
inline void AddWord(const StateBits& given, int32 word, const int32* steps, int32 top, int32 rows,
                    bool has_tables, Line* sums) {
  for (int32 t = 0; t < 4; t += 2) {
    const int32* const first = steps + int64{4} * t * kStripUnits;
    std::array<LaneTables, 2> tables;
    if (has_tables) {
      FillTables(first, tables.data());
      FillTables(first + int64{4} * kStripUnits, &tables[1]);
    }
    for (int32 r = 0; r < rows; ++r) {
      const uint32* const lanes = &given.Lane(top + r, word, t);
      const uint32 shift = StateBits::ShiftOf(top + r);
      const uint64 bits =
          JoinWords(lanes[0] >> shift & kFirstChainBits, lanes[1] >> shift & kFirstChainBits);
      Line sum = sums[r];
      if (has_tables) {
        const auto chosen = [&](int32 n, int32 c) {
          return tables[n / 4][n % 4][bits >> 8 * n & 15][c];
        };
#pragma GCC unroll 4
        for (int32 c = 0; c < kStripUnits; ++c) {
          sum[c] += chosen(0, c) + chosen(1, c) + chosen(2, c) + chosen(3, c) + chosen(4, c) +
                    chosen(5, c) + chosen(6, c) + chosen(7, c);
        }
      } else {
        for (uint64 left = bits; left != 0; left &= left - 1) {
          const int64 bit = __builtin_ctzll(left);
          const int32* line =
              first + (bit / 32 * 4 + bit / 8 % 4 * kGroupUnits + bit % 8) * kStripUnits;
#pragma GCC unroll 4
          for (int32 c = 0; c < kStripUnits; ++c) sum[c] += line[c];
        }
      }
      sums[r] = sum;
    }
  }
}

/// The exact sums of steps for a word of units.
inline void SumSteps(const CutLayer& layer, const StateBits& given, int32 own_word, int32 top,
                     int32 rows, Totals* totals) {
  std::fill_n(totals, rows, Totals{});
  std::array<Line, kMostBlockRows> sums;
  const int32 depth = layer.DepthWords();
  const bool has_tables = TablesPay(given, depth, top, rows);
  for (int32 part = 0; part < kWordStrips; ++part) {
    const int32 strip = own_word * kWordStrips + part;
    for (int32 first = 0; first < depth && strip * kStripUnits < layer.units;
         first += kWordsOfSum) {
      std::fill_n(sums.begin(), rows, Line{});
      for (int32 word = first; word < std::min(depth, first + kWordsOfSum); ++word) {
        AddWord(given, word, StripOf(layer, strip) + int64{word} * kWordUnits * kStripUnits, top,
                rows, has_tables, sums.data());
      }
      for (int32 r = 0; r < rows; ++r) {
        for (int32 c = 0; c < kStripUnits; ++c) totals[r][part * kStripUnits + c] += sums[r][c];
      }
    }
  }
}

template <class T>
using Units = std::array<T, kWordUnits>;

/// What a word of units needs to turn its sums into activations.
struct WordOfUnits {
  WordOfUnits(const CutLayer& cut, int32 word) : layer(cut), first(word * kWordUnits) {
    for (int32 n = 0; n < kWordUnits; ++n) {
      const FourUnits& four = layer.fours[(first + n) / 4];
      scales[n] = four.scales.at[n % 4];
      tilts[n] = four.tilts.at[n % 4];
      bases[n] = four.bases.at[n % 4];
      has_outliers = has_outliers || scales[n] < 0;
    }
  }

  void FindInputs(const StateBits& given, int32 row, const Totals& steps, float* inputs) const {
    for (int32 n = 0; n < kWordUnits; ++n)
      inputs[n] = InputOf(static_cast<float>(steps[n]), scales[n]);
    for (int32 n = 0; n < kWordUnits && has_outliers; ++n) {
      if (scales[n] < 0) inputs[n] = layer.WithOutliers(inputs[n], given, row, first + n);
    }
  }

  const CutLayer& layer;
  int32 first;
  bool has_outliers = false;
  alignas(64) Units<float> scales, tilts, bases;
};

/// Calls work(first row, rows, part) for blocks of chains, and for each of a layer's `parts`.
template <class Work>
void ForEachBlockOfRows(const CutLayer& layer, int32 all_rows, int32 parts, const Work& work) {
  const int64 bands = DivideRoundingUp(all_rows, kBandRows),
              blocks = DivideRoundingUp(bands, kMostBlockRows / kBandRows);
  const int64 cost = int64{all_rows} * layer.units * (1 + layer.DepthWords());
  cpu::ForEachTask(cost, blocks * parts, [&](int64 task) {
    const auto edge = [&](int64 block) {
      return static_cast<int32>(std::min<int64>(all_rows, bands * block / blocks * kBandRows));
    };
    const int32 top = edge(task % blocks);
    work(top, edge(task % blocks + 1) - top, static_cast<int32>(task / blocks));
  });
}

}  // namespace kaldi::internal::rbm
