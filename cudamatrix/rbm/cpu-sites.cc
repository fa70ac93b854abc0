// Draws categorical sites, for cpu-packed.h.
#include <cstring>
#include <vector>

#include "cudamatrix/rbm/cpu-sums.h"
#include "matrix/cpu/engines.h"

namespace kaldi::internal::rbm {
namespace {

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
