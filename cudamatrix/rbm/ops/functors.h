// The maths of restricted Boltzmann machines. A unit's input is the weighted sum of the other
// layer, and its activation is that plus its bias.
#pragma once

#include "base/integer-math.h"
#include "kernels/ops/reductions.h"
#include "kernels/ops/terms.h"

namespace kaldi::internal {

struct StepSizes {
  float learn_rate, momentum, weight_decay;
};

/// The inverse temperature of each row, or with a step of 0, one for all.
using Betas = PerRow<float>;

namespace op {

struct BiasedSigmoid {
  static constexpr bool kIsCostly = true;
  CUMATRIX_HOST_DEVICE void operator()(float& input, float bias) const {
    input = portable::Sigmoid(input + bias);
  }
};

/// What a unit of known value adds to minus the free energy, apart from its connections.
struct OwnLogWeight {
  bool is_gaussian;
  CUMATRIX_HOST_DEVICE double operator()(double value, double bias) const {
    return is_gaussian ? -0.5 * (value - bias) * (value - bias) : value * bias;
  }
};

/// The logarithm of a unit's weight, summed over its values, up to a constant for Gaussians.
CUMATRIX_HOST_DEVICE float LogMassOf(float activation, bool is_gaussian) {
  const float of_bernoulli = portable::SoftPlus(activation);
  return is_gaussian ? 0.5F * activation * activation : of_bernoulli;
}

/// What a unit that is summed out adds to minus the free energy.
struct SummedLogWeight {
  bool is_gaussian;
  CUMATRIX_HOST_DEVICE float operator()(float input, float bias) const {
    constexpr float kLogOfRootTwoPi = 0.9189385332F;
    const float constant = kLogOfRootTwoPi - LogMassOf(bias, true);
    return LogMassOf(input + bias, is_gaussian) + (is_gaussian ? constant : 0);
  }
};

// At the inverse temperature beta, a unit's activation is base + beta * (activation - base). The
// hidden units' base is 0.

/// The input that gives that activation with `base` as the bias.
struct Temper {
  CUMATRIX_HOST_DEVICE void operator()(float& input, float bias, float base, float beta) const {
    input = beta * (input + (bias - base));
  }
};

/// What a visible unit adds to a state's log weight when beta changes.
struct VisibleGain {
  CUMATRIX_HOST_DEVICE float operator()(float value, float bias, float base, float from,
                                        float to) const {
    return (to - from) * (bias - base) * value;
  }
};

/// The same for a hidden unit, which is summed out.
struct HiddenGain {
  bool is_gaussian;
  CUMATRIX_HOST_DEVICE float operator()(float input, float bias, float from, float to) const {
    const float activation = input + bias;
    return LogMassOf(to * activation, is_gaussian) - LogMassOf(from * activation, is_gaussian);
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

/// For each row, as a column: the row whose state goes there, by the Metropolis rule.
struct ChooseSwap {
  static constexpr bool kHasLongLoop = true;
  const double* gains;
  const float* uniforms;
  int32* sources;
  double* swap_counts;
  Ladder ladder;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 row = p.col, other = ladder.PartnerOf(LowWord(row));
    const bool swaps =
        portable::LogOfPositive(uniforms[row < other ? row : other]) < gains[row] + gains[other];
    sources[row] = static_cast<int32>(swaps ? other : row);
    if (swaps && row < other) swap_counts[row] += 1;
  }
};

struct ClampUnit {
  CUMATRIX_HOST_DEVICE void operator()(float& unit, float mask, float value) const {
    unit = mask != 0 ? value : unit;
  }
};

/// Row r is the bits of first + r.
struct EnumerateBits {
  int64 first;
  CUMATRIX_HOST_DEVICE void operator()(float& unit, Position p) const {
    unit = static_cast<float>(static_cast<int32>(first + p.row) >> p.col & 1);
  }
};

/// Flips one unit of each row. The multiplier is a prime, so the rows take the units in turn.
struct FlipOneUnit {
  int64 first_row, units;
  CUMATRIX_HOST_DEVICE void operator()(float& unit, Position p) const {
    unit = (first_row + p.row) * 2147483647 % units == p.col ? 1 - unit : unit;
  }
};

struct CentreAndWeigh {
  CUMATRIX_HOST_DEVICE void operator()(float& unit, float centre, float weight) const {
    unit = (unit - centre) * weight;
  }
};

CUMATRIX_HOST_DEVICE void Move(const StepSizes& sizes, float gradient, float& parameter,
                               float& velocity) {
  velocity = portable::Fma(sizes.learn_rate, gradient, sizes.momentum * velocity);
  parameter += velocity;
}

/// The gradient comes from visible units that are not centred. The hidden unit's own mends that.
struct MoveWeight {
  StepSizes sizes;
  CUMATRIX_HOST_DEVICE void operator()(float& weight, float& velocity, float gradient,
                                       float hidden_gradient, float visible_centre) const {
    const float centred = portable::Fma(-hidden_gradient, visible_centre, gradient);
    Move(sizes, portable::Fma(-sizes.weight_decay, weight, centred), weight, velocity);
  }
};

/// The columns are the visible units, and then the hidden ones. Their gradients are the last row
/// and the last column of the weights'.
struct MoveBiases {
  static constexpr bool kHasLongLoop = true;
  StepSizes sizes;
  In<float> gradient;
  int64 visible, hidden;
  float *visible_bias, *visible_velocity, *hidden_bias, *hidden_velocity;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 h = p.col - visible;
    h < 0 ? Move(sizes, gradient.At(hidden, p.col), visible_bias[p.col], visible_velocity[p.col])
          : Move(sizes, gradient.At(h, visible), hidden_bias[h], hidden_velocity[h]);
  }
};

}  // namespace op
}  // namespace kaldi::internal
