// Draws binary units, for cpu-packed.h.
#include <vector>

#include "cudamatrix/rbm/cpu-sums.h"
#include "matrix/cpu/engines.h"

namespace kaldi::internal::rbm {
namespace {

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

  void DrawInto(const StateBits& states, int32 row, float beta, uint32 row_of_words) const {
    const int64 element =
        int64{draw_.places.Of(row_of_words)} * draw_.layer.units + int64{word_} * kWordUnits;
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

}  // namespace

void DrawLayer(Cpu /*backend*/, const LayerDraw& draw, const RandomSource& source) {
  ForEachBlockOfRows(draw.layer, draw.rows, draw.layer.Words(),
                     [&](int32 top, int32 rows, int32 word) {
                       thread_local std::vector<Totals> totals(kMostBlockRows);
                       SumSteps(draw.layer, draw.given, word, top, rows, totals.data());
                       WordDraw units(draw, source, word);
                       for (int32 r = 0; r < rows; ++r) units.Draw(top + r, totals[r]);
                     });
}

}  // namespace kaldi::internal::rbm
