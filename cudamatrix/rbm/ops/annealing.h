// Annealing from a mixture. A run has a state and a label k, and at beta its log weight is beta
// times the model's plus 1 - beta times that of base k, whose units are independent. At beta = 1
// the label is free, so runs from bases that lead to the same mode share that mode's mass.
#pragma once

#include "cudamatrix/rbm/ops/units.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal {

/// A layer's biases in each run's own base.
struct OwnBases {
  const float* biases = nullptr;
  uint32 stride = 0;
  const int32* labels = nullptr;

  CUMATRIX_HOST_DEVICE const float* Of(int64 row) const {
    return biases + int64{labels[row]} * stride;
  }
};

namespace op {

struct TemperFromOwnBase {
  OwnBases bases;
  float beta;

  CUMATRIX_HOST_DEVICE void operator()(float& activation, float input, float bias,
                                       Position p) const {
    const float base = bases.Of(p.row)[p.col];
    activation = portable::Fma(beta, input + (bias - base), base);
  }
};

/// A unit's part in the model's log weight, less that in the base's. Only one of the two layers
/// counts its inputs.
struct GainOverOwnBase {
  OwnBases bases;
  bool with_inputs;

  CUMATRIX_HOST_DEVICE float operator()(float state, float input, float bias, Position p) const {
    return state * ((with_inputs ? input : 0) + (bias - bases.Of(p.row)[p.col]));
  }
};

struct StoredGain {
  CUMATRIX_HOST_DEVICE float operator()(float gain) const { return gain; }
};

/// For each run, as a column: pays for its base's constant since the last draw, and draws a label.
struct DrawLabel {
  static constexpr bool kHasLongLoop = true;
  In<float> visible_scores, hidden_scores;  ///< The states' products with each base's biases.
  const double* constants;
  const float *zeros, *uniforms;
  int32 bases;
  double beta, change_of_beta;
  int32* labels;
  double* log_weights;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 run = p.col;
    log_weights[run] -= change_of_beta * constants[labels[run]];
    float* const scores = &visible_scores.At(run, 0);
    for (int32 k = 0; k < bases; ++k) {
      scores[k] =
          static_cast<float>((1 - beta) * (constants[k] + scores[k] + hidden_scores.At(run, k)));
    }
    const float total = rbm::Categorical::Weigh(scores, zeros, bases);
    labels[run] = rbm::Categorical::Pick(scores, bases, total * uniforms[run]);
  }
};

}  // namespace op
}  // namespace kaldi::internal
