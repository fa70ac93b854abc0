// The maths of restricted Boltzmann machines. A unit's input is the weighted sum of the other
// layer, and its activation is that plus its bias.
#pragma once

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

/// The level that `level` may swap with, or itself. Even and odd pairs take turns, which carries a
/// state along the ladder faster than random pairs would.
CUMATRIX_HOST_DEVICE int64 SwapPartner(int64 level, int64 levels, int64 parity) {
  const int64 partner = (level + parity) % 2 == 0 ? level + 1 : level - 1;
  return partner < 0 || partner >= levels ? level : partner;
}

/// For position (level, chain): the row whose state goes there, by the Metropolis rule.
struct ChooseSwap {
  const double* gains;
  const float* uniforms;
  int32* sources;
  double* swap_counts;
  int64 levels, chains, parity;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 row = p.row * chains + p.col;
    const int64 other = SwapPartner(p.row, levels, parity) * chains + p.col;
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

struct DecayAndMove {
  float decay;
  CUMATRIX_HOST_DEVICE void operator()(float& weight, float& velocity) const {
    velocity = portable::Fma(-decay, weight, velocity);
    weight += velocity;
  }
};

}  // namespace op
}  // namespace kaldi::internal
