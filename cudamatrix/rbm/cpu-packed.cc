// The sums use the method of four Russians. The 16 sums of each four lines of steps go into a
// table, so that one addition serves four units.
#include "cudamatrix/rbm/cpu-packed.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "matrix/cpu/engines.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::rbm {
namespace {

/// The steps are kept as strips of units, with a line for each depth. Eight tables of such lines
/// fill half of the first-level cache.
constexpr int32 kStripUnits = 32, kWordStrips = kWordUnits / kStripUnits;

int32* StripOf(const CutLayer& layer, int64 strip) {
  return layer.steps + strip * layer.DepthWords() * kWordUnits * kStripUnits;
}

/// Turns a unit's weights into its steps.
void CutUnit(const CutLayer& layer, int32 unit, const float* weights, int32* steps) {
  const int32 depth = unit < layer.units ? layer.depth : 0;
  int32 largest = 0;
  for (int32 i = 0; i < depth; ++i) largest = std::max(largest, SizeOf(weights[i]));
  Cut cut(largest);
  while (true) {
    Survey survey;
    for (int32 i = 0; i < depth; ++i) survey.Add(cut, weights[i]);
    if (!survey.CallsForAnotherCut(cut, depth)) break;
    cut = Cut(survey.largest_far);
  }
  for (int32 i = 0; i < depth; ++i) steps[i] = cut.StepsOf(weights[i]);
  layer.TakeScale(unit, cut, cut.limit < largest);
  if (cut.limit == largest) return;
  int32* const list = layer.OutliersOf(unit);
  list[0] = 0;
  for (int32 i = 0; i < depth; ++i) {
    if (SizeOf(weights[i]) > cut.limit) list[++list[0]] = i;
  }
}

void CutStrip(const CutLayer& layer, int32 strip) {
  const int32 first = strip * kStripUnits, count = std::min(kStripUnits, layer.units - first);
  const int64 depth = int64{layer.DepthWords()} * kWordUnits, pitch = depth + 16;
  std::vector<float> turned(layer.depth_stride == 1 ? 0 : kStripUnits * pitch);
  for (int32 place = 0; place < layer.depth && !turned.empty(); ++place) {
    for (int32 n = 0; n < count; ++n) turned[n * pitch + place] = *layer.Weight(first + n, place);
  }
  std::vector<int32> steps(kStripUnits * pitch);
  for (int32 n = 0; n < kStripUnits; ++n) {
    const float* weights =
        turned.empty() ? layer.Weight(std::min(first + n, layer.units - 1), 0) : &turned[n * pitch];
    CutUnit(layer, first + n, weights, &steps[n * pitch]);
  }
  int32* line = StripOf(layer, strip);
  for (int64 place = 0; place < depth; ++place, line += kStripUnits) {
    for (int32 n = 0; n < kStripUnits; ++n) line[n] = steps[n * pitch + place];
  }
}

constexpr int32 kMostBlockRows = 25 * kBandRows, kFewestRowsForTables = 8;
/// Sums of steps from this many words fit in 32 bits.
constexpr int32 kWordsOfSum = INT32_MAX / kMostSteps / kWordUnits;

struct alignas(64) Line : std::array<int32, kStripUnits> {};
/// For each group of a word: the sums for the four units of one lane.
using LaneTables = std::array<std::array<Line, 16>, kWordUnits / kGroupUnits>;
using Totals = std::array<double, kWordUnits>;

/// `steps` starts at the line of the lane's first unit.
void FillTables(const int32* steps, LaneTables* tables) {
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

/// Adds what one word of the given layer gives a strip, for the rows from `top` on.
void AddWord(const StateBits& given, int32 word, const int32* steps, int32 top, int32 rows,
             Line* sums) {
  for (int32 t = 0; t < 4; t += 2) {
    const int32* const first = steps + int64{4} * t * kStripUnits;
    std::array<LaneTables, 2> tables;
    if (rows >= kFewestRowsForTables) {
      FillTables(first, tables.data());
      FillTables(first + int64{4} * kStripUnits, &tables[1]);
    }
    for (int32 r = 0; r < rows; ++r) {
      const uint32* const lanes = &given.Lane(top + r, word, t);
      const uint32 shift = StateBits::ShiftOf(top + r);
      const uint64 bits =
          JoinWords(lanes[0] >> shift & kFirstChainBits, lanes[1] >> shift & kFirstChainBits);
      Line sum = sums[r];
      if (rows >= kFewestRowsForTables) {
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
void SumSteps(const CutLayer& layer, const StateBits& given, int32 own_word, int32 top, int32 rows,
              Totals* totals) {
  std::fill_n(totals, rows, Totals{});
  std::array<Line, kMostBlockRows> sums;
  const int32 depth = layer.DepthWords();
  for (int32 part = 0; part < kWordStrips; ++part) {
    const int32 strip = own_word * kWordStrips + part;
    for (int32 first = 0; first < depth && strip * kStripUnits < layer.units;
         first += kWordsOfSum) {
      std::fill_n(sums.begin(), rows, Line{});
      for (int32 word = first; word < std::min(depth, first + kWordsOfSum); ++word) {
        AddWord(given, word, StripOf(layer, strip) + int64{word} * kWordUnits * kStripUnits, top,
                rows, sums.data());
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

/// Draws a word of units, one chain at a time.
class WordDraw {
 public:
  WordDraw(const LayerDraw& draw, const RandomSource& source, int32 word)
      : draw_(draw),
        source_(source),
        word_(word),
        units_(draw.layer, word),
        tilts_(units_.tilts),
        bases_(units_.bases) {}

  void Draw(int32 row, const Totals& steps) {
    units_.FindInputs(draw_.given, row, steps, tilted_.data());
    const bool anneals = draw_.own_bases.biases != nullptr;
    if (anneals) TakeOwnBase(row);
    for (int32 n = 0; n < kWordUnits; ++n) tilted_[n] += tilts_[n];
    DrawInto(draw_.drawn, row, BetaOf(draw_.betas, row), row);
    if (anneals) StoreAnnealingGains(row);
    if (draw_.moved.data != nullptr) {
      StoreSwapGains(row);
      DrawInto(draw_.moved, row, BetaOf(draw_.to, row), draw_.ladder.PartnerOf(row));
    }
    if (row < draw_.states.rows) StoreFloats(row);
  }

 private:
  /// Each unit's bit within its lane.
  static constexpr Units<uint32> kBits = [] {
    Units<uint32> bits{};
    for (int32 n = 0; n < kWordUnits; ++n) bits[n] = 1U << (n / kGroupUnits * 8 + n % 4);
    return bits;
  }();

  void DrawInto(const StateBits& states, int32 row, float beta, int64 row_of_words) const {
    const int64 element = row_of_words * draw_.layer.units + int64{word_} * kWordUnits;
    std::array<uint32, kWordUnits + 4> blocks;
    cpu::DrawPhiloxWords(source_.seed, source_.call, element / 4,
                         DivideRoundingUp(element % 4 + kWordUnits, 4), blocks.data());
    const uint32* const words = &blocks[element % 4];
    Units<uint32> on;
    for (int32 n = 0; n < kWordUnits; ++n)
      on[n] = IsDrawnOn(words[n], tilted_[n], beta, bases_[n]) ? kBits[n] : 0;
    for (int32 n = 0; n < kGroupUnits; ++n) on[n] |= on[n + 16] | on[n + 32] | on[n + 48];
    const uint32 shift = StateBits::ShiftOf(row);
    for (size_t t = 0; t < 4; ++t) {
      const uint32 drawn = on[4 * t] | on[4 * t + 1] | on[4 * t + 2] | on[4 * t + 3];
      const uint32 held = draw_.mask.data != nullptr ? draw_.mask.Lane(row, word_, t) : 0;
      const uint32 changed = kFirstChainBits << shift & ~held;
      uint32& lane = states.Lane(row, word_, t);
      lane = (lane & ~changed) | (drawn << shift & changed);
    }
  }

  void TakeOwnBase(int32 row) {
    std::copy_n(draw_.own_bases.Of(row) + int64{word_} * kWordUnits, kWordUnits, bases_.begin());
    for (int32 n = 0; n < kWordUnits; ++n) tilts_[n] = units_.tilts[n] - bases_[n];
  }

  float* GainsOf(int32 row) const {
    return draw_.gains + int64{row} * draw_.gains_stride + int64{word_} * kWordUnits / 4;
  }

  void StoreAnnealingGains(int32 row) const {
    const Units<float>& terms = draw_.gains_with_inputs ? tilted_ : tilts_;
    std::array<uint32, kWordUnits / 4> bits;
    for (int32 four = 0; four < kWordUnits / 4; ++four)
      bits[four] = draw_.drawn.FourOf(row, word_ * (kWordUnits / 4) + four);
    float* const gains = GainsOf(row);
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (size_t four = 0; four < bits.size(); ++four) {
      const float* const at = &terms[4 * four];
      gains[four] = SumOfChosen({{at[0], at[1], at[2], at[3]}}, bits[four]);
    }
  }

  void StoreSwapGains(int32 row) const {
    const float from = BetaOf(draw_.from, row), to = BetaOf(draw_.to, row);
    float* const gains = GainsOf(row);
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int32 four = 0; four < kWordUnits / 4; ++four) {
      FourGain gain;
#pragma GCC unroll 4
      for (int32 i = 0; i < 4; ++i) gain.Add(tilted_[4 * four + i], from, to);
      gains[four] = gain.Total(from, to);
    }
  }

  void StoreFloats(int32 row) const {
    Units<uint32> lanes;
    for (int32 n = 0; n < kWordUnits; ++n)
      lanes[n] = draw_.drawn.Lane(row, word_, n / 4 % 4) >> StateBits::ShiftOf(row);
    float* const states = draw_.states.Row(row) + int64{word_} * kWordUnits;
    const int32 count = std::min(kWordUnits, draw_.layer.units - word_ * kWordUnits);
    for (int32 n = 0; n < count; ++n) states[n] = (lanes[n] & kBits[n]) != 0 ? 1 : 0;
  }

  const LayerDraw& draw_;
  const RandomSource& source_;
  int32 word_;
  const WordOfUnits units_;
  alignas(64) Units<float> tilts_, bases_, tilted_;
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

using Sixteen = Pack<float, kGroupUnits>;

void ChooseSixteen(const SitesDraw& draw, const RandomSource& source, int32 row, int32 block,
                   const Sixteen* activations) {
  const int32 group = draw.first_groups[block], states = draw.first_groups[block + 1] - group;
  Sixteen barred{}, largest{}, totals{};
  std::fill_n(barred.at, kGroupUnits, kBarred);
  largest = barred;
  std::array<int32, kGroupUnits> chosen{};
  for (int32 first = 0; first < states; first += kTurnStates) {
    std::array<uint32, size_t{2} * kGroupUnits> blocks;
    cpu::DrawPhiloxWords(source.seed, source.call, draw.BlockOfWords(row, group + first), 8,
                         blocks.data());
    std::array<uint32, kGroupUnits> words;
    for (int32 i = 0; i < kGroupUnits; ++i)
      words[i] = blocks[i / 2 * 4 + row % kBandRows / 8 * 2 + i % 2];
    std::array<Sixteen, kTurnStates> turn;
    for (int32 k = 0; k < kTurnStates; ++k)
      turn[k] = first + k < states ? activations[first + k] : barred;
    for (int32 i = 0; i < kGroupUnits; ++i) {
      Choice choice{largest.at[i], totals.at[i], chosen[i]};
      choice.Offer(first, {{turn[0].at[i], turn[1].at[i], turn[2].at[i], turn[3].at[i]}}, words[i]);
      largest.at[i] = choice.largest;
      totals.at[i] = choice.total;
      chosen[i] = choice.state;
    }
  }
  std::copy(chosen.begin(), chosen.end(), draw.ChoicesOf(row, block));
}

}  // namespace

void CutWeights(Cpu /*backend*/, const CutLayer& hidden, const CutLayer& visible) {
  const int32 first = hidden.Words() * kWordStrips, second = visible.Words() * kWordStrips;
  cpu::ForEachTask(int64{hidden.units} * hidden.depth, first + second, [&](int64 task) {
    const auto strip = static_cast<int32>(task);
    CutStrip(strip < first ? hidden : visible, strip < first ? strip : strip - first);
  });
}

void DrawLayer(Cpu /*backend*/, const LayerDraw& draw, const RandomSource& source) {
  ForEachBlockOfRows(draw.layer, draw.rows, draw.layer.Words(),
                     [&](int32 top, int32 rows, int32 word) {
                       thread_local std::vector<Totals> totals(kMostBlockRows);
                       SumSteps(draw.layer, draw.given, word, top, rows, totals.data());
                       WordDraw units(draw, source, word);
                       for (int32 r = 0; r < rows; ++r) units.Draw(top + r, totals[r]);
                     });
}

void DrawSites(Cpu /*backend*/, const SitesDraw& draw, const RandomSource& source) {
  constexpr int64 kWordGroups = kWordUnits / kGroupUnits;
  ForEachBlockOfRows(draw.layer, draw.rows, draw.blocks, [&](int32 top, int32 rows, int32 block) {
    const int64 first = draw.first_groups[block] / kWordGroups;
    const int64 words = DivideRoundingUp(draw.first_groups[block + 1], kWordGroups) - first;
    thread_local std::vector<Totals> totals(kMostBlockRows);
    thread_local std::vector<Sixteen> activations;
    activations.resize(rows * words * kWordGroups);
    for (int64 n = 0; n < words; ++n) {
      const auto word = static_cast<int32>(first + n);
      SumSteps(draw.layer, draw.given, word, top, rows, totals.data());
      const WordOfUnits units(draw.layer, word);
      for (int32 r = 0; r < rows; ++r) {
        Units<float> own;
        units.FindInputs(draw.given, top + r, totals[r], own.data());
        for (int32 i = 0; i < kWordUnits; ++i) own[i] += units.tilts[i];
        std::memcpy(&activations[(r * words + n) * kWordGroups], own.data(), sizeof own);
      }
    }
    for (int32 r = 0; r < rows; ++r) {
      ChooseSixteen(draw, source, top + r, block,
                    &activations[r * words * kWordGroups + draw.first_groups[block] % kWordGroups]);
    }
  });
}

}  // namespace kaldi::internal::rbm
