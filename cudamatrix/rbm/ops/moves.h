// How the gradient moves an RBM's parameters.
#pragma once

#include "cudamatrix/rbm/ops/units.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal {

struct StepSizes {
  float learn_rate, momentum, weight_decay, l1_penalty = 0;
};

/// Momentum, or Adam (Kingma and Ba, 2015) with the momentum as its first rate of decay.
struct Optimizer {
  static constexpr float kSquareDecay = 0.999F, kLeastSquare = 1e-8F;
  StepSizes sizes;
  bool is_adam;
  float velocity_scale, square_scale;  ///< They make up for Adam's start from 0.

  CUMATRIX_HOST_DEVICE float MomentumStep(float gradient, float& velocity) const {
    return velocity = portable::Fma(sizes.learn_rate, gradient, sizes.momentum * velocity);
  }
  CUMATRIX_HOST_DEVICE float AdamStep(float gradient, float& velocity, float& square) const {
    velocity = portable::Fma(sizes.momentum, velocity - gradient, gradient);
    square = portable::Fma(kSquareDecay, square - gradient * gradient, gradient * gradient);
    const float root = portable::SqrtOfPositive(portable::Fma(square, square_scale, kLeastSquare));
    return sizes.learn_rate * velocity_scale * velocity / root;
  }
  CUMATRIX_HOST_DEVICE float Step(float gradient, float& velocity, float& square) const {
    return is_adam ? AdamStep(gradient, velocity, square) : MomentumStep(gradient, velocity);
  }

  /// The gradient comes from visible units that are not centred. The hidden unit's own mends that.
  CUMATRIX_HOST_DEVICE float OfWeight(float weight, float gradient, float hidden_gradient,
                                      float visible_centre) const {
    return portable::Fma(-sizes.weight_decay, weight,
                         portable::Fma(-hidden_gradient, visible_centre, gradient));
  }
};

/// What an optimiser remembers of a row of parameters.
struct Memory {
  float *velocities, *squares;

  CUMATRIX_HOST_DEVICE float Step(const Optimizer& optimizer, int64 i, float gradient) const {
    return optimizer.Step(gradient, velocities[i], squares[i]);
  }
};

namespace op {

struct CentreAndWeigh {
  CUMATRIX_HOST_DEVICE void operator()(float& unit, float centre, float weight) const {
    unit = (unit - centre) * weight;
  }
};

struct MoveToward {
  float share;
  CUMATRIX_HOST_DEVICE void operator()(float& average, float latest) const {
    average = share == 1 ? latest : portable::Fma(share, latest - average, average);
  }
};

struct MoveWeight {
  Optimizer optimizer;
  CUMATRIX_HOST_DEVICE void operator()(float& weight, float& velocity, float gradient,
                                       float hidden_gradient, float centre) const {
    weight += optimizer.MomentumStep(optimizer.OfWeight(weight, gradient, hidden_gradient, centre),
                                     velocity);
  }
};

/// The step takes the gradient's place.
struct MoveWeightByAdam {
  Optimizer optimizer;
  CUMATRIX_HOST_DEVICE void operator()(float& weight, float& velocity, float& square,
                                       float& gradient, float hidden_gradient, float centre) const {
    gradient = optimizer.AdamStep(optimizer.OfWeight(weight, gradient, hidden_gradient, centre),
                                  velocity, square);
    weight += gradient;
  }
};

struct SizeOfWeight {
  CUMATRIX_HOST_DEVICE float operator()(float weight) const { return std::abs(weight); }
};

struct PullToZero {
  CUMATRIX_HOST_DEVICE void operator()(float& gradient, float weight, double pull) const {
    gradient -= static_cast<float>(pull) * (weight > 0 ? 1.0F : (weight < 0 ? -1.0F : 0.0F));
  }
};

/// The columns are the visible units, and then the hidden ones. Their gradients are the last row
/// and the last column of the weights'.
struct MoveBiases {
  static constexpr bool kHasLongLoop = true;
  Optimizer optimizer;
  In<float> gradient;
  int64 visible, hidden;
  float *visible_bias, *hidden_bias;
  Memory memory;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 h = p.col - visible;
    (h < 0 ? visible_bias[p.col] : hidden_bias[h]) +=
        memory.Step(optimizer, p.col, h < 0 ? gradient.At(hidden, p.col) : gradient.At(h, visible));
  }
};

/// For each Gaussian visible unit, the factor for its precision. Its weights and bias get that too,
/// which keeps its mean where it was.
struct ChoosePrecisionFactor {
  static constexpr float kMostPrecision = 10000;
  Optimizer optimizer;
  const float *mean_gradients, *square_gradients;  ///< Of v times its activation, and of v^2.
  const float *precisions, *is_learned;
  Memory memory;
  float* factors;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 i = p.col;
    const float step =
        memory.Step(optimizer, i, mean_gradients[i] - 0.5F * precisions[i] * square_gradients[i]);
    const float factor = portable::Exp(is_learned[i] * step);
    const float next = factor * precisions[i];
    factors[i] = next <= kMostPrecision && next * kMostPrecision >= 1 ? factor : 1;
  }
};

/// Turns a dReLU's input into its mean, and gives the means of |x| and of each side's square.
struct DreluMoments {
  static constexpr bool kIsCostly = true;
  template <class... Floats>
  CUMATRIX_HOST_DEVICE void operator()(float& input, float& size, float& up_square,
                                       float& down_square, float bias, Floats... shape) const {
    const rbm::Drelu::Moments moments = rbm::Drelu::MomentsOf(input + bias, {shape...});
    input = moments.up - moments.down;
    size = moments.up + moments.down;
    up_square = moments.up_square;
    down_square = moments.down_square;
  }
};

/// The sum of the two sides' variances stays as it is. The weights could undo any change in it, and
/// so escape their penalty.
struct MoveDreluShape {
  static constexpr bool kHasLongLoop = true;
  Optimizer optimizer;
  const float* gradients;  ///< Of the moments that DreluMoments gives, each for every unit.
  int64 units;
  float *precisions, *negative_precisions, *kinks;
  Memory memory;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    constexpr float kMostRatio = 1000;
    const int64 i = p.col;
    kinks[i] += memory.Step(optimizer, i, gradients[i]);
    const float least = 1 / (1 / precisions[i] + 1 / negative_precisions[i]);
    const float ratio = precisions[i] / negative_precisions[i];
    const float gradient =
        0.5F * least * (gradients[2 * units + i] / ratio - gradients[units + i] * ratio);
    const float next = ratio * portable::Exp(memory.Step(optimizer, units + i, gradient));
    if (!(next < kMostRatio && next * kMostRatio > 1)) return;
    precisions[i] = least * (1 + next);
    negative_precisions[i] = least * (1 + 1 / next);
  }
};

}  // namespace op
}  // namespace kaldi::internal
