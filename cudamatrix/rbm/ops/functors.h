// The maths of an RBM's chains. A unit's input is the weighted sum of the other layer, and its
// activation is that plus its bias.
#pragma once

#include "base/integer-math.h"
#include "cudamatrix/rbm/ops/units.h"
#include "kernels/ops/reductions.h"
#include "kernels/ops/terms.h"

namespace kaldi::internal {

/// The inverse temperature of each row, or with a step of 0, one for all.
using Betas = PerRow<float>;

namespace op {

// At the inverse temperature beta, a unit's activation is base + beta * (activation - base).

/// The input that gives that activation with `base` as the bias.
struct Temper {
  CUMATRIX_HOST_DEVICE void operator()(float& tempered, float input, float bias, float base,
                                       float beta) const {
    tempered = beta * (input + (bias - base));
  }
};

/// What a visible unit adds to a state's log weight when beta changes.
struct VisibleGain {
  CUMATRIX_HOST_DEVICE float operator()(float value, float bias, float base, float from,
                                        float to) const {
    return (to - from) * (bias - base) * value;
  }
};

/// Rows that are `chains` at each of several levels of temperature.
struct Ladder {
  uint32 levels, chains, parity;

  /// The row that `row` may swap with, or itself. Even and odd pairs of levels take turns, which
  /// carries a state along the ladder faster than random pairs would.
  CUMATRIX_HOST_DEVICE uint32 PartnerOf(uint32 row) const {
    const uint32 level = row / chains;
    if ((level + parity) % 2 == 0) return level + 1 < levels ? row + chains : row;
    return level > 0 ? row - chains : row;
  }
};

/// Where a state is on its way from the coldest level to the hottest and back.
enum Leg : int32 { kNotYetCold, kWarming, kCooling };

/// For each row, as a column: the row whose state goes there, by the Metropolis rule.
struct ChooseSwap {
  static constexpr bool kHasLongLoop = true;
  const double* gains;
  const float* uniforms;
  int32 *sources, *legs;
  double *swap_counts, *trip_counts;
  Ladder ladder;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 row = p.col, other = ladder.PartnerOf(LowWord(row));
    const bool swaps =
        portable::LogOfPositive(uniforms[row < other ? row : other]) < gains[row] + gains[other];
    sources[row] = static_cast<int32>(swaps ? other : row);
    if (!swaps || row >= other) return;
    swap_counts[row] += 1;
    const int32 colder = legs[other], hotter = legs[row];
    const bool is_coldest = row < ladder.chains;
    const bool is_hottest = LowWord(other) / ladder.chains + 1 == ladder.levels;
    if (is_coldest && colder == kCooling) trip_counts[row] += 1;
    legs[row] = is_coldest ? kWarming : colder;
    legs[other] = is_hottest && hotter == kWarming ? kCooling : hotter;
  }
};

struct ClampUnit {
  CUMATRIX_HOST_DEVICE void operator()(float& unit, float mask, float value) const {
    unit = mask != 0 ? value : unit;
  }
};

/// Flips one unit of each row. The multiplier is a prime, so the rows take the units in turn.
struct FlipOneUnit {
  int64 first_row, units;
  CUMATRIX_HOST_DEVICE void operator()(float& unit, Position p) const {
    unit = (first_row + p.row) * 2147483647 % units == p.col ? 1 - unit : unit;
  }
};

/// For each row, as a column: 1 if its nearest centre is of the row's own mode, or if it has been
/// refused too often in a row, and else 0.
struct MayMove {
  static constexpr float kPatience = 60;
  static constexpr bool kHasLongLoop = true;
  In<float> products;  ///< Of each row with each centre.
  const float* half_squares;
  const int32 *mode_of_centre, *mode_of_row;
  int32 centres;
  float *refusals, *answers;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    int32 nearest = 0;
    const auto closeness = [&](int32 k) { return products.At(p.col, k) - half_squares[k]; };
    for (int32 k = 1; k < centres; ++k) nearest = closeness(k) > closeness(nearest) ? k : nearest;
    refusals[p.col] = mode_of_centre[nearest] == mode_of_row[p.col] ? 0 : refusals[p.col] + 1;
    answers[p.col] = refusals[p.col] == 0 || refusals[p.col] > kPatience ? 1 : 0;
  }
};

}  // namespace op
}  // namespace kaldi::internal
